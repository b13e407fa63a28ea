"""Single turns of the real programs, for what neither a recording nor a whole run shows."""

import subprocess

import pytest

from conductor.agents.answers import Replan, parse_answer, schema_of
from conductor.agents.registry import adapter_for
from tests.agents.model_server import Call, Say, in_turn
from tests.agents.programs import MODELS

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("kind", MODELS)
def test_health_names_the_tested_version_and_calls_no_model(stage, model, kind):
    adapter = adapter_for(stage.agent(kind))
    health = adapter.health(stage.agent(kind))
    assert (health.version, health.trouble) == (adapter.package.rpartition("@")[2], None)
    assert model.requests == []


@pytest.mark.parametrize("kind", ["claude", "codex", "gemini"])
def test_health_notices_a_program_with_no_login(stage, kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stage.env |= {"HOME": str(stage.workspace), "ANTHROPIC_API_KEY": "", "GEMINI_API_KEY": ""}
    assert adapter_for(stage.agent(kind)).health(stage.agent(kind)).trouble.kind == "logged_out"


def test_claude_answers_in_the_schema_that_it_was_given(stage, model):
    answer = {"verdict": "revise", "revise": [{"id": "a", "prompt": "Try again."}]}
    model.script = in_turn(Call("StructuredOutput", answer), Say("Done."))
    reading = stage.turn("claude", read_only=True, schema=schema_of(Replan))
    assert reading.answer == answer
    assert parse_answer(Replan, reading).revise == answer["revise"]


def test_claudes_editing_tools_stay_in_the_workspace_and_that_is_no_trouble(stage, model):
    outside = stage.folder / "outside"
    model.script = in_turn(Call("Write", {"file_path": str(outside), "content": "x"}), Say("Done."))
    assert stage.turn("claude").finished
    assert not outside.exists()


@pytest.mark.parametrize(
    ("kind", "args"),
    [
        ("claude", ("--permission-mode", "acceptEdits", "--tools", "default", "--allowedTools", "Bash")),
        ("codex", ("--sandbox", "danger-full-access")),
        ("codex", ("--dangerously-bypass-approvals-and-sandbox",)),
    ],
)
def test_args_that_free_a_musician_do_not_free_a_helper_role(stage, model, kind, args):
    model.script = in_turn("touch ../outside", Say("Done."))
    assert stage.turn(kind, args=args, read_only=True).finished
    assert not (stage.folder / "outside").exists()
    assert stage.turn(kind, args=args).finished
    assert (stage.folder / "outside").exists()


def test_codex_writes_its_workspace_and_the_folders_that_it_is_given_and_no_others(stage, model):
    assert subprocess.run(["git", "rev-parse"], cwd=stage.workspace, env=stage.env, capture_output=True).returncode
    given = stage.folder / "given"
    given.mkdir()
    model.script = in_turn("touch own ../given/file ../other", Say("Done."))
    assert stage.turn("codex", writable=(given,)).finished
    assert [(stage.workspace / path).exists() for path in ("own", "../given/file", "../other")] == [True, True, False]


def test_codexs_quota_and_context_come_from_its_own_record(stage, model):
    quota = {"used-percent": 92, "window-minutes": 300, "reset-at": 4_000_000_000}
    model.script = in_turn(Say("Done.", {f"x-codex-primary-{key}": value for key, value in quota.items()}))
    reading = stage.turn("codex")
    assert (reading.quota_used, reading.quota_resets) == (0.92, 4_000_000_000)
    assert 0 < reading.context_used < 0.01


def test_opencode_never_goes_back_to_a_folder_that_its_task_has_left(stage, model):
    stage.env["PWD"] = str(stage.folder)
    model.script = in_turn("echo once >> file", Say("Done."))
    first, conversation = stage.workspace, stage.turn("opencode").conversation
    stage.workspace = stage.folder
    assert stage.turn("opencode", conversation=conversation).conversation_lost
    assert (first / "file").read_text() == "once\n"
