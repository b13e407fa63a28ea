"""The task pool, `post_accept`, `strict`, and notifications."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.harness import agent, until_released, wait_for
from tests.records import records

NOTIFY = 'cat >> "$OUT/notices"'


def notices(project):
    return [json.loads(line) for line in project.lines("notices")]


def test_a_pool_feeds_a_run_until_its_command_fails(repo):
    pool = """echo x >> "$OUT/asked"
        case $(wc -l < "$OUT/asked") in
          1) echo '{"id": "a", "run": "touch a"}'; echo '{"id": "b", "run": "touch b", "needs": ["a"]}';;
          2) ;;
          3) echo Write a poem.;;
          *) test $(cat "$OUT/accepted" | wc -l) != 3 || { echo the queue is gone >&2; exit 1; };;
        esac"""
    accept = 'echo "$CONDUCTOR_TASK_ID $CONDUCTOR_COMMIT" >> "$OUT/accepted"'
    settings = {"agents": {"w": agent("cat > poem")}, "agent": "w", "task_pool": pool, "post_accept": accept}
    repo.plan(**settings, notify=NOTIFY)

    assert "the queue is gone" in repo.start(expect=3).stderr
    assert "Write a poem." in repo.landed("poem")
    commits = repo.git("rev-list", "--reverse", "main..conductor/plan").split()
    assert repo.lines("accepted") == [" ".join(pair) for pair in zip(repo.landings(), commits, strict=True)]
    assert [(notice["event"], notice["exit_code"]) for notice in notices(repo)] == [("halted", 3)]


def test_a_run_with_an_empty_pool_lasts_until_it_is_stopped_and_asks_ever_less_often(project):
    project.plan(task_pool='date +%s.%N >> "$OUT/asked"', backoff="200ms")
    daemon = project.launch()
    times = list(map(float, project.wait_lines("asked", 5)))
    project.conductor("stop")
    project.finish(daemon, 130)
    assert times[4] - times[3] >= 0.8


def test_a_pools_run_is_backed_up_as_it_goes_and_keeps_only_the_logs_that_are_new_or_needed(project):
    pool = f'test -e asked || exec touch asked; touch "$OUT/idle"; {until_released()}'
    tasks = [
        {"id": "stuck", "run": "false", "priority": -1},
        {"id": "old", "run": until_released("idle")},
        {"id": "new", "run": "true", "needs": "old"},
    ]
    project.plan(*tasks, task_pool=pool, strict=False, corrections=0)
    daemon = project.launch()
    project.wait_state("new", "complete")
    project.wait_state("stuck", "skipped")
    folder = records(project) / "sessions"
    folders = {task["id"]: folder / project.sessions(task["id"])[0] for task in tasks}
    first_ask, open_ask = project.sessions("task-00", "hook")

    # As if so many sessions had followed that `new` is the oldest of the last 2,000.
    project.sql(
        """INSERT INTO sessions (number, session_id, task_id, role, ended_at)
           VALUES (?, 'later', 'task-00', 'hook', datetime('now'))""",
        project.sessions("new", column="number")[0] + 1999,
    )
    wait_for(lambda: not folders["old"].exists() and not (folder / first_ask).exists())

    assert folders["new"].exists() and folders["stuck"].exists() and (folder / open_ask).exists()
    assert project.sessions("task-00", "hook") == [open_ask] and project.sessions("old", column="log_path") == [None]
    assert "has been deleted" in project.conductor("logs", "old").stdout
    assert list((records(project) / "backups").glob("*.db"))
    project.conductor("stop")
    project.finish(daemon, 130)


def test_with_strict_the_third_crash_halts_the_run_and_the_log_tells_the_kinds_apart(project):
    project.plan({"id": "a", "run": "test -e cured || kill -9 $$"}, strict=True)
    assert "hard failure" in project.start(expect=3).stderr
    assert project.failures("a", "response") == ["relaunch", "relaunch", "halt"]
    errors = map(json.loads, project.conductor("errors", "--json").stdout.splitlines())
    assert [error["severity"] for error in errors] == ["low", "low", "critical"]
    project.write("cured", "")
    project.start()


def test_with_strict_a_task_that_would_reach_the_operator_halts_unless_it_is_optional(project):
    tasks = [{"id": "a", "run": "false", "optional": True}, {"id": "b", "run": "false", "needs": "a"}]
    project.plan(*tasks, strict=True, corrections=0)
    assert "hard failure in b" in project.start(expect=3).stderr
    assert not project.column("SELECT id FROM interventions")


def test_a_failing_post_accept_halts_and_runs_again_without_its_task(project):
    project.plan({"id": "a", "run": "true"}, post_accept='echo x >> "$OUT/hook"; test -e cured')
    project.start(expect=3)
    project.write("cured", "")
    project.start()
    project.start()
    assert (len(project.lines("hook")), len(project.sessions("a"))) == (2, 1)


def test_a_question_and_the_runs_end_are_notified_once_each(project):
    project.plan({"id": "a", "run": "false"}, corrections=0, notify=["exit 1", NOTIFY])
    project.start(expect=1)
    question, end = sorted(notices(project), key=lambda notice: notice["event"])
    assert (question["event"], question["task_id"], question["question_id"]) == ("question", "a", 1)
    assert (end["event"], end["exit_code"], end["run"]) == ("run_ended", 1, "plan")


def test_a_slow_notifier_holds_nothing_up(project):
    notify = f'echo x >> "$OUT/called"; {until_released()}'
    project.plan({"id": "a", "run": "false"}, corrections=0, notify=notify, operator_wait="5m")
    daemon = project.launch()
    project.wait_lines("called")
    project.conductor("answer", "a", "use_alternative", "--note", "true")
    project.wait_state("a", "complete")
    project.release()
    project.finish(daemon)


@pytest.fixture
def inbox():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.append((self.path, self.rfile.read(int(self.headers["Content-Length"])).decode()))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_an_apprise_notification_arrives_and_its_address_is_kept_nowhere(project, inbox):
    project.plan({"id": "a", "run": "false"}, corrections=0, operator_wait="5m")
    daemon = project.launch("--set", f"notify=json://127.0.0.1:{inbox.server_port}/s3cret", "--debug")
    path, body = wait_for(lambda: inbox.received)[0]
    assert path == "/s3cret" and "conductor answer" in body
    project.conductor("answer", "a", "abort")
    assert "s3cret" not in project.finish(daemon, 3)
    assert not [
        path
        for path in (*project.db.parent.iterdir(), *records(project).rglob("*"))
        if path.is_file() and b"s3cret" in path.read_bytes()
    ]
