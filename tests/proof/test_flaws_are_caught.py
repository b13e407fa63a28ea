"""A proof is worth what it can catch. Each test puts a flaw into the product and expects the breach by name."""

import re
from dataclasses import replace

import pytest

from conductor.policy import acceptance, course, operator
from conductor.policy.actions import Finish
from conductor.policy.facts import TaskFacts
from conductor.policy.failures import ladder
from conductor.policy.landing import blame, inspection, verification
from conductor.store import landings, schedule
from tests.harness import PATIENCE, wait_for
from tests.proof.simulation.night import simulate
from tests.proof.simulation.world import real_migrations
from tests.proof.stage import PASSES, START, add_commit, judge, musician

SEEDS = 600


def names(breaches):
    return {breach.removeprefix("AssertionError: ").partition(":")[0] for breach in breaches}


def is_caught(invariant, **options):
    return any(invariant in names(simulate(seed, **options)) for seed in range(SEEDS))


def test_without_the_owner_guard_two_musicians_write_at_once():
    guard = r"THEN CASE WHEN new\.session_id IS NOT old\.session_id THEN RAISE\(IGNORE\) END"
    unguarded, found = re.subn(guard, "THEN NULL", real_migrations())
    assert found == 1
    assert is_caught("one_writer", migrations=unguarded)


def _forgetting_once(respond):
    return lambda failure, task, run: respond(
        failure, replace(task, spec=task.spec.model_copy(update={"once": False})), run
    )


def _forgetting_the_commit(added_to):
    return lambda db, task: replace(added_to(db, task), recorded=None)


def _recording_as_verified(record):
    return lambda db, task_id, prompt, landing: record(
        db, task_id, prompt, replace(landing, note="") if landing.note == "unverified" else landing
    )


def _ending_early(steer):
    return lambda run, overview, admission: steer(run, replace(overview, live=False), admission)


@pytest.mark.parametrize(
    ("invariant", "owner", "name", "spoil"),
    [
        ("lands_once", landings, "added_to", _forgetting_the_commit),
        ("verified_agrees", landings, "record", _recording_as_verified),
        ("lands_verified", verification, "own_checks", lambda _: lambda *_: ()),
        ("blames_fairly", blame, "_fails_again", lambda _: lambda *_: False),
        ("proves_from_scratch", course, "Enqueue", lambda enqueue: lambda **_: enqueue()),
        ("keeps_secrets_out", inspection, "_secrets", lambda _: lambda *_: []),
        ("goal_met", acceptance, "_deal_with", lambda _: lambda *_: [Finish(0, "")]),
        ("runs_once", ladder, "_response", _forgetting_once),
        ("keeps_work", schedule, "workspaces_in_use", lambda _: lambda *_: set()),
        ("leaves_nothing", course, "steer", _ending_early),
        ("counts_bounded", TaskFacts, "count", lambda count: lambda *args: max(count(*args) - 1, 0)),
        ("run_ends", operator, "wait_for_answer", lambda _: lambda *_: []),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_simulation_sees_each_other_invariant_break(monkeypatch, invariant, owner, name, spoil):
    monkeypatch.setattr(owner, name, spoil(getattr(owner, name)))
    assert is_caught(invariant)


def stage(project, script, check, flaw):
    project.plan({"id": "a", "prompt": "Write."}, agent="player", agents={"player": musician(script)}, check=check)
    project.env["SABOTAGE"] = flaw


@pytest.mark.parametrize(("flaw", "breached"), [("", set()), ("break_adoption", {"one_writer"})])
def test_without_adoption_two_musicians_write_at_once(repo, flaw, breached):
    stage(repo, 'until [ -e "$OUT/go" ]; do stroke; sleep 0.05; done', PASSES, flaw)
    first = repo.spawn(*START)
    [earliest, *_] = repo.wait_lines("strokes")
    repo.kill(first)
    second = repo.spawn(*START)
    wait_for(lambda: len(repo.events("run_started")) == 2, "the second daemon")
    if flaw:
        wait_for(lambda: len(set(repo.lines("strokes"))) == 2, "a second musician")
    seen = repo.lines("strokes").count(earliest)
    wait_for(lambda: repo.lines("strokes").count(earliest) > seen, "the first musician to write on")
    repo.release()
    assert names(judge(repo, second.wait(PATIENCE))) == breached


@pytest.mark.parametrize(("flaw", "breached"), [("dawdle", set()), ("break_compare_and_swap", {"keeps_work"})])
def test_without_the_compare_and_swap_a_colleagues_commit_is_lost(repo, flaw, breached):
    stage(repo, "", PASSES, flaw)
    daemon = repo.spawn(*START)
    repo.wait_lines("about-to-land")
    assert add_commit(repo, "colleague")
    repo.release()
    assert names(judge(repo, daemon.wait(PATIENCE))) == breached


@pytest.mark.parametrize(("flaw", "breached"), [("", set()), ("break_privacy", {"keeps_to_itself"})])
def test_without_a_repository_of_its_own_a_musician_changes_the_users(repo, flaw, breached):
    stage(repo, "", PASSES, flaw)
    assert names(judge(repo, repo.spawn(*START).wait(PATIENCE))) == breached
