"""What is written to the run's database on behalf of a session on a node."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from conductor.cluster.letters import News, Row
from conductor.store import run
from musician.processes import Identity
from musician.protocol import Part, connect, is_busy, transaction
from musician.spec import Spec
from musician.states import CONDUCTOR

P = ParamSpec("P")
T = TypeVar("T")
_ON_A_NODE = "ray:"  # with the node's id, in the place of a boot id


class Seat(NamedTuple):
    node_id: str = ""  # empty for none, or for home
    is_taken: bool = False  # the musician still runs


class HomeRows:
    """One connection, on a thread of its own."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "cluster-database")
        self._db: sqlite3.Connection | None = None

    async def do(self, work: Callable[Concatenate[sqlite3.Connection, P], T], *args: P.args, **keys: P.kwargs) -> T:
        """A database that someone else keeps locked is waited for, as the daemon does."""

        def attempt() -> T:
            self._db = self._db or connect(self._path, patience=1)
            return work(self._db, *args, **keys)

        while True:
            try:
                return await asyncio.wrap_future(self._thread.submit(attempt))
            except sqlite3.Error as error:
                if not is_busy(error):
                    raise

    def release(self) -> None:
        """Recovery may replace the file once no session is left."""
        self._thread.submit(self._disconnect).result()

    def close(self) -> None:
        self.release()
        self._thread.shutdown()

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None


def note_waiting(db: sqlite3.Connection, session_id: str, reason: str | None) -> None:
    db.execute("UPDATE sessions SET waiting = ? WHERE session_id = ?", (reason, session_id))


def last_seat(db: sqlite3.Connection, task_id: str) -> Seat:
    """Where the task's last musician ran, unless it went silent there."""
    rows = db.execute(
        """SELECT boot, ended_at, outcome FROM sessions WHERE task_id = ? AND role = 'musician' AND pid IS NOT NULL
            ORDER BY number DESC LIMIT 1""",
        (task_id,),
    ).fetchall()
    for boot, ended_at, outcome in rows:
        if outcome != "stale":
            return Seat(boot.removeprefix(_ON_A_NODE) if boot.startswith(_ON_A_NODE) else "", not ended_at)
    return Seat()


def identity_on(node_id: str, pid: int) -> Identity:
    return Identity(pid, 0, _ON_A_NODE + node_id)


def enter(db: sqlite3.Connection, spec: Spec, identity: Identity, node: str) -> bool:
    """Take the session's row and claim its task, both or neither. Without them the command must not run."""
    db.execute("PRAGMA synchronous = FULL")
    try:
        with transaction(db):
            vacant = "session_id = ? AND pid IS NULL AND ended_at IS NULL AND ending IS NULL"
            if not db.execute(f"SELECT 1 FROM sessions WHERE {vacant}", (spec.session_id,)).fetchall():
                return False
            # The task's own `pid` stays empty: it would be looked for on this machine.
            if spec.reports and not Part(db, spec.task_id, spec.session_id).claim():
                return False
            db.execute(
                "UPDATE sessions SET pid = ?, pid_started = ?, boot = ?, host = ?, waiting = NULL WHERE session_id = ?",
                (*identity, node, spec.session_id),
            )
            return True
    finally:
        db.execute("PRAGMA synchronous = NORMAL")


def row_of(db: sqlite3.Connection, task_id: str, session_id: str) -> Row:
    rows = db.execute(
        """SELECT state, session_id, retry_count, message.id, message.message
             FROM orchestration_tasks AS task LEFT JOIN orchestration_messages AS message ON message.id = (
                  SELECT max(id) FROM orchestration_messages WHERE task_id = task.task_id AND from_session = ?)
            WHERE task.task_id = ?""",
        (CONDUCTOR, task_id),
    ).fetchall()
    return Row(run.get(db, _cursor(session_id), 0), *rows[0])


def take(db: sqlite3.Connection, task_id: str, session_id: str, news: News) -> None:
    """Each report counts once, since the cursor moves with it, and only while the task is the session's."""
    part = Part(db, task_id, session_id)
    with transaction(db):
        beat = db.execute(
            """UPDATE sessions SET pid = :pid, beats = :beats
                WHERE session_id = :id AND ended_at IS NULL AND (pid <> :pid OR beats <> :beats)""",
            {"pid": news.pid, "beats": news.beats, "id": session_id},
        )
        if beat.rowcount:
            part.heartbeat()
        relayed = run.get(db, _cursor(session_id), 0)
        for report in (report for report in news.reports if report.number > relayed):
            if report.state:
                db.execute(
                    """UPDATE orchestration_tasks
                          SET state = :state, retry_count = :retry_count,
                              last_error = coalesce(:last_error, last_error),
                              completed_at = CASE WHEN :state = 'complete' THEN datetime('now') ELSE completed_at END
                        WHERE task_id = :task AND session_id = :me""",
                    {**vars(report), "task": task_id, "me": session_id},
                )
            elif part.state():
                db.execute(
                    "INSERT INTO orchestration_messages (task_id, from_session, message, message_type)"
                    " VALUES (?, ?, ?, ?)",
                    (task_id, session_id, report.message, report.message_type),
                )
            run.put(db, _cursor(session_id), report.number)


def forget(db: sqlite3.Connection, session_id: str) -> None:
    db.execute("DELETE FROM run WHERE key = ?", (_cursor(session_id),))


def _cursor(session_id: str) -> str:
    return f"relayed {session_id}"
