"""A new database and an upgraded one are alike."""

import re
import sqlite3
from contextlib import closing

from conductor.store import schema

TOKEN = re.compile(r"--.*|'[^']*'|\w+|\S")


def contents(*files):
    """Each table, index, trigger and view without its comments and spacing, and the rows that it starts with."""
    with closing(sqlite3.connect(":memory:")) as db:
        for file in files:
            db.executescript(file.read_text())
        return {
            name: (
                [token for token in TOKEN.findall(sql) if not token.startswith("--")],
                db.execute(f"SELECT * FROM {name}").fetchall() if kind == "table" else None,
            )
            for kind, name, sql in db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        }


def test_the_migrations_add_up_to_the_schema():
    assert "orchestration_tasks" in contents(schema.SCHEMA)
    assert contents(*schema.MIGRATIONS) == contents(schema.SCHEMA)


def test_the_migrations_are_numbered_without_a_gap_or_a_twin():
    assert [int(file.name[:3]) for file in schema.MIGRATIONS] == list(range(1, len(schema.MIGRATIONS) + 1))
