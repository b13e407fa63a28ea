"""One failing call to SQLite or a notifier neither ends the run nor loses a question."""

import html
import json
import sqlite3

import pytest
import requests

from conductor import log
from conductor.daemon import apprise_sender
from conductor.refusal import Refusal
from conductor.store import backup, database, schema
from conductor.store.database import Database
from tests.harness import until_released


def disk_error():
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorcode = sqlite3.SQLITE_IOERR
    return error


@pytest.fixture
def path(tmp_path):
    schema.create(tmp_path / "db")
    return tmp_path / "db"


@pytest.fixture
def fail_once(monkeypatch):
    """Names the start of a statement, which then fails the next time that it runs."""
    failing, connect = [], sqlite3.connect

    class Connection(sqlite3.Connection):
        def execute(self, sql, *values):
            if failing and sql.startswith(failing[0]):
                failing.pop()
                raise disk_error()
            return super().execute(sql, *values)

    monkeypatch.setattr(sqlite3, "connect", lambda *given, **options: connect(*given, **options, factory=Connection))
    yield failing.append
    assert not failing


@pytest.mark.parametrize("statement", ["BEGIN", "PRAGMA wal_checkpoint", "SELECT count(*) FROM run"])
async def test_a_write_is_made_once_and_read_back(path, fail_once, monkeypatch, statement):
    monkeypatch.setattr(database, "WAL_LIMIT", 0)
    async with Database(path) as db:
        fail_once(statement)
        await db.transact(lambda db: db.execute("INSERT INTO run VALUES (hex(randomblob(8)), '1')").rowcount)
        assert await db.read(lambda db: db.execute("SELECT count(*) FROM run").fetchone()[0]) == 1


# The command, with a database whose statement fails so many times, and only while $OUT/fail is there.
FAILING = """
import os, sqlite3, sys
from conductor.__main__ import run
statement, left, connect = sys.argv.pop(1), [int(sys.argv.pop(1))], sqlite3.connect
class Connection(sqlite3.Connection):
    def execute(self, sql, *values):
        if statement in sql and left[0] and os.path.exists(os.environ["OUT"] + "/fail"):
            left[0] -= 1
            raise sqlite3.OperationalError("disk I/O error")
        return super().execute(sql, *values)
sqlite3.connect = lambda *given, **options: connect(*given, **options, factory=Connection)
run()
"""


@pytest.mark.parametrize(("failures", "status"), [(1, 0), (99, 3)])
def test_a_failure_inside_a_turn_halts_the_run_only_if_it_lasts(repo, failures, status):
    slow = {"id": "slow", "run": f'echo up >> "$OUT/launches"; {until_released()}; touch slow'}
    quick = {"id": "quick", "run": 'until [ -s "$OUT/launches" ]; do sleep 0.02; done; touch quick "$OUT/fail"'}
    repo.plan(slow, quick, workspace="worktree", jobs=2)
    daemon = repo.spawn("python", "-c", FAILING, "INSERT INTO landings", str(failures), "start", "plan.yaml")
    if status:
        assert "disk I/O error" in repo.finish(daemon, status)
        return
    repo.wait_lines("launches")
    repo.wait_state("quick", "complete")
    repo.release()
    assert "the run goes on" in repo.finish(daemon)
    assert (repo.landings(), repo.lines("launches"), repo.failures("quick")) == (["quick", "slow"], ["up"], [])


def test_a_failed_read_is_not_taken_for_damage(path, fail_once):
    fail_once("PRAGMA quick_check")
    with pytest.raises(Refusal, match="Nothing was changed"):
        backup.damage(path)
    assert backup.damage(path) is None


def test_a_question_arrives_though_its_notifier_failed_at_first(project):
    notify = 'test -e "$OUT/failed" || { touch "$OUT/failed"; exit 1; }; cat >> "$OUT/notices"'
    project.plan({"id": "a", "run": "false"}, corrections=0, notify=notify, operator_wait="5m")
    daemon = project.launch()
    project.wait_lines("notices")
    project.conductor("answer", "a", "skip")
    project.finish(daemon)
    assert [json.loads(line)["event"] for line in project.lines("notices")] == ["question", "run_ended"]


@pytest.fixture
def posted(monkeypatch):
    """Stands in for the network: the body of each request that Apprise makes."""
    bodies = []

    def send(_, request, **__):
        bodies.append(json.loads(request.body))
        response = requests.Response()
        response.status_code, response._content = 200, b"{}"
        return response

    monkeypatch.setattr(requests.Session, "send", send)
    return bodies


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # those of Apprise's own plugins
def test_telegram_gets_a_traceback_as_text(posted):
    message = 'File "a.py", line 1, in <module>'
    assert apprise_sender.send("tgram://123456789:abcdefg/42", {"run": "p", "event": "question", "message": message})
    (body,) = posted
    assert body["parse_mode"] == "HTML" and "<module>" not in body["text"]
    assert message in html.unescape(body["text"]).replace("\xa0", " ")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # those of Apprise's own plugins
def test_discord_gets_all_of_a_long_question_within_its_limit(posted):
    words = [f"word{number:05}" for number in range(300)]
    notice = {"run": "p", "event": "question", "message": " ".join(words)}
    assert apprise_sender.send(f"discord://{'1' * 24}/{'t' * 64}", notice)
    parts = [body["content"] for body in posted]
    assert max(map(len, parts)) <= 2000
    assert [word for word in " ".join(parts).split() if word.startswith("word")] == words


async def test_the_log_turns_over_and_one_that_cannot_be_written_is_silent(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(log, "LIMIT", 150)
    with log.logging_to(tmp_path / "log", debug=False):
        for number in range(3):
            log.log.info("counted", number=number)
            log.log.debug("left out")
    assert [json.loads((tmp_path / name).read_text())["number"] for name in ("log.1", "log")] == [1, 2]
    for nowhere in (tmp_path / "missing/log", "/dev/full"):
        with log.logging_to(nowhere, debug=False):
            log.log.error("lost")
    assert capsys.readouterr().err == ""
