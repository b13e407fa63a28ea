"""The limits that a session is given, and how they are measured. The time is whatever a test says."""

import math

import pytest

from conductor.plan.model import Agent, Plan, Settings, Task
from conductor.policy.facts import Session
from conductor.sessions.jobs import Job, lay_out
from musician.clock import AwakeClock
from musician.signs import Stall


@pytest.fixture
def spec_of(tmp_path):
    def spec(agent=None, task=None, **settings):
        agents = {"mine": Agent(command="work", model="small", env={"COLOUR": "blue"})}
        plan = Plan(tmp_path / "plan.yaml", tmp_path, "native", Settings(agents=agents, **settings), ())
        job = Job("musician", tmp_path / "empty", agent=agent, task=Task(id="a", **task or {}))
        return lay_out(job, Session("s1", "a", "musician"), tmp_path / "s1", plan, None)

    return spec


def test_by_default_only_an_agent_can_stall(spec_of):
    assert (spec_of("mine").stall_after, spec_of().stall_after) == (15 * 60, math.inf)
    assert (spec_of().timeout, spec_of().grace) == (2 * 3600, 5)


def test_a_tasks_own_limits_outrank_the_plans(spec_of):
    plans = {"stall_after": "1m", "timeout": "2m"}
    usual, own = spec_of(**plans), spec_of(task={"stall_after": "never", "timeout": "3m"}, **plans)
    assert [(spec.stall_after, spec.timeout) for spec in (usual, own)] == [(60, 120), (math.inf, 180)]


def test_a_command_agent_gets_its_model_and_its_env_and_only_agents_cannot_push(spec_of):
    env = spec_of("mine").env
    assert (env["CONDUCTOR_MODEL"], env["COLOUR"]) == ("small", "blue")
    assert "GIT_CONFIG_COUNT" in env and "GIT_CONFIG_COUNT" not in spec_of().env


@pytest.mark.parametrize(("share", "stalls"), [(0.02, True), (0.1, False)])
def test_a_trickle_of_cpu_is_no_sign_of_work(spec_of, share, stalls):
    now = 0
    spec = spec_of("mine")
    stall = Stall(spec, spec.stall_after, lambda: share * now)
    verdicts = [stall.has_stalled(now := minute * 60) for minute in range(1, 31)]
    assert verdicts == [False] * 14 + [stalls] * 16


def test_a_nights_sleep_counts_as_one_tick():
    clock = AwakeClock(1, iter([0, 1, 2.5, 30_000, 30_001]).__next__)
    assert [clock.now() for _ in range(4)] == [1, 2.5, 3.5, 4.5]
