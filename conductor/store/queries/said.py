"""What musicians have said of their work."""

import sqlite3
from typing import TypedDict

from conductor.store.queries.reading import column, rows
from conductor.words import clip, plain
from musician.protocol import NO_CHANGE

_LONGEST = 8000  # characters of all of a task's summaries together


class NoteRow(TypedDict):
    task_id: str  # task-00 for the operator
    text: str


def summary(db: sqlite3.Connection, task_id: str) -> str:
    """What the task's musicians said as they finished, since it last landed or was sent back for changing nothing."""
    said = column(
        db,
        """SELECT message FROM orchestration_messages
            WHERE task_id = ?1 AND message_type = 'completion' AND message <> ''
              AND NOT EXISTS (SELECT 1 FROM message_kinds WHERE message_id = id AND kind = 'log')
              AND timestamp >= (
                  SELECT coalesce(max(timestamp), '') FROM events
                   WHERE task_id = ?1 AND (previous = 'complete' OR id IN (
                         SELECT move_id FROM failures WHERE task_id = ?1 AND name = 'NoChange')))
            GROUP BY message ORDER BY min(id)""",
        task_id,
    )
    # After a correction, the last summary tells only of that, so each adds to the first.
    parts = (plain(text).removeprefix(NO_CHANGE).strip() for text in said)
    return clip("\n\n".join(filter(None, parts)), _LONGEST)


def notes(db: sqlite3.Connection) -> list[NoteRow]:
    """The newest first."""
    return rows(db, "SELECT task_id, text FROM notes ORDER BY id DESC")
