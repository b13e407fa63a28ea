"""`status`, `watch`, `show`, `logs`, and the progress of `start`."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from conductor.store.files import RunFiles
from conductor.views.read.moment import moment_of
from conductor.views.read.overview import overview
from conductor.views.terminal.drawing import cells, wrap
from tests.harness import PATIENCE, agent, answers, until_released, wait_for
from tests.views.night import HOSTILE_ID
from tests.views.screen import PAINT, on_terminal

VIEWS = [("status",), ("watch",), ("show", "red"), ("show", HOSTILE_ID), ("logs", HOSTILE_ID), ("errors",)]


def status(project):
    return json.loads(project.conductor("status", "--json").stdout)


def row(text, task_id):
    return " ".join(re.findall(rf"^  \S {task_id} .*", text, re.M)[-1].split())


def test_status_puts_questions_first_and_says_why_each_task_waits(night):
    said = night.conductor("status").stdout
    number = night.question("red")[0]
    assert said.index(f"conductor answer {number} retry") < said.index("4/8 done · 3 skipped · $1.26")
    assert "extra was skipped as optional" in said
    assert row(said, "after") == "· after pending waits for red"
    assert row(said, "red") == f"- red skipped waits for an answer to question {number} fix 1"
    assert row(said, "schema") == f"✓ schema verified {night.task('schema', 'landing')[:7]} Add a users table."


def test_status_as_json_is_one_object(night):
    run = status(night)
    assert (run["state"], run["exit_code"], run["branch"], run["degraded"]) == ("unfinished", 1, "conductor/plan", True)
    assert run["counts"] == {"complete": 4, "skipped": 3, "pending": 1}
    assert {question["task_id"] for question in run["questions"]} == {"red", HOSTILE_ID}
    assert run["cost_usd"] == 1.2575 and len(run["tasks"]) == 8
    manual = (Path(__file__).parents[2] / "docs/watching.md").read_text().split("`conductor status --json`")[1]
    first_column = re.findall(r"^\| (`.*?) \|", manual.split("\n## ")[0], re.M)
    assert set(re.findall(r"\w+", " ".join(first_column))) == set(run)


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: " ".join(view)[:9])
def test_a_view_fits_80_columns_and_passes_on_no_escape_sequence(night, view):
    screen = on_terminal(night, *view).wait()
    assert screen.process.returncode == 0 and PAINT.search(screen.written)
    assert not re.search("[\x1b\x07\u202e]|owned", PAINT.sub("", screen.written))
    assert view == ("show", "red") or "<script>" in screen.text
    # Commands and paths stay whole, to be pasted.
    assert [line for line in screen.text.splitlines() if len(line) > 80 and str(night.root.parent) not in line] == []


@pytest.mark.parametrize("width", [40, 41])
def test_wide_characters_are_wrapped_by_the_room_that_they_take(width):
    text = "a" + "測試失敗了" * 30
    assert max(map(cells, wrap(text, width))) <= width and "".join(wrap(text, width)) == text


def test_style_tags_are_printed_as_they_were_written(night):
    assert "**loud** [red]tag[/red]" in on_terminal(night, "logs", HOSTILE_ID).wait().text
    assert "[red]tag[/red]" in night.started.stdout
    assert not re.search("[\x1b\x07\u202e]", night.started.stdout + night.started.stderr)


def test_no_color_and_a_pipe_turn_colour_off(night):
    plain = on_terminal(night, "status", NO_COLOR="1").wait().written
    assert "\x1b" not in plain
    assert plain == on_terminal(night, "status").wait().text == night.conductor("status").stdout


def test_show_tells_the_story_in_order(night):
    story = json.loads(night.conductor("show", "rescued", "--json").stdout)["story"]
    wanted = ["working", "error", "escalated", "repetiteur", "revision", "working", "verifying", "check", "complete"]
    assert [step["event"] for step in story if step["event"] in wanted] == wanted
    said = night.conductor("show", "red").stdout
    assert said.index("2 tests fail\n") < said.index("Correction 1 of 1") < said.index("--from red --force")
    assert "Blocker report" not in said and "Blocker report" in night.conductor("show", "red", "--full").stdout


def test_a_misspelt_task_gets_the_nearest_id(night):
    assert "Did you mean 'schema'?" in night.conductor("show", "shcema", expect=2).stderr


def test_with_no_run_a_view_says_how_to_begin_one(project):
    assert "conductor start" in project.conductor("status", expect=2).stderr


def test_logs_shows_an_agents_events_as_a_conversation(night):
    said = night.conductor("logs", "schema").stdout
    assert "musician (claude)" in said and "→ Bash echo hello\n  hello\nAll done.\n" in said and "{" not in said
    lines = [json.loads(line) for line in night.conductor("logs", "schema", "--json").stdout.splitlines()]
    assert [line["kind"] for line in lines[:5]] == ["session", "does", "result", "says", "end"]


@pytest.mark.parametrize("command", ["status", "watch", "show", "logs", "errors", "report", "web", "clean"])
def test_help_has_one_example(night, command):
    assert night.conductor(command, "--help").stdout.count(f"Example: conductor {command}") == 1


def test_logs_and_watch_follow_a_run_to_its_end(project):
    project.plan({"id": "a", "run": f"echo first; {until_released()}; echo second"})
    daemon = project.launch()
    project.wait_state("a", "working")
    logs, watch = project.spawn("conductor", "logs", "a", "-f"), project.spawn("conductor", "watch")
    table = on_terminal(project, "watch")
    wait_for(lambda: "first" in logs.log.read_text() and "working" in watch.log.read_text() and "first" in table.text)
    project.release()
    project.finish(daemon)
    assert "first\nsecond\n" in project.finish(logs)
    assert re.search(r"complete +a\b", project.finish(watch))
    assert "running" not in table.wait().text and "1/1 done" in table.text


def test_the_live_table_shows_actions_corrections_holds_cost_and_the_command_that_answers(project):
    project.plan(
        {"id": "paid", "prompt": "Work.", "agent": "payer"},
        {"id": "limited", "prompt": "Work.", "agent": "tired"},
        {"id": "slow", "run": f'[ -n "$CONDUCTOR_FIX" ] || exit 1; echo compiling; {until_released()}'},
        {"id": "stuck", "run": "false", "corrections": 0},
        agents={
            "payer": agent(answers(cost_usd=0.5)),
            "tired": agent(answers(error="RateLimitExceeded", retry_after=3600)),
        },
        operator_wait="1h",
    )
    screen = on_terminal(project, "start", "plan.yaml")
    signs = (r"slow +working +compiling +fix 1", r"Held until .* \(in ", r"\$0\.50", "conductor answer 1 retry")
    signs += ("limited .*waits for tired: usage limit",)
    wait_for(lambda: all(re.search(sign, screen.text) for sign in signs), "the table")
    assert max(map(len, screen.text.splitlines())) <= 80
    screen.process.send_signal(signal.SIGINT)
    assert screen.wait().process.returncode == 130
    assert "running for" not in screen.text and "Go on with" in screen.text


def test_status_says_plainly_that_the_daemon_is_dead(project):
    project.plan({"id": "a", "run": until_released()})
    daemon = project.launch()
    project.wait_state("a", "working")
    assert status(project)["daemon"]["pid"] == daemon.pid
    project.kill(daemon)
    said = project.conductor("status").stdout
    assert "The daemon is dead" in said and f"conductor start {project.root}/plan.yaml" in said
    assert status(project)["state"] == "dead"
    assert "The daemon is dead" in project.conductor("watch").stdout
    assert "The daemon is dead" in project.conductor("report").stdout


def test_a_daemon_that_ends_while_the_run_is_being_read_is_not_called_dead(project):
    project.plan({"id": "a", "run": until_released()})
    daemon, files = project.launch(), RunFiles(project.db)
    with moment_of(files) as now:
        assert now.commands.name == "plan"
        project.release()
        project.finish(daemon)
        assert overview(now, most=None)["state"] == "running"


def test_status_names_another_machine_and_why_no_machine_has_taken_a_session(project):
    project.plan(*({"id": name, "run": until_released()} for name in "abc"))
    project.launch()
    for name in "abc":
        project.wait_state(name, "working")
    project.sql("UPDATE sessions SET host = 'node-7' WHERE task_id = 'a'")
    project.sql("UPDATE sessions SET waiting = 'no node has 8 GPU' WHERE task_id = 'b'")
    said = project.conductor("status").stdout
    assert "working on node-7" in row(said, "a")
    assert "working waits for a machine: no node has 8 GPU" in row(said, "b")
    assert " on " not in row(said, "c")


def test_in_a_large_plan_status_lists_what_matters_now(project):
    waiting = ({"id": f"t{n}", "run": "true", "needs": "gate"} for n in range(500))
    project.plan(*waiting, {"id": "gate", "run": until_released()})
    project.launch()
    project.wait_state("gate", "working")
    said = project.conductor("status").stdout
    assert len(said.splitlines()) < 24 and "working" in row(said, "gate") and "495 more tasks" in said
    assert project.conductor("status", "--all").stdout.count("waits for gate") == 500


@pytest.mark.parametrize("reader", ["stalled", "gone"])
def test_a_reader_that_takes_nothing_does_not_hold_up_the_run(project, reader):
    project.plan({"id": "a", "run": "true"}, {"id": "b", "run": "true", "needs": "a"})
    near, far = os.pipe()
    os.set_blocking(far, False)
    with pytest.raises(BlockingIOError):
        while True:
            os.write(far, b"x" * 4096)
    os.set_blocking(far, True)
    with open(near) as unread:
        if reader == "gone":
            unread.close()
        command = ("conductor", "start", "plan.yaml")
        daemon = subprocess.Popen(command, cwd=project.root, env=project.env, stdout=far, stderr=far)
        os.close(far)
        assert daemon.wait(PATIENCE) == 0
    assert project.task("b") == "complete"
