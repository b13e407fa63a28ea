"""The run's history: events, messages, failures, and the conversation with the Repetiteur."""

import sqlite3
from typing import NamedTuple

from conductor.policy.facts import Failure, Response
from conductor.store.schema import timestamp
from conductor.words import storable
from musician.states import CONDUCTOR, State

_FAILURE = "name, type, message, evidence, session_id, reported, response, delay, rule, matched, fix, cause, move_id"
_REPORTS = {
    State.ERROR: ("error", "context_warning"),
    State.NEEDS_REVIEW: ("review_request", "review_request"),
    State.EXITED: ("handoff", "handoff"),
    State.VERIFYING: ("completion", "completion"),
}


class Entry(NamedTuple):
    id: int
    timestamp: str
    task_id: str
    event: str
    detail: str


def events_after(db: sqlite3.Connection, cursor: int) -> list[Entry]:
    rows = db.execute("SELECT id, timestamp, task_id, event, detail FROM events WHERE id > ? ORDER BY id", (cursor,))
    return [Entry(*row) for row in rows]


def newest_event(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT max(id) FROM events").fetchone()[0])


def note(db: sqlite3.Connection, task_id: str, event: str, detail: str, question_id: int | None = None) -> None:
    insert = "INSERT INTO events (task_id, event, detail, question_id) VALUES (?, ?, ?, ?)"
    db.execute(insert, (task_id, event, storable(detail), question_id))


def say(
    db: sqlite3.Connection, task_id: str, sender: str, message_type: str, text: str, kind: str | None = None
) -> None:
    said = db.execute(
        "INSERT INTO orchestration_messages (task_id, from_session, message, message_type) VALUES (?, ?, ?, ?)",
        (task_id, sender, storable(text), message_type),
    )
    if kind:
        db.execute("INSERT INTO message_kinds VALUES (?, ?)", (said.lastrowid, kind))


def report_on(db: sqlite3.Connection, task_id: str, state: State) -> str | None:
    """What a musician has said, since Conductor last spoke to it, of the state that it set."""
    if state not in _REPORTS:
        return None
    rows = db.execute(
        """SELECT from_session IS ?, CAST(coalesce(message, '') AS TEXT) FROM orchestration_messages
            WHERE task_id = ? AND (from_session IS ? OR message_type IN (?, ?)) ORDER BY id DESC LIMIT 1""",
        (CONDUCTOR, task_id, CONDUCTOR, *_REPORTS[state]),
    ).fetchall()
    return next((text for ours, text in rows if not ours), None)


def record(db: sqlite3.Connection, task_id: str, failure: Failure, now: float, of_run: bool = False) -> None:
    """A failure of the whole run is stored as forgiven, so that it never counts against a task."""
    values = [getattr(failure, column) for column in _FAILURE.split(", ")[:-1]]
    values = [timestamp(now), of_run, of_run, *(storable(each) if isinstance(each, str) else each for each in values)]
    db.execute(
        f"""INSERT INTO failures (task_id, timestamp, of_run, forgiven, {_FAILURE})
            SELECT task_id, {", ".join("?" * len(values))}, move_id FROM orchestration_tasks WHERE task_id = ?""",
        (*values, task_id),
    )


def record_fix(db: sqlite3.Connection, task_id: str, fix: str, response: Response | None) -> None:
    db.execute(
        """UPDATE failures SET fix = ?, response = coalesce(?, response)
            WHERE id = (SELECT max(id) FROM failures WHERE task_id = ? AND forgiven = 0)""",
        (storable(fix), response, task_id),
    )


def failures(db: sqlite3.Connection, task_id: str) -> tuple[Failure, ...]:
    """Those that still count."""
    rows = db.execute(f"SELECT {_FAILURE} FROM failures WHERE task_id = ? AND forgiven = 0 ORDER BY id", (task_id,))
    return tuple(Failure(**{**dict(row), "response": Response(row["response"])}) for row in rows)


def has_failure(db: sqlite3.Connection, task_id: str, move_id: int) -> bool:
    return bool(db.execute("SELECT 1 FROM failures WHERE task_id = ? AND move_id = ?", (task_id, move_id)).fetchall())


def corrections_between(db: sqlite3.Connection, since: float, until: float) -> int:
    query = "SELECT count(*) FROM failures WHERE response = 'correct' AND timestamp > ? AND timestamp <= ?"
    return int(db.execute(query, (timestamp(since), timestamp(until))).fetchone()[0])


def converse(db: sqlite3.Connection, task_id: str, exchange: str, sender: str, message: str) -> None:
    db.execute(
        "INSERT OR IGNORE INTO repetiteur_conversation (task_id, sender, message, exchange) VALUES (?, ?, ?, ?)",
        (task_id, sender, storable(message), f"{exchange} {sender}"),
    )
