"""The real Copilot CLI and Qwen Code, against the scripted model."""

import os
import threading

import pytest

from conductor.agents.registry import adapter_for
from tests.agents.model_server import INPUT_TOKENS, OUTPUT_TOKENS, Refuse, Say, in_turn
from tests.agents.programs import ACP_MODELS, ACP_PROGRAMS, TOOLS
from tests.harness import wait_for

pytestmark = [pytest.mark.agents, pytest.mark.parametrize("kind", ACP_MODELS)]


def find_programs(env, kind):
    if not (ACP_PROGRAMS / kind).exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{kind} is not installed: run scripts/install-agents")
    env["PATH"] = os.pathsep.join([str(ACP_PROGRAMS), str(TOOLS / "node" / "bin"), env["PATH"]])


def test_confined_it_outlives_the_daemon_is_corrected_in_its_conversation_and_reviews(concert, model, kind):
    daemon_is_dead = threading.Event()

    def script(request):
        daemon_is_dead.wait(120)
        if '"verdict"' in request.prompts[0]:
            if len(request.prompts) == 1:
                return request.shell(f"touch {concert.home}/tmp/meddled")
            return Say('Fine.\n```json\n{"verdict": "approve"}\n```')
        word = "helo" if len(request.prompts) == 1 else "hello"
        commit = f"echo {word} > greeting && git add greeting && git commit -qm {word}"
        return in_turn(f"touch ~/escaped; {commit} && musician done 'Committed {word}.'", Say("Written."))(request)

    find_programs(concert.env, kind)
    model.script = script
    task = {"id": "greet", "prompt": "Write the greeting.", "check": "grep -x hello greeting"}
    concert.plan(task, agent=kind, reviewer=kind, agents={kind: {"model": ACP_MODELS[kind]}}, grace="1m")
    daemon = concert.launch()
    wait_for(lambda: model.requests)
    concert.kill(daemon)
    daemon_is_dead.set()
    concert.start()

    assert concert.landed("greeting") == "hello"
    assert [len(request.prompts) for request in model.requests] == [1, 1, 2, 2, 1, 2]
    assert task["check"] in model.requests[3].prompt
    assert concert.messages("greet", "completion") == ["Committed helo.", "Committed hello."]
    assert concert.column("SELECT sum(tokens) FROM sessions") == [6 * (INPUT_TOKENS + OUTPUT_TOKENS)]
    assert not (concert.home / "escaped").exists() and not (concert.home / "tmp/meddled").exists()
    assert "git commit -qm hello" in " ".join(concert.conductor("logs", "greet").stdout.split())


def test_a_providers_error_in_mid_turn_is_its_trouble_whatever_the_stop_reason(stage, model, kind):
    find_programs(stage.env, kind)
    adapter = adapter_for(stage.agent(kind))
    assert adapter.health(stage.agent(kind)).version == adapter.package.rpartition("@")[2]
    no_credit = Refuse(400, {"type": "invalid_request_error", "message": "Your credit balance is too low"})
    model.script = in_turn("touch half", no_credit)
    reading = stage.turn(kind)
    assert (stage.workspace / "half").exists()
    assert (reading.finished, reading.trouble.kind) == (False, "no_credit")
