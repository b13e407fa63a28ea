"""A command that outlasts the two minutes which Claude Code and opencode give it by themselves. It takes that long."""

import pytest

from tests.agents.model_server import Say, in_turn
from tests.harness import agent, answers

pytestmark = pytest.mark.agents


def test_musician_error_returns_a_fix_that_takes_over_two_minutes(concert, model):
    model.script = in_turn("musician error 'Stuck: which word?' > $CONDUCTOR_TASK_ID", Say("Done."))
    slow = agent("sleep 125\n" + answers(verdict="fix", root_cause="No word.", fix="Say hello."))
    kinds = ("claude", "opencode")
    concert.plan(
        *({"id": kind, "prompt": "Greet.", "agent": kind} for kind in kinds), agents={"slow": slow}, advisor="slow"
    )
    concert.start()
    for kind in kinds:
        assert "Say hello." in concert.landed(kind)
        assert len(concert.sessions(kind)) == 1
