"""`conductor start` and `stop`, and the order in which tasks run."""

import json
import os
import signal
import subprocess

import pytest

from tests.harness import is_alive, until_released, wait_for
from tests.records import records

NOTE = 'echo "$CONDUCTOR_TASK_ID" >> "$OUT/ran"'
# Fails if another task holds the same lock.
EXCLUSIVE = 'mkdir "$OUT/lock" && sleep 0.1 && rmdir "$OUT/lock"'


def test_a_bad_plan_gets_all_of_its_problems_and_creates_nothing(project):
    project.write("plan.yaml", "jbos: 2\ntasks:\n  - id: a\n    run: true\n    needs: b\n")
    said = project.start(expect=2).stderr
    assert "plan.yaml:1:" in said and "jobs" in said and "plan.yaml:5:" in said
    assert not (project.root / ".conductor").exists()


def test_a_prompt_with_no_agent_is_refused_with_the_cure(project):
    project.plan({"id": "a", "prompt": "Work."})
    assert "on the PATH" in project.start(expect=2).stderr
    assert not (project.root / ".conductor").exists()


def test_order_goes_by_phase_then_priority_then_longest_chain_then_the_file(project):
    project.plan(
        {"id": "late", "run": NOTE, "phase": 2, "priority": -5},
        {"id": "first in file", "run": NOTE, "phase": 1},
        {"id": "has a chain", "run": NOTE, "phase": 1},
        {"id": "urgent", "run": NOTE, "phase": 1, "priority": -1},
        {"id": "behind", "run": NOTE, "phase": 1, "needs": "has a chain"},
    )
    project.start("--set", "jobs=1")
    assert project.lines("ran") == ["urgent", "has a chain", "first in file", "behind", "late"]


def test_no_more_than_jobs_run_at_once(project):
    project.plan(*({"id": str(n), "run": f"{NOTE}; {until_released()}"} for n in range(5)), jobs=2)
    daemon = project.launch()
    project.wait_lines("ran", 2)
    assert project.column("SELECT count(*) FROM orchestration_tasks WHERE state = 'pending'") == [3]
    project.release()
    project.finish(daemon)


def test_tasks_whose_files_overlap_never_run_at_once(project):
    project.plan(*({"id": files, "run": EXCLUSIVE, "files": files} for files in ("src/**", "src/a.py", "src/*.py")))
    project.start()
    assert not project.column("SELECT name FROM failures")


def test_in_the_shared_workspace_a_plans_check_makes_it_one_task_at_a_time(project):
    project.plan(*({"id": name, "run": EXCLUSIVE} for name in "abc"), check=EXCLUSIVE)
    project.start()
    assert not project.column("SELECT name FROM failures")
    assert len(project.column("SELECT number FROM sessions WHERE role = 'check'")) == 4  # the end needs none


def test_ids_are_text_wherever_they_go(project):
    ids = ["010", "../../x", "a'; DROP TABLE events; --", "$(touch owned)", "-rf", "Zoë [b]"]
    project.plan(*({"id": name, "run": NOTE} for name in ids))
    project.start()
    assert sorted(project.lines("ran")) == sorted(ids)
    assert sorted(path.name for path in project.root.iterdir()) == [".conductor", "plan.yaml"]


def test_a_finished_run_started_again_runs_nothing_and_fresh_begins_anew(project):
    project.plan({"id": "a", "run": NOTE})
    project.start()
    project.start()
    assert project.lines("ran") == ["a"]
    project.start("--fresh")
    assert project.lines("ran") == ["a", "a"]
    assert len(list(project.root.glob(".conductor/plan*/comms.db"))) == 2


def test_a_second_daemon_is_turned_away(project):
    project.plan({"id": "a", "run": until_released()})
    daemon = project.launch()
    assert "Another daemon" in project.start(expect=4).stderr
    project.start("--fresh", expect=4)
    project.release()
    project.finish(daemon)


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM", "conductor stop", "conductor stop with the daemon dead"])
def test_a_stop_ends_the_sessions_keeps_their_work_and_spends_no_count(project, how):
    run = f"test -e kept && exit; touch kept; {NOTE}; sleep 600"
    project.plan({"id": "a", "run": run}, relaunches=0, corrections=0)
    daemon = project.launch()
    project.wait_lines("ran")
    if "dead" in how:
        project.kill(daemon)
    if how.startswith("conductor"):
        project.conductor("stop")
    else:
        os.killpg(daemon.pid, signal.SIGINT if how == "Ctrl-C" else signal.SIGTERM)
    if "dead" not in how:
        assert "conductor start" in project.finish(daemon, expect=130)
    assert not project.processes()
    assert (project.task("a"), project.task("a", "session_id"), project.task("task-00")) == (
        "exit_requested",
        None,
        "exited",
    )
    project.start()


def test_a_once_task_that_was_interrupted_goes_to_the_operator(project):
    project.plan({"id": "a", "run": f"{NOTE}; sleep 600", "once": True})
    daemon = project.launch()
    project.wait_lines("ran")
    project.conductor("stop")
    project.finish(daemon, expect=130)
    project.start(expect=1)
    assert project.lines("ran") == ["a"] and "once" in project.question("a")[1]


def test_detach_returns_once_the_daemon_is_up(project):
    project.plan({"id": "a", "run": until_released()})
    project.start("--detach")
    pid = project.task("task-00", "pid")
    assert is_alive(pid) and project.task("task-00") == "working"
    project.start("--detach", expect=4)
    project.release()
    wait_for(lambda: not is_alive(pid))
    assert project.task("a") == "complete"


def test_detach_still_reports_a_base_that_fails(project):
    project.plan({"id": "a", "run": "true"}, check="echo red already; false")
    assert "red already" in project.start("--detach", expect=2).stderr


def test_a_closed_pipe_and_a_hangup_end_nothing(project):
    project.plan({"id": "a", "run": until_released()}, {"id": "b", "run": "true", "needs": "a"})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["conductor", "start", "plan.yaml"], cwd=project.root, env=project.env, **pipes) as daemon:
        wait_for(lambda: project.db.exists() and project.sessions("a"))
        daemon.stdout.close()
        daemon.send_signal(signal.SIGHUP)
        project.release()
    assert (daemon.returncode, project.task("b")) == (0, "complete")


def test_json_is_one_object_a_line_and_the_daemon_keeps_a_structured_log(project):
    project.plan({"id": "a", "run": "true"})
    events = [json.loads(line) for line in project.start("--json").stdout.splitlines()]
    assert {"working", "complete"} <= {event["event"] for event in events if event.get("task_id") == "a"}
    logged = [json.loads(line) for line in (records(project) / "daemon.log").read_text().splitlines()]
    assert any(line["event"] == "session ended" and line["task"] == "a" for line in logged)


def test_the_runs_folder_is_private_and_ignores_itself(repo):
    repo.plan({"id": "a", "run": "true"})
    repo.start()
    assert repo.git("status", "--porcelain") == "?? plan.yaml"
    assert (repo.root / ".conductor").stat().st_mode & 0o077 == 0


def test_a_run_is_found_by_its_database_or_by_its_name(project):
    project.plan({"id": "a", "run": "false"}, corrections=0)
    elsewhere = project.out / "what? #1.db"
    project.start("--db", str(elsewhere), expect=1)
    assert not (project.root / ".conductor").exists()
    project.conductor("answer", "a", "skip", "--db", str(elsewhere))
    project.start("--db", str(elsewhere))
    project.start("--db", str(elsewhere), "--fresh", expect=1)
    project.start("--set", "name=other", expect=1)
    project.conductor("skip", "a", "--run", "other")
    assert "It has: other" in project.conductor("pause", "--run", "another", expect=2).stderr


def test_another_plan_of_the_same_name_does_not_take_over_a_run(project):
    project.plan({"id": "a", "run": "true"})
    project.start()
    project.write("more/plan.yaml", "tasks: [{id: b, run: true}]")
    assert "--fresh" in project.start(plan="more/plan.yaml", expect=2).stderr


def test_in_the_shared_workspace_each_start_ends_with_the_plans_check(project):
    project.plan({"id": "a", "run": "true"}, check="test ! -e bad")
    project.start()
    project.write("bad", "")
    project.start(expect=1)


def test_words_that_are_not_utf8_and_a_folder_that_is_gone_are_refused_with_the_cure(project):
    assert "not UTF-8" in project.conductor("tell", "a", b"caf\xe9", expect=2).stderr
    assert "no longer exists" in project.run("sh", "-c", "mkdir d; cd d; rmdir ../d; conductor status").stderr


@pytest.mark.parametrize(
    ("task", "settings", "status"),
    [
        ({"run": "touch bad"}, {"check": "test ! -e bad", "check_at": "end"}, 1),
        ({"run": "touch bad; false", "optional": True}, {"check": "test ! -e bad", "corrections": 0}, 1),
        ({"run": "touch good"}, {"check": "test -e good", "check_at": "end", "expect_red": True}, 0),
    ],
)
def test_the_last_check_in_the_shared_workspace_is_not_taken_from_the_first(project, task, settings, status):
    project.plan({"id": "a", **task}, **settings)
    project.start(expect=status)


def test_the_runs_own_hooks_work_in_the_project_root_whatever_the_workdir(project):
    project.write("app/file", "")
    hook = 'test -e plan.yaml && echo x >> "$OUT/hooks"'
    project.plan({"id": "a", "run": "test -e file"}, workdir="app", post_accept=hook, notify=hook)
    project.start()
    assert len(project.lines("hooks")) == 2


def test_a_stop_that_no_daemon_heard_does_not_stop_the_next_one(project):
    project.plan({"id": "a", "run": "test -e cured"}, corrections=0)
    project.start(expect=1)
    project.sql("INSERT INTO requests (action) VALUES ('stop')")
    project.write("cured", "")
    project.start()


def test_a_setup_that_a_killed_daemon_left_running_is_adopted(project):
    project.plan({"id": "a", "run": "true"}, setup=f'echo x >> "$OUT/setups"; {until_released()}')
    daemon = project.launch()
    project.wait_lines("setups")
    project.kill(daemon)
    daemon = project.launch()
    project.release()
    project.finish(daemon)
    assert project.lines("setups") == ["x"]


def test_closed_streams_are_no_fault(project):
    project.plan({"id": "a", "run": "true"})
    assert project.run("sh", "-ec", "conductor start plan.yaml >&- <&-; conductor status >&-").returncode == 0
