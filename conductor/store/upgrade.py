"""Brings a run that was moved, swept away or stored by an older version into shape, for any command that opens it."""

import time
from contextlib import closing, suppress

from conductor.refusal import Refusal
from conductor.store import schema
from conductor.store.files import Owned, RunFiles
from musician.protocol import connect
from musician.states import CONDUCTOR

_PATIENCE = 60  # seconds for which another command may hold the lock, while it does the same


class OlderDaemon(Refusal):
    """The database must keep its format for as long as that daemon uses it."""


def bring_up_to_date(files: RunFiles) -> None:
    if not files.db.exists():
        from conductor.store.sweeping import put_back

        put_back(files)
    version = schema.version_of(files.db)  # first, since a file that is no run's database must be left alone
    if not files.is_settled():  # every command comes this way, and few need the import
        from conductor.store.relocation import settle

        settle(files)
    deadline = time.monotonic() + _PATIENCE
    while version < len(schema.MIGRATIONS):
        if not files.is_owned():
            with suppress(Owned), files.lock():
                schema.open_database(files.db, migrate=True).close()
        elif _daemon_is_up(files) or time.monotonic() > deadline:
            import shlex

            raise OlderDaemon(
                "A daemon of an older version of Conductor is running this run. Let it finish, or stop it, "
                f"which keeps all work: conductor stop --db {shlex.quote(str(files.db))}"
            )
        else:
            time.sleep(0.02)
        version = schema.version_of(files.db)


def ask_older_daemon_to_stop(files: RunFiles, argument: str | None) -> None:
    """The table `requests` is public, so every version reads this."""
    with closing(connect(files.db)) as db:
        db.execute("INSERT INTO requests (action, argument) VALUES ('stop', ?)", (argument,))


def _daemon_is_up(files: RunFiles) -> bool:
    """A daemon of this version migrates the database before it writes its pid there."""
    from musician.processes import look_up

    with closing(connect(files.db, mode="ro")) as db:
        query = "SELECT pid FROM orchestration_tasks WHERE task_id = ? AND state = 'working'"
        return any(look_up(pid) for (pid,) in db.execute(query, (CONDUCTOR,)).fetchall())
