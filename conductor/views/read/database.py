"""Reading a run's database, with or without a daemon, and without ever holding one up."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from conductor.refusal import Refusal
from conductor.store.files import RunFiles
from conductor.store.upgrade import bring_up_to_date
from musician.protocol import connect

Row = dict[str, Any]


@contextmanager
def reading(files: RunFiles) -> Iterator[sqlite3.Connection]:
    """One moment of the run. Print only after leaving it: a reader that lingers keeps the database's log growing."""
    bring_up_to_date(files)
    with closing(connect(files.db, mode="ro")) as db:
        db.execute("BEGIN")
        yield db


def rows(db: sqlite3.Connection, query: str, *values: object) -> list[Row]:
    cursor = db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, map(_no_blob, row), strict=True)) for row in cursor]


def _no_blob(cell: Any) -> Any:
    """The sqlite3 shell's readfile() gives a blob, which a musician may put where text belongs."""
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell


def value(db: sqlite3.Connection, query: str, *values: object) -> Any:
    """The first column of the first row, or None."""
    found = db.execute(query, values).fetchall()
    return _no_blob(found[0][0]) if found else None


def fact(db: sqlite3.Connection, key: str) -> Any:
    """One of the table `run`. `store.run` reads them too, but costs a short command the import of pydantic."""
    return json.loads(value(db, "SELECT value FROM run WHERE key = ?", key) or "null")


def require_task(db: sqlite3.Connection, task_id: str) -> None:
    if not value(db, "SELECT 1 FROM orchestration_tasks WHERE task_id = ?", task_id):
        from difflib import get_close_matches

        ids = [found for (found,) in db.execute("SELECT task_id FROM definitions LIMIT 20000")]
        near = "".join(f"Did you mean {match!r}? " for match in get_close_matches(task_id, ids, 1))
        raise Refusal(f"There is no task {task_id!r} in this run. {near}`conductor status --all` lists the ids.")
