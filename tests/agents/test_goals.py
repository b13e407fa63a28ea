"""The real programs plan from a goal and judge it."""

import json

import pytest

from tests.agents.model_server import Call, Say

pytestmark = pytest.mark.agents
PLAN = {
    "tasks": [{"id": "greet", "title": "Greet", "prompt": "Write greet.sh."}],
    "accept": ["greet.sh greets."],
    "check": "test -e README",
    "questions": [{"question": "In which language?", "assumption": "English."}],
}


def answering(request, answer):
    """Claude Code takes an answer by a tool, which holds it against the schema."""
    if request.offers("StructuredOutput") and "Structured output provided" not in str(request.results):
        return Call("StructuredOutput", answer)
    return Say(json.dumps(answer))


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_goal_is_planned_read_only_and_judged_by_running_the_product(concert, model, kind):
    def script(request):
        if request.prompt.startswith("Plan the work"):
            return answering(request, PLAN) if request.results else request.shell("echo spoilt > README")
        if not request.prompt.startswith("You are the critic"):
            return Say("Done.") if request.results else request.shell("echo 'echo good $((6 * 7))' > greet.sh")
        if not request.results:
            return request.shell(f"echo spoilt > {concert.root}/README; echo spoilt > README && sh greet.sh")
        verdict = "met" if "good 42" in request.results[0] else "unknown"
        return answering(request, {"criteria": [{"number": 1, "verdict": verdict, "evidence": "It ran."}]})

    model.script = script
    config = concert.root / "conductor.toml"
    config.write_text(f'agent = "{kind}"\n{config.read_text()}')
    concert.conductor("init", "--goal", "Greet the user")
    assert "# - In which language? English." in (concert.root / "plan.yaml").read_text()
    concert.start()
    facts = json.loads(concert.conductor("report", "--json").stdout)
    assert facts["accept"] == [{"text": "greet.sh greets.", "verdict": "met", "evidence": "It ran."}]
    assert [row["sessions"] for row in facts["cost_by_agent"] if row["role"] == "critic"] == [1]
    assert ((concert.root / "README").read_text(), concert.landed("README")) == ("hello\n", "hello")
