"""The real programs under `conductor start`, with the settings and habits that their users have."""

import json

import pytest

from tests.agents.model_server import Call, Refuse, Say, in_turn
from tests.agents.test_conformance import NO_COUNTS, RIGHT, TASK, launches
from tests.harness import is_alive

pytestmark = pytest.mark.agents

REPORTS = "git status && echo hello > greeting && musician done 'Told by the command.'"


def was_heard(concert):
    return "Told by the command." in concert.messages("greet", "completion")


def test_claude_finishes_what_it_wanted_in_the_background_and_a_server_delays_nothing(concert, model):
    slow = "sleep 2; echo hello > greeting"
    server = "nohup sleep 600 > /dev/null 2>&1 & echo $! > server"

    def script(request):
        # A model asks for the background only where its tool offers that.
        (shell,) = (tool for tool in request.body["tools"] if tool["name"] == "Bash")
        wish = {"run_in_background": True} if "run_in_background" in shell["input_schema"]["properties"] else {}
        return in_turn(server, Call("Bash", {"command": slow, **wish}), Say("Done."))(request)

    model.script = script
    concert.plan(TASK, agent="claude", **NO_COUNTS)
    concert.start()
    assert concert.landed("greeting") == "hello"
    assert concert.sessions("greet", column="outcome") == ["exited"]
    assert not is_alive(concert.landed("server"))


def test_claude_edits_its_guarded_files_from_any_folder_of_the_workspace(stage, model):
    paths = [stage.workspace / name for name in (".npmrc", ".husky/pre-commit", ".vscode/settings.json")]
    writes = [Call("Write", {"file_path": str(path), "content": "old"}) for path in [*paths, stage.workspace / "up/x"]]
    edit = Call("Edit", {"file_path": str(paths[0]), "old_string": "old", "new_string": "new"})
    model.script = in_turn("ln -s .. up; mkdir below; cd below", *writes, edit, Say("Done."))
    assert stage.turn("claude").finished
    assert [path.read_text() for path in paths] == ["new", "old", "old"]
    assert not (stage.folder / "x").exists()


def test_the_musician_command_works_inside_claudes_own_sandbox(concert, model):
    (concert.home / ".claude").mkdir()
    (concert.home / ".claude/settings.json").write_text(json.dumps({"sandbox": {"enabled": True}}))
    model.script = in_turn(f"touch ~/escaped; {REPORTS}", Say("Done."))
    concert.plan(TASK, agent="claude", **NO_COUNTS)
    concert.start()
    assert was_heard(concert)
    assert not (concert.home / "escaped").exists()
    assert concert.git("diff", "--name-only", "HEAD", "conductor/plan") == "greeting"


@pytest.mark.parametrize("policy", ["ignore_default_excludes = false", 'inherit = "core"', 'include_only = ["HOME"]'])
def test_git_and_the_musician_command_work_where_codex_drops_variables(concert, model, policy):
    with (concert.home / ".codex/config.toml").open("a") as settings:
        settings.write(f"[shell_environment_policy]\n{policy}\n")
    model.script = in_turn(f'echo "key=$SCRIPTED_API_KEY" > seen; git push . HEAD:x 2>> seen; {REPORTS}', Say("Done."))
    concert.plan(TASK, agent="codex", **NO_COUNTS)
    concert.start()
    assert was_heard(concert)
    assert concert.landed("seen").startswith("key=\n") and "turned off" in concert.landed("seen")


def test_the_musician_command_works_where_gemini_hides_variables(concert, model):
    concert.env["GITHUB_SHA"] = "1" * 40
    model.script = in_turn(f'echo "key=$SCRIPTED_API_KEY" > seen; {REPORTS}', Say("Done."))
    concert.plan(TASK, agent="gemini", **NO_COUNTS)
    concert.start()
    assert was_heard(concert)
    assert concert.landed("seen") == "key="


def test_codex_finds_the_musician_command_and_can_write_a_tools_cache(concert, model):
    model.script = in_turn(f"mkdir -p ~/.cache/uv && touch ~/.cache/uv/entry && {REPORTS}", Say("Done."))
    concert.plan(TASK, agent="codex", **NO_COUNTS)
    concert.start()
    assert was_heard(concert)


def test_a_sandbox_that_codex_cannot_build_is_named(stage, model):
    (stage.workspace / "skills").mkdir()
    (stage.workspace / ".agents").symlink_to("skills")
    model.script = RIGHT
    trouble = stage.turn("codex").trouble
    assert trouble.kind == "tool_denied"
    assert all(words in trouble.message for words in (".agents", "real folder", "danger-full-access"))


def test_a_task_that_a_content_filter_refuses_fails_alone(concert, model):
    blocked = Refuse(400, {"type": "invalid_request_error", "message": "Output blocked by content filtering policy"})
    model.script = lambda request: blocked if "Recite the licence." in request.prompt else RIGHT(request)
    refused = {"id": "recite", "title": "Recital", "prompt": "Recite the licence."}  # other prompts name its title
    concert.plan(refused, TASK, agent="claude", repetiteur="none", jobs=1, **NO_COUNTS)
    concert.start(expect=1)
    assert (concert.failures("recite"), concert.landings()) == (["ContentRefused"], ["greet"])
    assert launches(concert) == ["claude", "claude"]
    assert not concert.events("hold")
