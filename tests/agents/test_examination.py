"""What is learnt of an agent with no model call: what pays for it, and that it can work again."""

import json

import pytest

from tests.agents.test_troubles import replaying
from tests.harness import until_released, wait_for


@pytest.mark.parametrize("gone_at_start", [True, False])
def test_a_program_that_was_gone_for_an_update_is_used_again_and_its_question_withdrawn(project, gone_at_start):
    program = project.root.parent / "bin/claude"
    replaying(project, f"{until_released()}; play done", tasks="ab", jobs=1, agent="claude", operator_wait="5m")
    away = program.with_name("updating")
    if gone_at_start:
        program.rename(away)
    daemon = project.launch()
    if not gone_at_start:
        project.wait_lines("launches")
        away.write_bytes(program.read_bytes())
        away.chmod(0o755)
        program.unlink()
    project.release()
    assert "No agent can work" in project.question("task-00")[1]
    away.rename(program)
    assert "claude can work again" in project.finish(daemon)
    assert project.sql("SELECT answer, closed_at IS NOT NULL FROM interventions") == [(None, 1)]
    assert len(project.lines("launches")) == 2


def test_an_agent_without_credit_is_looked_at_again_and_not_launched(project):
    replaying(project, "play no_credit", tasks="a", operator_wait="5m")
    program = project.root.parent / "bin/claude"
    program.write_text(program.read_text().replace("--version)", '--version) echo >> "$OUT/looks";'))
    project.launch()
    project.wait_lines("looks", 3)
    assert "out of credit" in project.question("task-00")[1]
    assert (len(project.lines("launches")), len(project.events("hold"))) == (1, 1)


def test_a_program_that_gives_its_version_and_never_starts_is_not_tried_for_ever(project):
    replaying(project, "exit 127", tasks="a", operator_wait="3s")
    daemon = project.launch()
    wait_for(lambda: daemon.poll() is not None)
    project.finish(daemon, expect=1)
    assert len(project.lines("launches")) == 4


@pytest.mark.agents
def test_a_key_that_is_billed_beside_a_subscription_is_named_and_so_is_the_lack_of_a_budget(concert, model):
    concert.env["CLAUDE_CODE_OAUTH_TOKEN"] = "invented-token"
    concert.plan({"id": "a", "run": "true"}, agent="claude")
    started = concert.start().stdout
    for said in (started, concert.conductor("doctor", "plan.yaml").stdout, concert.conductor("report").stdout):
        assert "ANTHROPIC_API_KEY, not your Claude subscription" in " ".join(said.replace("\\", "").split())
    assert "no budget" in started

    del concert.env["ANTHROPIC_API_KEY"]
    assert "no budget" not in concert.start("--set", "budget_usd=5").stdout
    assert json.loads(concert.conductor("report", "--json").stdout)["payers"] == {"claude": "your Claude subscription"}
    assert model.requests == []
