"""The operator's side of requests and questions. store/operator.py has the daemon's."""

import json
import sqlite3
from typing import NamedTuple

from conductor.store.queries.reading import column, value

REFUSED = "refused: "  # how the public column `result` says so, for those who steer by SQL


class Reply(NamedTuple):
    words: str
    refused: bool
    added: str | None  # the task that the request added


class Unclosed(NamedTuple):
    """A question whose answer, if it has one, has not been acted on."""

    id: int
    task_id: str
    subject: str
    choices: list[str]


def submit(
    db: sqlite3.Connection,
    action: str,
    task_id: str | None = None,
    argument: str | None = None,
    options: str | None = None,
) -> int:
    insert = "INSERT INTO requests (action, task_id, argument, options) VALUES (?, ?, ?, ?)"
    return db.execute(insert, (action, task_id, argument, options)).lastrowid or 0


def reply_to(db: sqlite3.Connection, request_id: int) -> Reply | None:
    [(result, refused, added)] = db.execute("SELECT result, refused, added FROM requests WHERE id = ?", (request_id,))
    if result is None:
        return None
    return Reply(result.removeprefix(REFUSED) if refused else result, bool(refused), added)


def settle(db: sqlite3.Connection, request_id: int, words: str, *, refused: bool, added: str | None = None) -> None:
    """Does nothing to a request that has its result."""
    if refused:
        words = REFUSED + words
    elif words.startswith(REFUSED.strip()):  # a task's id may
        words = f"done: {words}"
    update = "UPDATE requests SET result = ?, refused = ?, added = ? WHERE id = ? AND result IS NULL"
    db.execute(update, (words, refused, added, request_id))


def unclosed_questions(db: sqlite3.Connection) -> list[Unclosed]:
    found = db.execute("SELECT id, task_id, subject, choices FROM interventions WHERE closed_at IS NULL ORDER BY id")
    return [Unclosed(number, task_id, subject, json.loads(choices)) for number, task_id, subject, choices in found]


def task_asked_about(db: sqlite3.Connection, question: str) -> str | None:
    """By the question with this number, open or not."""
    return next(iter(column(db, "SELECT task_id FROM interventions WHERE CAST(id AS TEXT) = ?", question)), None)


def answer(db: sqlite3.Connection, question_id: int, choice: str, note: str | None) -> bool:
    """False if the question was closed meanwhile."""
    update = "UPDATE interventions SET answer = ?, note = ? WHERE id = ? AND closed_at IS NULL"
    return bool(db.execute(update, (choice, note, question_id)).rowcount)


def is_agents_session(db: sqlite3.Connection, session_id: str) -> bool:
    return bool(value(db, "SELECT agent IS NOT NULL FROM sessions WHERE session_id = ?", session_id))


def live_agents(db: sqlite3.Connection) -> list[tuple[int, float, str]]:
    """The process of each: its pid, start and boot."""
    query = "SELECT pid, pid_started, boot FROM sessions WHERE ended_at IS NULL AND agent IS NOT NULL"
    return db.execute(query).fetchall()
