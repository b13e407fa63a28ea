"""Gets a request carried out: by the run's daemon or, with none up, by this process."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from conductor.control.caller import require_operator
from conductor.refusal import Refusal, require_storable
from conductor.store import schema
from conductor.store.files import Owned, RunFiles
from conductor.store.queries import present, steering
from conductor.store.upgrade import OlderDaemon, ask_older_daemon_to_stop, bring_up_to_date
from conductor.views.read.commands import Commands

# Seconds.
_POLL = 0.02
_SLOW = 10  # after which a daemon that has not answered may be suspended
_PATIENCE = 3 * 3600  # a revert waits for checks
_STOP_PATIENCE = 600
_SLOW_BY_NATURE = ("revert", "amend")

Warn = Callable[[str], None]


@contextmanager
def opened_to_steer(files: RunFiles) -> Iterator[sqlite3.Connection]:
    """All steering passes through here."""
    require_operator(files)
    bring_up_to_date(files)
    with closing(schema.open_database(files.db)) as db:
        if Commands.of(db, files).set_aside:
            raise Refusal(f"--fresh has set the run in {files.db} aside. It can be looked at, and not steered.")
        yield db


def request(files: RunFiles, warn: Warn, action: str, task_id: str | None = None, argument: str | None = None) -> str:
    """Returns what came of it, or raises Refusal."""
    return reply_to_request(files, warn, action, task_id, argument).words


def reply_to_request(
    files: RunFiles, warn: Warn, action: str, task_id: str | None, argument: str | None, options: str | None = None
) -> steering.Reply:
    require_storable(task_id, argument)
    with opened_to_steer(files) as db:
        number = steering.submit(db, action, task_id, argument, options)
        reply = await_reply(files, db, number, warn, is_slow=action in _SLOW_BY_NATURE)
    if reply.refused:
        raise Refusal(reply.words)
    return reply


def await_reply(files: RunFiles, db: sqlite3.Connection, number: int, warn: Warn, *, is_slow: bool) -> steering.Reply:
    began, warned = time.monotonic(), is_slow
    while not (reply := steering.reply_to(db, number)):
        waited = time.monotonic() - began
        if waited > _PATIENCE:
            raise Refusal(f"The daemon has not answered. Request {number} stays open; see `conductor status`.")
        if not files.is_owned():
            from conductor.control.stand_in import stand_in

            with suppress(Owned), files.lock():  # a daemon may have come up meanwhile
                stand_in(files, db, number)
            continue
        if waited > _SLOW and not warned:
            warned = True
            warn(f"Waiting for the daemon. If it was suspended: kill -CONT {present.daemon(db).pid}")
        time.sleep(_POLL)
    return reply


def stop(files: RunFiles, warn: Warn, drain: bool) -> str:
    was_up, argument = files.is_owned(), "drain" if drain else None
    try:
        result = request(files, warn, "stop", argument=argument)
    except OlderDaemon:
        ask_older_daemon_to_stop(files, argument)
        result = "draining: running tasks finish, and then the run stops"
    if drain:
        return result if was_up else "no daemon is up, so there is nothing to drain"
    deadline = time.monotonic() + _STOP_PATIENCE
    while files.is_owned():
        if time.monotonic() > deadline:
            raise Refusal("The daemon is still stopping. `conductor status` shows what it waits for.")
        time.sleep(_POLL)
    return "stopped: no session is left, and all work is kept. `conductor start` goes on from there"
