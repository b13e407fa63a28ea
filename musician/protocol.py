"""The musician's side of the SQL protocol."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from musician.states import CONDUCTOR, State

# The daemon checkpoints a log that has grown past this, well short of the 1,000 frames at which other clients would.
WAL_LIMIT = 2_000_000
NO_CHANGE = "[no change]"


def connect(path: str | os.PathLike[str], *, patience: float = 30, mode: str = "rw") -> sqlite3.Connection:
    """Open the database the way that every part of Conductor must. `mode` is "rw" or "ro"."""
    if mode == "rw":
        return _open(path, patience, "rw")
    try:
        return _open(path, patience, "ro", "PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        if is_busy(error):
            raise
        # Apple's SQLite cannot open a WAL database read-only while it has no -wal file. This is only the second choice,
        # because closing a connection that may write can checkpoint, and so change a database that is being refused.
        return _open(path, patience, "rw", "PRAGMA query_only = ON")


def _open(path: str | os.PathLike[str], patience: float, mode: str, *pragmas: str) -> sqlite3.Connection:
    escaped = os.path.abspath(path).replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    db = sqlite3.connect(f"file:{escaped}?mode={mode}", uri=True, timeout=patience, isolation_level=None)
    try:
        # Many SQLite versions can lose a commit to a checkpoint that races a writer. Only the daemon checkpoints.
        db.execute("PRAGMA wal_autocheckpoint = 0")
        db.execute(f"PRAGMA journal_size_limit = {WAL_LIMIT}")
        db.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync leaves the data in the drive's cache
        for pragma in pragmas:
            db.execute(pragma).fetchall()
    except sqlite3.Error:
        db.close()
        raise
    db.text_factory = partial(str, errors="replace")
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    # A transaction that reads before it writes would fail at once on a busy database, whatever the timeout.
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        db.rollback()


def is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


@dataclass(frozen=True)
class Part:
    """One session's hold on one task. Each write returns False if the task is not, or no longer, the session's."""

    db: sqlite3.Connection
    task_id: str
    session_id: str

    def claim(self) -> bool:
        claimed = self.db.execute(
            """UPDATE orchestration_tasks
                  SET state = 'working', session_id = ?, started_at = datetime('now'), last_heartbeat = datetime('now')
                WHERE task_id = ? AND state IN ('watching', 'fix_proposed', 'exit_requested')""",
            (self.session_id, self.task_id),
        )
        return claimed.rowcount == 1

    def heartbeat(self) -> bool:
        return self._set("last_heartbeat = datetime('now')")

    def go_on(self) -> bool:
        return self._set("state = 'working', last_heartbeat = datetime('now')")

    def error(self, text: str) -> bool:
        summary = text.strip().partition("\n")[0]
        return self._report("error", text, "state = 'error', last_error = ?, retry_count = retry_count + 1", summary)

    def review(self, text: str) -> bool:
        return self._report("review_request", text, "state = 'needs_review'")

    def done(self, text: str) -> bool:
        return self._report("completion", text, "state = 'complete', completed_at = datetime('now')")

    def handoff(self, text: str) -> bool:
        return self._report("handoff", text, "state = 'exited'")

    def remark(self, message_type: str, text: str) -> bool:
        """A note, a flag or a follow-up. The task's state stays as it is."""
        return self._report(message_type, text, "last_heartbeat = datetime('now')")

    def state(self) -> State | None:
        """The task's state, for as long as this session owns it."""
        rows = self.db.execute(
            "SELECT state FROM orchestration_tasks WHERE task_id = ? AND session_id = ?",
            (self.task_id, self.session_id),
        ).fetchall()
        return State(rows[0][0]) if rows else None

    def newest_message(self) -> str:
        rows = self.db.execute(
            """SELECT message FROM orchestration_messages WHERE task_id = ? AND from_session = ?
                ORDER BY id DESC LIMIT 1""",
            (self.task_id, CONDUCTOR),
        ).fetchall()
        return rows[0][0] if rows else ""

    def _set(self, columns: str, *values: str) -> bool:
        changed = self.db.execute(
            f"UPDATE orchestration_tasks SET {columns} WHERE task_id = ? AND session_id = ?",
            (*values, self.task_id, self.session_id),
        )
        return changed.rowcount == 1

    def _report(self, message_type: str, text: str, columns: str, *values: str) -> bool:
        with transaction(self.db):
            ours = self._set(columns, *values)
            if ours and text:
                self.db.execute(
                    "INSERT INTO orchestration_messages (task_id, from_session, message, message_type)"
                    " VALUES (?, ?, ?, ?)",
                    (self.task_id, self.session_id, text, message_type),
                )
        return ours
