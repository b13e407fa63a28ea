"""What a session's own process writes to the database."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from musician.following import Following
from musician.processes import Identity
from musician.protocol import Part, is_busy, transaction
from musician.spec import LOCKED_OUT, Exit, Spec
from musician.states import AWAITING_ANSWER

_PATIENCE = 1  # second, for a lock, before the command starts and after it has ended
_TRIES_TO_ENTER = 3600


class Ledger:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._database = Following(spec.db, _PATIENCE) if spec.db else None

    def enter(self, identity: Identity, given_up: Callable[[], bool]) -> bool:
        """Take the session's row and claim its task, both or neither. Without them the command must not run."""
        if not self._database:
            return True
        for _ in range(_TRIES_TO_ENTER):
            if given_up():
                break
            try:
                self._database.wait_for_file()
                entered = self._enter(self._database.connection(), identity)
                # A claim in a file that was deleted meanwhile may be missing from its successor.
                if self._database.is_current():
                    return entered
                self._database.close()
            except sqlite3.Error as error:
                if not is_busy(error):
                    raise
                self._note_locked_out()
        return False

    def heartbeat(self) -> bool:
        """Returns whether it was written.

        It never waits for the lock, since SQLite's time-out runs long on a busy machine.
        """
        if not self._database:
            return True
        try:
            db = self._database.connection()
            with _without_waiting(db), transaction(db):
                db.execute("UPDATE sessions SET beats = beats + 1 WHERE session_id = ?", (self._spec.session_id,))
                if self._spec.claim:
                    Part(db, self._spec.task_id, self._spec.session_id).heartbeat()
        except sqlite3.Error:
            self._note_locked_out()
            return False
        return True

    def awaits_answer(self) -> bool:
        if self._database and self._spec.reports:
            with suppress(sqlite3.Error):
                rows = self._database.connection().execute(
                    "SELECT state FROM orchestration_tasks WHERE task_id = ?", (self._spec.task_id,)
                )
                return any(state in AWAITING_ANSWER for (state,) in rows.fetchall())
        return False

    def leave(self, exit: Exit) -> None:
        """Writes the exit for those who read the database while no daemon is up.

        The daemon reads the record on disk.
        """
        if self._database:
            with suppress(sqlite3.Error):
                self._database.connection().execute(
                    "UPDATE sessions SET outcome = ?, exit_status = ? WHERE session_id = ? AND ended_at IS NULL",
                    (exit.how, exit.status, self._spec.session_id),
                )

    def _enter(self, db: sqlite3.Connection, identity: Identity) -> bool:
        # The claim must outlast a power cut, or a task that may run only once could run again. Heartbeats need not.
        db.execute("PRAGMA synchronous = FULL")
        try:
            with transaction(db):
                own = "SELECT 1 FROM sessions WHERE session_id = ? AND pid = ? AND ended_at IS NULL"
                if db.execute(own, (self._spec.session_id, identity.pid)).fetchall():
                    return True  # made in the file that this one took the place of
                # No row matches if a later daemon has voided it.
                taken = db.execute(
                    """UPDATE sessions SET pid = ?, pid_started = ?, boot = ?
                        WHERE session_id = ? AND pid IS NULL AND ended_at IS NULL AND ending IS NULL""",
                    (*identity, self._spec.session_id),
                )
                part = Part(db, self._spec.task_id, self._spec.session_id)
                if taken.rowcount == 0 or (self._spec.claim and not part.claim()):
                    raise _NotOurs
                if self._spec.claim:
                    db.execute("UPDATE orchestration_tasks SET pid = ? WHERE task_id = ?", (identity.pid, part.task_id))
        except _NotOurs:
            return False
        db.execute("PRAGMA synchronous = NORMAL")
        return True

    def _note_locked_out(self) -> None:
        """SQLite's lock has no queue, so in a crowd one writer can lose again and again while others get through."""
        with suppress(OSError), open(os.path.join(self._spec.folder, LOCKED_OUT), "w"):
            pass


@contextmanager
def _without_waiting(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("PRAGMA busy_timeout = 0")
    try:
        yield
    finally:
        db.execute(f"PRAGMA busy_timeout = {_PATIENCE * 1000}")


class _NotOurs(Exception):
    pass
