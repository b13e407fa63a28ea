from dataclasses import replace

import pytest

from conductor.plan.model import Agent, FixRule
from conductor.policy import agents, limits
from conductor.policy.facts import RUN, Hold
from conductor.policy.failures import classify, ladder
from tests.policy.scenes import NOW, facts_of, run_of, task_of

MIXED = {"agent": ["mine", "codex", "claude"], "agents": {"mine": Agent(command="x")}}
FAILED = classify.named("CommandFailed")


@pytest.mark.parametrize("role", ["advisor", "repetiteur", "copyist"])
def test_a_role_falls_to_the_chains_built_in_agents_and_to_a_command_only_by_name(role):
    assert agents.for_role(role, None, run_of(**MIXED).settings) == ("codex", "claude")
    assert agents.for_role(role, task_of(agent="gemini"), run_of(**MIXED).settings) == ("gemini",)
    assert agents.for_role(role, None, run_of(**MIXED, **{role: "mine"}).settings) == ("mine",)
    assert agents.for_role(role, None, run_of(**MIXED, **{role: "none"}).settings) == ()


def test_there_is_no_reviewer_unless_one_is_named():
    assert agents.for_role("reviewer", None, run_of(**MIXED).settings) == ()


def test_an_agent_mends_for_a_command_only_if_the_plan_itself_names_it_and_no_rule_applies():
    found = run_of(**MIXED, fixes=[FixRule(match="x", fix="y")])
    named = replace(found, names_agent=True)
    assert ladder.menders(facts_of(), FAILED, named) == ("codex", "claude")
    assert ladder.menders(facts_of(), FAILED, found) == ()
    assert ladder.menders(facts_of(), replace(FAILED, rule=0), named) == ()
    assert ladder.menders(facts_of(spec=task_of(prompt="Work.")), FAILED, named) == ()


def test_a_spent_budget_holds_helper_roles_too_but_a_pause_does_not():
    assert limits.helper_agent(["claude"], {}, run_of(Hold(RUN, "budget_usd", "", NOW))) is None
    assert limits.helper_agent(["claude"], {}, run_of(Hold(RUN, "pause", "", NOW))) == "claude"
