"""Questions to the operator, and requests from the operator."""

import json
import math
import sqlite3

from conductor.policy.actions import Ask
from conductor.policy.events import Request
from conductor.policy.facts import Question
from conductor.store.queries import steering
from conductor.store.schema import timestamp
from conductor.words import storable


def ask(db: sqlite3.Connection, task_id: str, question: Ask, deadline: float) -> int | None:
    until = None if math.isinf(deadline) else timestamp(deadline)
    return db.execute(
        """INSERT INTO interventions (task_id, subject, question, problem, choices, deadline)
           VALUES (?, ?, ?, ?, ?, ?)""",
        (
            task_id,
            question.subject,
            storable(question.text),
            storable(question.problem),
            json.dumps(question.choices),
            until,
        ),
    ).lastrowid


def close(db: sqlite3.Connection, question_id: int) -> None:
    db.execute("UPDATE interventions SET closed_at = datetime('now') WHERE id = ?", (question_id,))


def questions(db: sqlite3.Connection, task_id: str) -> list[Question]:
    """Those that are open, or whose answer has yet to be acted on."""
    rows = db.execute(
        """SELECT id, subject, answer, CAST(coalesce(note, '') AS TEXT) FROM interventions
            WHERE task_id = ? AND closed_at IS NULL ORDER BY id""",
        (task_id,),
    )
    return [Question(*row) for row in rows]


def requests(db: sqlite3.Connection) -> list[tuple[str | None, Request]]:
    """Those that have no result yet, each with its task."""
    rows = db.execute(
        """SELECT task_id, lower(action), CAST(coalesce(argument, '') AS TEXT), id, CAST(coalesce(options, '') AS TEXT)
             FROM requests WHERE result IS NULL ORDER BY id"""
    )
    return [(task_id, Request(*asked)) for task_id, *asked in rows]


def reply(db: sqlite3.Connection, request_id: int, result: str, refused: bool, added: str | None) -> None:
    steering.settle(db, request_id, storable(result), refused=refused, added=added)
