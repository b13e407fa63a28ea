"""Puts back a database that went with its whole folder, as `git clean -xfd` takes it."""

import os
import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from conductor.refusal import Refusal
from conductor.store import backup
from conductor.store.files import Owned, RunFiles

_EMPTYING = 0.5  # seconds that git gets to finish with the folder. It gives up on one that gains a file meanwhile
_PATIENCE = 30  # seconds for a live daemon to put the database back


def put_back_from(db: sqlite3.Connection, files: RunFiles) -> bool:
    """For the daemon, whose connection can still read all of the deleted file. Says whether that was the case."""
    if files.db.exists():
        return False
    time.sleep(_EMPTYING)
    # With no pointer left, the project itself was moved or deleted, or the user meant to end the run.
    if not RunFiles(files.db).was_swept():
        return False
    draft = _draft(files)
    with closing(sqlite3.connect(draft)) as copy:
        db.backup(copy)
    _finish(draft, files)
    return True


def put_back(files: RunFiles) -> None:
    """For any other command. Only a backup that lacks nothing will do: all else is for `start` to recover."""
    deadline = time.monotonic() + _PATIENCE
    while not files.db.exists() and files.is_owned() and time.monotonic() < deadline:
        time.sleep(0.05)
    if not files.was_swept():
        return
    if not (whole := backup.final(files)):
        raise Refusal(f"{files.db} was deleted, as by `git clean`. The same `conductor start` recovers the run.")
    with suppress(Owned), files.lock():
        draft = _draft(files)
        shutil.copyfile(whole, draft)
        _finish(draft, files)


def _draft(files: RunFiles) -> Path:
    files.create()
    draft = files.db.with_name(files.db.name + "-new")
    os.close(os.open(draft, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
    return draft


def _finish(draft: Path, files: RunFiles) -> None:
    draft.rename(files.db)
    files.note_pointers()
