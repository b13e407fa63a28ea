"""`conductor init --goal`, with a command as the Copyist."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
import yaml

from conductor.agents.answers import Planned
from conductor.plan.drafts import draft_from
from tests.harness import PATIENCE, answers

GOAL = "A member can renew a loan: twice"
TASK = {
    "id": "renew",
    "title": "Renew a loan",
    "prompt": "Add renew.",
    "files": ["loans.py"],
    "check": "touch $OUT/ran",
}


def copyist(project, script, settings=""):
    command = json.dumps(f'cat > "$OUT/prompt"; echo >> "$OUT/calls"\n{script}')
    project.write("conductor.toml", f'copyist = "writer"\nagents.writer.command = {command}\n{settings}')


def written(project):
    text = (project.root / "plan.yaml").read_text()
    return text, yaml.safe_load(text)


def test_a_goal_becomes_a_plan_to_read_and_none_of_its_commands_is_run(repo):
    sound = answers(
        tasks=[TASK, {"id": "docs", "prompt": "Document it.", "needs": ["renew"], "agent": "other"}],
        accept=["A third renewal is refused.", {"text": "It is documented.", "check": "touch $OUT/ran; true"}],
        setup="touch $OUT/ran; echo set up",
        check=["echo its own"],
        assumptions=["Days are whole.\nconfine: false"],
        questions=[{"question": "How long is a renewal?", "assumption": "14 days."}, "Does it cost?"],
    )
    unparsable = answers(tasks=[TASK | {"check": "echo 'open"}])
    copyist(
        repo, f'if grep -q "bash cannot parse" "$OUT/prompt"; then {sound}else {unparsable}fi', 'check = "make test"'
    )
    said = repo.conductor("init", "--goal", GOAL).stdout
    text, plan = written(repo)
    assert list(plan) == ["goal", "prove", "setup", "accept", "tasks"]
    assert (plan["goal"], plan["prove"], plan["tasks"][0]) == (GOAL, True, TASK)
    assert plan["tasks"][1] == {"id": "docs", "needs": ["renew"], "prompt": "Document it."}
    assert "# - Days are whole. confine: false\n# - How long is a renewal? 14 days.\n# - Does it cost?" in text
    assert all(command in said for command in ("touch $OUT/ran; true", "touch $OUT/ran; echo set up"))
    assert "make test" in (repo.out / "prompt").read_text()
    assert "2 tasks" in repo.conductor("plan", "plan.yaml").stdout
    assert not (repo.out / "ran").exists()

    assert "exists already" in repo.conductor("init", "--goal", "Other", expect=2).stderr
    assert (written(repo)[0], len(repo.lines("calls"))) == (text, 2)


def test_on_a_terminal_five_questions_are_asked_and_a_new_answer_changes_the_plan(repo):
    questions = [{"question": f"Point {number}?", "assumption": "Yes."} for number in range(1, 7)]
    first, second = answers(tasks=[TASK], questions=questions), answers(tasks=[TASK | {"prompt": "For 21 days."}])
    copyist(repo, f'if grep -q "The answer: 21 days" "$OUT/prompt"; then {second}else {first}fi')
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"\n21 days\n\n\n\n")
    command = ["conductor", "init", "--goal", GOAL]
    done = subprocess.run(
        command, cwd=repo.root, env=repo.env, stdin=terminal, capture_output=True, text=True, timeout=PATIENCE
    )
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, "Point 5?" in done.stderr, "Point 6?" in done.stderr) == (0, True, False)
    text, plan = written(repo)
    assert plan["tasks"][0]["prompt"] == "For 21 days."
    assert "# You decided:\n# - Point 2? 21 days\n" in text
    assert "# - Point 6? Yes." in text


def test_with_no_agent_it_writes_the_template_and_with_a_failing_one_nothing(repo):
    done = repo.conductor("init", "--goal", GOAL, "--json")
    assert "no agent" in done.stderr
    assert not json.loads(done.stdout)["planned"]
    assert (written(repo)[1]["goal"], written(repo)[1]["prove"]) == (GOAL, True)

    copyist(repo, "echo I would rather not.")
    assert "Nothing was written" in repo.conductor("init", "other.yaml", "--goal", GOAL, expect=2).stderr
    assert not Path(repo.root, "other.yaml").exists()


def drafted(with_commands, **answer):
    return draft_from(Planned(**answer).model_dump(), {"goal": GOAL}, with_commands=with_commands)


def test_a_plan_that_nobody_reads_takes_no_command_and_unlocks_no_path():
    draft = drafted(False, tasks=[TASK], accept=[{"text": "So.", "check": "x"}], setup="x", check="x", expect_red=True)
    task = {"id": "renew", "title": "Renew a loan", "mentions": ["loans.py"], "prompt": "Add renew."}
    assert (draft.keys, draft.commands) == ({"goal": GOAL, "accept": ["So."], "tasks": [task]}, [])


@pytest.mark.parametrize("odd", ["\r", "\n", "\x85", "\u2028", "\x1b[8m", "\u202e", "\ufffe", "\0"])
def test_no_character_ends_a_comment_or_hides_in_a_command(odd):
    draft = drafted(True, tasks=[TASK], assumptions=[f"So.{odd}wrap: evil"], check=f"true{odd}; false")
    assert yaml.safe_load(draft.text) == draft.keys
    assert draft.text.replace("\n", "").isprintable()
