"""Tries what a run's database needs of a folder, for `conductor doctor`."""

import sqlite3
from contextlib import closing


def write_a_database(folder: str) -> None:
    with closing(sqlite3.connect(f"{folder}/trial.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE trial (x)")
