"""Takes secrets out of what musicians have written into the database themselves."""

import sqlite3
from collections.abc import Callable

_NEWEST = 20  # messages of a task; it wrote no more since its last event, unless by hand


def mask_task(db: sqlite3.Connection, task_id: str, masked: Callable[[str], str]) -> None:
    for table, column in (("orchestration_messages", "message"), ("orchestration_tasks", "last_error")):
        rows = db.execute(
            f"""SELECT rowid, CAST({column} AS TEXT) FROM {table} WHERE task_id = ? AND {column} IS NOT NULL
                 ORDER BY rowid DESC LIMIT {_NEWEST}""",
            (task_id,),
        ).fetchall()
        changes = [(safe, number) for number, text in rows if (safe := masked(text)) != text]
        db.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", changes)


def replace_detail(db: sqlite3.Connection, event_id: int, detail: str) -> None:
    db.execute("UPDATE events SET detail = ? WHERE id = ?", (detail, event_id))
