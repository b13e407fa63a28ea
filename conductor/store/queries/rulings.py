"""How the criteria were judged."""

import sqlite3

from conductor.policy.rulings import Ruling
from conductor.store.queries.reading import fact, value


def every(db: sqlite3.Connection) -> list[Ruling]:
    """Oldest first."""
    return [Ruling(*row) for row in db.execute("SELECT terms, tree, verdict, evidence, start FROM rulings ORDER BY id")]


def shared_tree(db: sqlite3.Connection) -> str:
    """Stands for the files of the shared workspace, which may have changed with any start and any move of a task."""
    newest_move = value(db, "SELECT max(move_id) FROM orchestration_tasks WHERE position IS NOT NULL")
    return f"shared-{(fact(db, 'memory') or {}).get('starts', 0)}-{newest_move}"
