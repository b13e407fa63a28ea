"""The `shipments` table: what came of each request to ship."""

import json
import sqlite3

from conductor.policy.shipping.shipped import Shipped


def record(db: sqlite3.Connection, request_id: int | None, shipped: Shipped | None) -> None:
    db.execute(
        "INSERT INTO shipments (request_id, shipped) VALUES (?, ?)", (request_id, shipped and json.dumps(shipped))
    )


def outcome_of(db: sqlite3.Connection, request_id: int) -> Shipped | None:
    rows = db.execute("SELECT shipped FROM shipments WHERE request_id = ? AND shipped IS NOT NULL", (request_id,))
    return next((json.loads(shipped) for (shipped,) in rows.fetchall()), None)


def has_failed(db: sqlite3.Connection, request_id: int) -> bool:
    return bool(
        db.execute("SELECT 1 FROM shipments WHERE request_id = ? AND shipped IS NULL", (request_id,)).fetchall()
    )


def unfinished(db: sqlite3.Connection) -> tuple[str, ...]:
    """The tasks whose work a shipment lacks, or has only from an earlier landing."""
    query = """SELECT task_id FROM orchestration_tasks
                WHERE position IS NOT NULL AND state NOT IN ('complete', 'removed') ORDER BY position"""
    return tuple(task_id for (task_id,) in db.execute(query))
