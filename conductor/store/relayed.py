"""What home writes to the run's database on behalf of a session on a cluster's node."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from conductor.store import run
from conductor.value import Value
from musician.processes import Identity
from musician.protocol import Part, transaction
from musician.spec import Spec
from musician.states import CONDUCTOR

_ON_A_NODE = "ray:"  # with the node's id, in the place of a boot id


class Row(Value):
    """The task as home has it, with every report up to `relayed` taken in."""

    relayed: int
    state: str
    owner: str | None
    retry_count: int
    message_id: int | None  # Conductor's newest
    message: str | None


class Report(Value):
    """One write of a musician: a message, or a state."""

    number: int
    state: str | None
    last_error: str | None
    retry_count: int | None
    message_type: str | None
    message: str | None


class Seat(NamedTuple):
    node_id: str = ""  # empty for none, or for home
    is_taken: bool = False  # the musician still runs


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


def take(
    db: sqlite3.Connection,
    task_id: str,
    session_id: str,
    pid: int,
    beats: int,
    reports: Sequence[Report],
) -> None:
    """Writes a node's reports.

    The cursor moves in the same transaction, so each counts once. A task that has another owner is left alone.
    """
    part = Part(db, task_id, session_id)
    with transaction(db):
        beat = db.execute(
            """UPDATE sessions SET pid = :pid, beats = :beats
                WHERE session_id = :id AND ended_at IS NULL AND (pid <> :pid OR beats <> :beats)""",
            {"pid": pid, "beats": beats, "id": session_id},
        )
        if beat.rowcount:
            part.heartbeat()
        relayed = run.get(db, _cursor(session_id), 0)
        for report in (report for report in reports if report.number > relayed):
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
