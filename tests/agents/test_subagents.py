"""What subagents spend, where a program keeps that out of its events."""

import pytest

from tests.agents.model_server import Call, Say, in_turn

pytestmark = pytest.mark.agents

ERRAND = "Look around."
CALLS = {
    "codex": Call("multi_agent_v1.spawn_agent", {"message": ERRAND}),
    "gemini": Call("invoke_agent", {"agent_name": "generalist", "prompt": ERRAND}),
    "opencode": Call("task", {"description": ERRAND, "prompt": ERRAND, "subagent_type": "general"}),
}


@pytest.mark.parametrize("kind", CALLS)
def test_a_subagents_tokens_are_counted_once(stage, model, kind):
    last = (
        Call("complete_task", {"result": {"response": "Nothing here."}}) if kind == "gemini" else Say("Nothing here.")
    )
    subagent = in_turn("touch seen", last)
    # Codex does not wait for its subagent.
    wait = "until grep -rq 'task_complet[e]' ~/.codex/sessions; do sleep 0.05; done" if kind == "codex" else "true"
    leader = in_turn(CALLS[kind], wait, Say("Done."))
    model.script = lambda request: (subagent if ERRAND in request.prompts[0] else leader)(request)
    first = stage.turn(kind)
    assert (stage.workspace / "seen").exists()
    assert first.usage.tokens == 5 * 1050
    assert first.usage.cost_usd == (pytest.approx(5 * 0.00375) if kind == "opencode" else None)

    model.script = in_turn(Say("Done."))
    assert stage.turn(kind, conversation=first.conversation, before=first.running_total).usage.tokens == 1050
