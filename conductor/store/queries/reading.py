"""Reading a run's database, with or without a daemon, and without ever holding one up."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from conductor.store import schema
from conductor.store.files import RunFiles
from conductor.store.upgrade import bring_up_to_date
from musician.protocol import connect


@contextmanager
def reading(files: RunFiles) -> Iterator[sqlite3.Connection]:
    """One moment of the run. Print only after leaving it: a reader that lingers keeps the database's log growing."""
    bring_up_to_date(files)
    with closing(connect(files.db, mode="ro")) as db:
        db.execute("BEGIN")
        yield db


@contextmanager
def glancing(files: RunFiles) -> Iterator[sqlite3.Connection]:
    """As `reading`, for a list of many runs: one that is up to date is opened only once, which halves the time."""
    if files.db.exists():
        with closing(connect(files.db, mode="ro")) as db:
            db.execute("BEGIN")
            marks = [db.execute(f"PRAGMA {mark}").fetchone()[0] for mark in ("application_id", "user_version")]
            if marks == [schema.APPLICATION_ID, len(schema.MIGRATIONS)]:
                yield db
                return
    with reading(files) as db:
        yield db


def rows(db: sqlite3.Connection, query: str, *values: object) -> list[Any]:
    """Each row as a dict. The caller names its type."""
    cursor = db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, map(_no_blob, row), strict=True)) for row in cursor]


def column(db: sqlite3.Connection, query: str, *values: object) -> list[Any]:
    return [_no_blob(row[0]) for row in db.execute(query, values)]


def value(db: sqlite3.Connection, query: str, *values: object) -> Any:
    """The first column of the first row, or None."""
    return next(iter(column(db, query, *values)), None)


def fact(db: sqlite3.Connection, key: str) -> Any:
    """A value of the table `run`, or None."""
    return json.loads(value(db, "SELECT value FROM run WHERE key = ?", key) or "null")


def _no_blob(cell: Any) -> Any:
    """The sqlite3 shell's readfile() gives a blob, which a musician may put where text belongs."""
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell
