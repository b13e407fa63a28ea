"""What is stored about the whole run: where it came from, what it remembers, and its holds."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from conductor.policy.facts import Hold, Memory
from conductor.store.schema import seconds_of, timestamp
from musician.states import CONDUCTOR


def get(db: sqlite3.Connection, key: str, default: Any = None) -> Any:
    rows = db.execute("SELECT value FROM run WHERE key = ?", (key,)).fetchall()
    return json.loads(rows[0][0]) if rows else default


def put(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO run VALUES (?, ?)", (key, json.dumps(value)))


def memory(db: sqlite3.Connection) -> Memory:
    return Memory(**get(db, "memory", {}))


def remember(db: sqlite3.Connection, changes: Mapping[str, object]) -> None:
    put(db, "memory", {**get(db, "memory", {}), **changes})


def holds(db: sqlite3.Connection) -> tuple[Hold, ...]:
    return tuple(
        Hold(scope, reason, detail, seconds_of(since), until and seconds_of(until), strikes)
        for scope, reason, detail, since, until, strikes in db.execute("SELECT * FROM holds")
    )


def add_hold(db: sqlite3.Connection, hold: Hold) -> None:
    db.execute(
        "INSERT OR REPLACE INTO holds VALUES (?, ?, ?, ?, ?, ?)",
        (
            hold.scope,
            hold.reason,
            hold.detail,
            timestamp(hold.since),
            hold.until and timestamp(hold.until),
            hold.strikes,
        ),
    )


def lift_hold(db: sqlite3.Connection, hold: Hold) -> None:
    db.execute("DELETE FROM holds WHERE scope = ? AND reason = ?", (hold.scope, hold.reason))


def was_left_running(db: sqlite3.Connection) -> bool:
    """Whether the last daemon died without a word."""
    state = db.execute("SELECT state FROM orchestration_tasks WHERE task_id = ?", (CONDUCTOR,)).fetchone()[0]
    return bool(state == "working")


def note_daemon_started(db: sqlite3.Connection, pid: int) -> None:
    db.execute(
        """UPDATE orchestration_tasks
              SET state = 'working', pid = ?, started_at = datetime('now'), completed_at = NULL,
                  last_heartbeat = datetime('now'), stamp = stamp + 1
            WHERE task_id = ?""",
        (pid, CONDUCTOR),
    )


def heartbeat(db: sqlite3.Connection) -> None:
    db.execute("UPDATE orchestration_tasks SET last_heartbeat = datetime('now') WHERE task_id = ?", (CONDUCTOR,))


def note_daemon_ended(db: sqlite3.Connection) -> None:
    db.execute(
        "UPDATE orchestration_tasks SET state = 'exited', completed_at = datetime('now'), stamp = stamp + 1"
        " WHERE task_id = ?",
        (CONDUCTOR,),
    )
