"""Backups, and what becomes of a database that is damaged or missing."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from conductor.refusal import Refusal
from conductor.store import schema
from conductor.store.files import RunFiles
from musician.protocol import connect

KEPT = 3
_FINAL = "final"  # a file beside the backups: the newest was taken once all work had ended


def back_up(files: RunFiles) -> None:
    """Raises sqlite3.DatabaseError if the copy shows the database to be damaged; the older backups are then kept."""
    files.backups.mkdir(parents=True, exist_ok=True)
    draft = files.backups / "draft"
    for leftover in schema.companions(draft):
        leftover.unlink(missing_ok=True)
    try:
        with closing(connect(files.db)) as source, closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA fullfsync = ON")
            source.backup(copy)
            _check(copy)
        newest = next((int(backup.stem) for backup in _newest_first(files)), 0)
        draft.rename(files.backups / f"{newest + 1:06}.db")
    finally:
        draft.unlink(missing_ok=True)
    for old in _newest_first(files)[KEPT:]:
        for file in schema.companions(old):
            file.unlink(missing_ok=True)


def back_up_finally(files: RunFiles) -> None:
    back_up(files)
    (files.backups / _FINAL).touch()


def note_changes(files: RunFiles) -> None:
    """From now on, the newest backup may lack something."""
    (files.backups / _FINAL).unlink(missing_ok=True)


def final(files: RunFiles) -> Path | None:
    """The newest backup, if no daemon has run since it was taken."""
    newest = next(iter(_newest_first(files)), None)
    return newest if newest and (files.backups / _FINAL).exists() and not damage(newest) else None


def damage(path: Path) -> str | None:
    """What is wrong with a database, if anything is."""
    if not path.exists():
        return "missing"
    if not path.stat().st_size:
        return "empty"
    try:
        schema.version_of(path)
        with closing(connect(path, mode="ro")) as db:
            _check(db)
    except (schema.Damaged, sqlite3.DatabaseError) as error:
        # A lock or a failed read is no damage, and no reason to put an older backup in the database's place.
        if isinstance(error, sqlite3.OperationalError) and error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise Refusal(f"Cannot read {path}: {error}. Nothing was changed; run the command again.") from error
        return "damaged"
    return None


def replace_database(files: RunFiles) -> list[str]:
    """Keep what is there aside, and put the newest sound backup or a new database in its place. Says what it did."""
    story = []
    aside = files.folder / time.strftime("damaged-%Y%m%d-%H%M%S.db", time.gmtime())
    if files.db.exists():
        story.append(f"the damaged file is kept as {aside}")
    for file, kept in zip(schema.companions(files.db), schema.companions(aside), strict=True):
        if file.exists():
            shutil.move(file, kept)
    if sound := next((backup for backup in _newest_first(files) if not damage(backup)), None):
        draft = files.db.with_name(files.db.name + "-new")
        draft.touch(mode=0o600)
        shutil.copyfile(sound, draft)
        draft.rename(files.db)
        taken = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(sound.stat().st_mtime))
        return [*story, f"the backup of {taken} UTC was restored"]
    schema.create(files.db)
    return [*story, "there was no sound backup, so the run is rebuilt from the plan"]


def _newest_first(files: RunFiles) -> list[Path]:
    return sorted((path for path in files.backups.glob("*.db") if path.stem.isdigit()), reverse=True)


def _check(db: sqlite3.Connection) -> None:
    if (verdict := db.execute("PRAGMA quick_check(1)").fetchall()[0][0]) != "ok":
        raise sqlite3.DatabaseError(verdict)
