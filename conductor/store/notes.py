"""The `notes` table: facts for later prompts, from musicians and from the operator."""

import sqlite3

from conductor.agents.prompts.brief import Note
from conductor.words import storable

_MOST = 100  # more than any prompt has room for


def keep(db: sqlite3.Connection, task_id: str, text: str) -> None:
    """One that is said again becomes the newest."""
    db.execute("INSERT OR REPLACE INTO notes (task_id, text) VALUES (?, ?)", (task_id, storable(text)))


def newest(db: sqlite3.Connection, *, of_operator: bool) -> tuple[Note, ...]:
    """The newest first."""
    rows = db.execute(
        """SELECT notes.task_id, text, state = 'complete' FROM notes CROSS JOIN orchestration_tasks USING (task_id)
            WHERE (notes.task_id = 'task-00') = ? ORDER BY id DESC LIMIT ?""",
        (of_operator, _MOST),
    )
    return tuple(Note(task_id, text, bool(landed)) for task_id, text, landed in rows)
