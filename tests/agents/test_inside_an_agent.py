"""The real Claude Code, as the agent that the user talks to."""

import json

import pytest

from conductor import Run
from tests.agents.model_server import Call, Say, in_turn
from tests.harness import wait_for

pytestmark = pytest.mark.agents


def test_claude_is_offered_the_skill_hears_a_refusal_and_starts_a_run_that_outlives_it(concert, model):
    talk = in_turn(
        Call("mcp__conductor__plan", {"plan": "missing.yaml"}),
        Call("mcp__conductor__start", {"plan": "plan.yaml"}),
        Say("Good night."),
    )
    work = in_turn('until [ -e "$OUT/go" ]; do sleep 0.05; done; echo hello > greeting', Say("Written."))
    model.script = lambda request: (talk if request.prompts[0] == "Start it." else work)(request)
    concert.plan({"id": "greet", "prompt": "Write the greeting."}, agent="claude")
    concert.conductor("skill", "--user")
    assert concert.run("claude", "mcp", "add", "conductor", "--", "conductor", "mcp").returncode == 0
    concert.env["MCP_TIMEOUT"] = "120000"  # for a busy machine

    done = concert.run("claude", "-p", "--allowedTools", "mcp__conductor", stdin="Start it.")
    assert "Good night." in done.stdout, done.stderr
    last = [request for request in model.requests if request.prompts[0] == "Start it."][-1]
    assert "Write a Conductor plan" in json.dumps(last.body)
    assert "missing.yaml" in last.results[0] and "event" in last.results[1]
    concert.release()
    wait_for(lambda: concert.db.exists() and Run.open(db=concert.db).status()["state"] == "finished")
    assert concert.landed("greeting") == "hello"
