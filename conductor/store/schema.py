"""Opening a run's database, and bringing it up to this version."""

import os
import sqlite3
import time
from datetime import UTC, datetime
from pathlib import Path

from conductor.refusal import Refusal
from musician.protocol import connect

APPLICATION_ID = 0x434F4E44  # "COND"
_PACKAGED = Path(__file__).parent / "migrations"
_FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "migrations"
MIGRATIONS = sorted(file for file in _FOLDER.iterdir() if file.name[0].isdigit() and file.suffix == ".sql")
SCHEMA = _FOLDER / "schema.sql"  # what the migrations add up to


class Damaged(Refusal):
    pass


def create(path: Path) -> None:
    """Built aside and then renamed, so that no client ever meets a database without its tables."""
    draft = path.with_name(path.name + "-new")
    for leftover in companions(draft):
        leftover.unlink(missing_ok=True)
    os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
    db = connect(draft)
    try:
        db.execute("PRAGMA journal_mode = MEMORY")
        _apply(db, [SCHEMA])
        if db.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
            raise Refusal(f"The file system of {path} cannot hold a WAL database. Put it on a local disk with --db.")
    finally:
        db.close()
    draft.rename(path)


def open_database(path: Path, *, patience: float = 30, migrate: bool = False) -> sqlite3.Connection:
    """Only the holder of the run's lock may migrate."""
    version = version_of(path)
    db = connect(path, patience=patience)
    db.row_factory = sqlite3.Row
    try:
        if version < len(MIGRATIONS):
            if not migrate:
                raise Refusal(f"{path} is from an older version of Conductor. `conductor start` brings it up to date.")
            _apply(db, MIGRATIONS[version:])
    except BaseException:
        db.close()
        raise
    return db


def version_of(path: Path) -> int:
    """Reads without writing, so that a database which is refused stays exactly as it was."""
    try:
        db = connect(path, mode="ro")
        try:
            owner, version = db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            tables = db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
        finally:
            db.close()
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.OperationalError):
            raise Refusal(f"Cannot open {path}: {error}. Check its permissions, and that its disk has room.") from error
        raise Damaged(f"{path} is damaged ({error}). `conductor start` keeps it aside and recovers the run.") from error
    if not tables:
        raise Damaged(f"{path} is empty. `conductor start` recovers the run.")
    if owner != APPLICATION_ID:
        raise Refusal(f"{path} is some other program's database. Give --db another path.")
    if version > len(MIGRATIONS):
        raise Refusal(
            f"{path} is from a newer version of Conductor (format {version}; this one knows {len(MIGRATIONS)}). "
            "Upgrade Conductor to go on with it."
        )
    return int(version)


def _apply(db: sqlite3.Connection, files: list[Path]) -> None:
    """Runs the files in one transaction, and marks the database as this version's."""
    scripts = "\n".join(file.read_text(encoding="utf-8") for file in files)
    marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(MIGRATIONS)};"
    db.executescript(f"BEGIN IMMEDIATE;\n{scripts}\n{marks}\nCOMMIT;")


def companions(path: Path) -> list[Path]:
    """The files of one database, in the order to move or delete them: a new database would replay a log left behind."""
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-shm", "")]


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(min(seconds, time.time() + 1e10), UTC).strftime("%Y-%m-%d %H:%M:%S.%f")[:-3]


def seconds_of(stamp: str) -> float:
    return datetime.fromisoformat(stamp).replace(tzinfo=UTC).timestamp()
