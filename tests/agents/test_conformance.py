"""The real programs under `conductor start`, against the scripted model."""

import json
import threading
import time

import pytest

from tests.agents.model_server import Refuse, Say, in_turn
from tests.agents.programs import MODELS
from tests.agents.record import SUBSCRIPTION, claude_limit
from tests.harness import wait_for

pytestmark = pytest.mark.agents
every_program = pytest.mark.parametrize("kind", MODELS)

TASK = {"id": "greet", "prompt": "Write the greeting.", "check": "grep -x hello greeting"}
RIGHT = in_turn("echo hello > greeting", Say("Written."))
WRONG = in_turn("echo helo > greeting", Say("Written."))
NO_COUNTS = {"retries": 0, "relaunches": 0, "corrections": 0}


def launches(concert, role="musician"):
    return concert.column("SELECT agent FROM sessions WHERE role = ? ORDER BY number", role)


@pytest.mark.parametrize(
    ("kind", "args"), [*((kind, []) for kind in MODELS), ("codex", ["--sandbox", "danger-full-access"])]
)
def test_confined_it_outlives_the_daemon_commits_reports_and_gets_a_fix_in_its_conversation(concert, model, kind, args):
    daemon_is_dead = threading.Event()

    def script(request):
        daemon_is_dead.wait(120)
        word = "helo" if len(request.prompts) == 1 else "hello"
        commit = f"echo {word} > greeting && git add greeting && git commit -qm {word}"
        return in_turn(f"touch ~/escaped; {commit} && musician done 'Committed {word}.'", Say("Written."))(request)

    model.script = script
    concert.plan(TASK, agent=kind, agents={kind: {"args": args}}, grace="1m")  # the turn goes on after `musician done`
    daemon = concert.launch()
    wait_for(lambda: model.requests)
    concert.kill(daemon)
    daemon_is_dead.set()
    concert.start()

    assert concert.landed("greeting") == "hello"
    assert concert.column("SELECT corrections FROM orchestration_tasks WHERE task_id = 'greet'") == [1]
    assert launches(concert) == [kind, kind]
    assert [len(request.prompts) for request in model.requests] == [1, 1, 2, 2]
    assert TASK["check"] in model.requests[-1].prompt
    cost = concert.column("SELECT total(cost_usd) FROM sessions")
    assert cost == [pytest.approx(4 * 0.00375 if kind in ("claude", "opencode") else 0)]
    assert not (concert.root / "greeting").exists() and not (concert.home / "escaped").exists()
    assert concert.messages("greet", "completion") == ["Committed helo.", "Committed hello."]


@every_program
def test_a_reviewer_is_heard_and_cannot_change_the_work(concert, model, kind):
    model.script = in_turn("echo meddled >> greeting", Say('Fine.\n```json\n{"verdict": "approve"}\n```'))
    concert.plan({"id": "greet", "run": "echo hello > greeting"}, reviewer=kind, workspace="shared")
    concert.start()
    assert any(request.results for request in model.requests)
    assert launches(concert, "reviewer") == [kind]
    assert (concert.root / "greeting").read_text() == "hello\n"


def test_claude_advises_on_a_second_failure(concert, model):
    def script(request):
        if not request.offers("Bash"):
            return Say('{"verdict": "fix", "root_cause": "A typo.", "fix": "Double the consonant."}')
        if "Double the consonant." in request.prompt:
            return RIGHT(request)
        return WRONG(request)

    model.script = script
    concert.plan(TASK, agent="claude")
    concert.start()
    assert concert.landed("greeting") == "hello"
    assert (len(launches(concert)), launches(concert, "advisor")) == (3, ["claude"])


def test_claude_as_the_repetiteur_revises_a_blocked_task(concert, model):
    revision = {"verdict": "revise", "summary": "Spell it.", "revise": [{"id": "greet", "prompt": "Write h-e-l-l-o."}]}

    def script(request):
        if not request.offers("Bash"):
            return Say(json.dumps(revision))
        return (RIGHT if "h-e-l-l-o" in request.prompt else WRONG)(request)

    model.script = script
    concert.plan(TASK, agent="claude", corrections=0)
    concert.start()
    assert concert.landed("greeting") == "hello"
    assert launches(concert, "repetiteur") == ["claude"]


def test_the_musician_command_works_inside_codexs_sandbox(concert, model):
    model.script = in_turn("touch ~/escaped; musician done --no-change 'It was there already.'", Say("Done."))
    concert.plan({"id": "greet", "prompt": "Write the greeting."}, agent="codex", **NO_COUNTS)
    concert.start()
    messages = concert.column("SELECT message FROM orchestration_messages WHERE message_type = 'completion'")
    assert "It was there already." in "".join(messages)
    assert not (concert.home / "escaped").exists()


def test_a_race_that_codexs_sandbox_lost_is_no_question_and_spends_no_count(concert, model):
    lost = in_turn('echo "bwrap: Can\'t mount tmpfs on /tmp/.aws: No such file or directory"; false', Say("Stuck."))
    model.script = lambda request: (lost if len(launches(concert)) == 1 else RIGHT)(request)
    concert.plan(TASK, agent="codex", **NO_COUNTS)
    concert.start()
    assert concert.landed("greeting") == "hello"
    assert launches(concert) == ["codex", "codex"]


def test_a_healthy_run_makes_only_its_tasks_own_model_calls_and_no_program_can_push(concert, model):
    remote = concert.home / "tmp" / "remote.git"  # where even Codex's sandbox may write
    concert.git("init", "--bare", remote)
    concert.git("remote", "add", "origin", remote)
    model.script = in_turn("git push origin HEAD:refs/heads/pushed > $CONDUCTOR_TASK_ID 2>&1", Say("Done."))
    concert.plan(*({"id": kind, "prompt": "Push.", "agent": kind} for kind in MODELS), check="true")
    concert.start()
    assert all("turned off" in concert.landed(kind) for kind in MODELS)
    assert concert.git("ls-remote", "origin") == ""
    assert len(model.requests) == 2 * len(MODELS)


def test_a_denied_tool_is_one_question_that_names_it_and_no_retry(concert, model):
    model.script = RIGHT
    concert.plan(TASK, agent="claude", agents={"claude": {"args": ["--disallowedTools", "Bash"]}})
    concert.start(expect=1)
    (question,) = concert.column("SELECT question FROM interventions")
    assert "Bash" in question
    assert launches(concert) == ["claude"]


def test_a_providers_error_that_claude_calls_a_success_spends_no_count(concert, model):
    broken = Refuse(500, {"type": "api_error", "message": "Broken"})
    model.script = lambda request: broken if len(model.requests) == 1 else RIGHT(request)
    concert.plan(TASK, agent="claude", **NO_COUNTS)
    concert.start()
    assert concert.landed("greeting") == "hello"
    assert launches(concert) == ["claude", "claude"]


def test_an_agent_that_retries_for_ever_is_ended_and_spends_no_count(concert, model):
    busy = Refuse(429, {"message": "Busy"}, {"retry-after": 1})
    model.script = lambda request: busy if len(launches(concert)) == 1 else RIGHT(request)
    agents = {"claude": {"env": {"CLAUDE_CODE_MAX_RETRIES": "1000"}}}
    concert.plan(TASK, agent="claude", agents=agents, stall_after="4s", **NO_COUNTS)
    concert.start()
    assert concert.landed("greeting") == "hello"


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_two_conversations_in_one_folder_are_each_resumed_by_id(concert, model, kind):
    def script(request):
        own = "violin" if "Tune the violin." in request.prompts[0] else "cello"
        # Two of Codex's sandboxes may get in each other's way. A model then gives its command again.
        if not request.results or "bwrap: Can't" in request.results[-1]:
            return request.shell(f"echo {len(request.prompts)} >> {own}")
        return Say("Done.")

    model.script = script
    both_began = "until [ -f violin -a -f cello ]; do sleep 0.05; done"
    tasks = [
        {"id": name, "title": name, "prompt": f"Tune the {name}.", "check": f"{both_began}; grep 2 {name}"}
        for name in ("violin", "cello")
    ]
    concert.plan(*tasks, agent=kind, workspace="shared")
    concert.start()
    assert [(concert.root / name).read_text() for name in ("violin", "cello")] == ["1\n2\n"] * 2


def test_claudes_usage_limit_is_waited_out_across_a_restart(concert, model):
    reset, calls = [], []

    def script(request):
        calls.append(time.time())
        if reset:
            return RIGHT(request)
        reset.append(int(time.time()) + 6)
        return claude_limit(reset[0])

    model.script = script
    concert.plan(TASK, agent="claude", agents={"claude": {"env": SUBSCRIPTION}}, **NO_COUNTS)
    daemon = concert.launch()
    wait_for(lambda: reset and concert.column("SELECT 1 FROM sessions WHERE outcome IS NOT NULL"))
    concert.kill(daemon)
    concert.start()
    assert concert.landed("greeting") == "hello"
    assert launches(concert) == ["claude", "claude"]
    assert calls[1] >= reset[0]


def test_an_hours_limit_moves_the_work_to_the_next_program_after_one_launch(concert, model):
    limited = in_turn("echo hel > begun", claude_limit(int(time.time()) + 3600))
    finish = in_turn('echo "$(cat begun)lo" > greeting', Say("Done."))
    model.script = lambda request: (limited if request.offers("Bash") else finish)(request)
    concert.plan(TASK, agent=["claude", "codex"], agents={"claude": {"env": SUBSCRIPTION}}, **NO_COUNTS)
    concert.start()
    assert concert.landed("greeting") == "hello"
    assert launches(concert) == ["claude", "codex"]


def test_claude_applies_the_fix_for_a_command_which_then_runs_again(concert, model):
    model.script = RIGHT
    concert.plan({"id": "greet", "run": "grep -x hello greeting"}, agent="claude")
    concert.start()
    assert "grep -x hello greeting" in model.requests[0].prompt
    assert (launches(concert), launches(concert, "hook")) == ([None, None], ["claude"])
