"""A session's own database on its node. It has the real schema, so the `musician` command works as it does at home."""

from contextlib import closing
from pathlib import Path

from conductor.store import schema
from conductor.store.relayed import Report, Row
from musician.protocol import connect, transaction
from musician.spec import Spec
from musician.states import CONDUCTOR

_OUTBOX = f"""
CREATE TABLE outbox (number INTEGER PRIMARY KEY, state, last_error, retry_count, message_type, message);
CREATE TRIGGER post_state AFTER UPDATE OF state ON orchestration_tasks WHEN new.stamp = old.stamp
BEGIN
    INSERT INTO outbox (state, last_error, retry_count) VALUES (new.state, new.last_error, new.retry_count);
END;
CREATE TRIGGER post_message AFTER INSERT ON orchestration_messages WHEN new.from_session IS NOT '{CONDUCTOR}'
BEGIN
    INSERT INTO outbox (message_type, message) VALUES (new.message_type, new.message);
END;
"""


class NodeRows:
    def __init__(self, path: Path, spec: Spec) -> None:
        self._path, self._task_id = path, spec.task_id
        self._row: Row | None = None
        schema.create(path)
        with closing(connect(path)) as db:
            db.executescript(_OUTBOX)
            db.execute(
                "INSERT INTO sessions (session_id, task_id, role) VALUES (?, ?, ?)",
                (spec.session_id, spec.task_id, spec.env["CONDUCTOR_ROLE"]),
            )
            if spec.reports:
                db.execute(
                    """INSERT INTO orchestration_tasks (task_id, state, session_id, position, stamp)
                       VALUES (?, 'working', ?, 0, 1)""",
                    (spec.task_id, spec.session_id),
                )

    def follow(self, row: Row) -> None:
        """Copies the task's row from home, unless the musician has made reports that home has not yet taken."""
        if row == self._row:
            return
        with closing(connect(self._path)) as db, transaction(db):
            if db.execute("SELECT 1 FROM outbox WHERE number > ?", (row.relayed,)).fetchall():
                return
            if row.message_id and row.message_id != (self._row and self._row.message_id):
                db.execute(
                    "INSERT INTO orchestration_messages (task_id, from_session, message) VALUES (?, ?, ?)",
                    (self._task_id, CONDUCTOR, row.message),
                )
            db.execute(
                """UPDATE orchestration_tasks SET state = ?, session_id = ?, retry_count = ?, stamp = stamp + 1
                    WHERE task_id = ?""",
                (row.state, row.owner, row.retry_count, self._task_id),
            )
        self._row = row

    def watch(self) -> "Outbox":
        return Outbox(self._path)


class Outbox:
    """For one thread."""

    def __init__(self, path: Path) -> None:
        self._db = connect(path)

    def after(self, relayed: int) -> list[Report]:
        rows = self._db.execute("SELECT * FROM outbox WHERE number > ? ORDER BY number", (relayed,))
        return [Report(*row) for row in rows.fetchall()]

    def beats(self) -> int:
        return int(self._db.execute("SELECT beats FROM sessions").fetchall()[0][0])

    def close(self) -> None:
        self._db.close()
