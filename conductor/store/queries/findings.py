"""The findings that still stand."""

import sqlite3

from conductor.policy.findings import Finding


def standing(db: sqlite3.Connection) -> list[tuple[int, str, Finding]]:
    """Each with its id and its task, oldest first."""
    rows = db.execute("SELECT id, task_id, kind, path, detail, words FROM findings WHERE state = 'stands' ORDER BY id")
    return [(number, task_id, Finding(*columns)) for number, task_id, *columns in rows]


def counts(db: sqlite3.Connection) -> dict[str, int]:
    """Of those that stand, by kind."""
    return dict(db.execute("SELECT kind, count(*) FROM findings WHERE state = 'stands' GROUP BY kind").fetchall())
