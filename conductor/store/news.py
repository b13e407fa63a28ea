"""Whether another process has written an event."""

import sqlite3


def has_events_after(db: sqlite3.Connection, cursor: int, *, but_claims: bool) -> bool:
    query = "SELECT 1 FROM events WHERE id > ? AND NOT (? AND event = 'working') LIMIT 1"
    return bool(db.execute(query, (cursor, but_claims)).fetchall())


def never_wait(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA busy_timeout = 0")
