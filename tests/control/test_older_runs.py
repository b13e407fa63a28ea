"""Any command opens a run that 0.1.0 stored."""

import json
import os
from pathlib import Path

import pytest

from conductor.store.files import RunFiles
from tests.harness import wait_for
from tests.releases import recording

STORED = Path(__file__).parents[1] / "releases/0.1.0/comms.sql"


def restore(project, db):
    recording.load(db, STORED.read_text().replace("@PLACE@", str(project.root.parent)))


@pytest.mark.parametrize("command", ["status", "errors", "report", "pause", "clean"])
def test_the_first_command_brings_the_database_up_to_date(project, command):
    restore(project, project.db)
    assert project.column("PRAGMA user_version") == [3]
    project.conductor(command)
    assert project.column("PRAGMA user_version")[0] > 3


@pytest.mark.parametrize("suffix", ["-20250101-120000", "-20250101-120000+"])
@pytest.mark.parametrize("place", [".conductor/plan{}/comms.db", "placed.db{}"])
def test_a_run_that_was_set_aside_is_still_known_as_one(project, place, suffix):
    current, earlier = (project.root / place.format(ending) for ending in ("", suffix))
    for db in (current, earlier):
        restore(project, db)
    assert json.loads(project.conductor("status", "--json", "--db", earlier).stdout)["name"] == f"plan{suffix}"
    assert "not steered" in project.conductor("pause", "--db", earlier, expect=2).stderr
    project.conductor("clean", "--yes", "--db", current)
    assert current.exists() and not earlier.exists()


def test_an_older_daemon_keeps_its_format_and_can_be_stopped(project):
    """This test stands in for that daemon: it holds the lock, and leaves when it is asked to."""
    restore(project, project.db)
    project.sql(
        "UPDATE orchestration_tasks SET state = 'working', pid = ?, stamp = stamp + 1 WHERE task_id = 'task-00'",
        os.getpid(),
    )
    with RunFiles(project.db).lock():
        for command in ("status", "pause"):
            assert f"conductor stop --db {project.db}" in project.conductor(command, expect=2).stderr
        stop = project.spawn("conductor", "stop")
        wait_for(lambda: project.sql("SELECT 1 FROM requests WHERE action = 'stop' AND result IS NULL"))
        assert stop.poll() is None and project.column("PRAGMA user_version") == [3]
    assert "stopped" in project.finish(stop)


def test_what_was_only_text_is_still_known(project):
    restore(project, project.db)
    words = ["conductor", "start", "/p/plan.md", "--set", "goal=--ray", "--set", "jobs=2", "--tag", "--json", "--json"]
    project.sql("UPDATE run SET value = ? WHERE key = 'command'", json.dumps(words))
    for detail in ("the plan's check fails: it exited\n\n2 tests fail", "hard failure in the task pool: no"):
        project.sql("INSERT INTO events (task_id, event, detail) VALUES ('task-00', 'failed', ?)", detail)
    question = "It broke\n\nEvidence:\nred\n\nYou can answer:\n  skip: go on"
    project.sql(
        """INSERT INTO interventions (task_id, question, choices) VALUES ('task-00', ?, '["skip"]')""", question
    )

    status = json.loads(project.conductor("status", "--json").stdout)
    assert status["command"].endswith(" ".join(words))
    assert [status["questions"][-1][key] for key in ("question", "problem")] == [question, "It broke\n\nEvidence:\nred"]
    errors = [json.loads(line) for line in project.conductor("errors", "--json").stdout.splitlines()]
    of_run = [error for error in errors if error["task_id"] == "task-00"]
    assert [(error["class"], error["hard"], error["message"], error["trace"]) for error in of_run] == [
        ("CheckFailed", False, "the plan's check fails: it exited", "2 tests fail"),
        ("Halted", True, "hard failure in the task pool: no", ""),
    ]
