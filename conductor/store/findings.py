"""The `findings` table: what a reviewer of the run's branch should hear."""

import sqlite3

from conductor.policy.findings import Finding, FindingKind


def record(db: sqlite3.Connection, task_id: str, finding: Finding) -> None:
    """The same finding twice is one. One that was withdrawn stands again."""
    db.execute(
        """INSERT INTO findings (task_id, kind, path, detail, words, state)
           VALUES (:task_id, :kind, :path, :detail, :words, 'stands')
           ON CONFLICT DO UPDATE SET state = 'stands', words = coalesce(nullif(:words, ''), words)""",
        {**vars(finding), "task_id": task_id},
    )


def withdraw(db: sqlite3.Connection, kind: FindingKind, task_id: str | None) -> None:
    """With no task, those of every task."""
    db.execute(
        "UPDATE findings SET state = 'withdrawn' WHERE kind = ? AND task_id = coalesce(?, task_id)", (kind, task_id)
    )


def standing(db: sqlite3.Connection) -> list[tuple[int, str, Finding]]:
    """Each with its id and its task, oldest first."""
    rows = db.execute("SELECT id, task_id, kind, path, detail, words FROM findings WHERE state = 'stands' ORDER BY id")
    return [(number, task_id, Finding(*columns)) for number, task_id, *columns in rows]
