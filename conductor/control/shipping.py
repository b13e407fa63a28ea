"""Asks for the branch to publish, and waits for it."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from conductor.control.requests import Warn, await_reply, opened_to_steer
from conductor.policy.shipping.shipped import Shipped
from conductor.refusal import Refusal, require_storable
from conductor.store import journal, schema, shipments
from conductor.store.files import RunFiles
from conductor.store.queries import steering
from conductor.views.read.commands import Commands

_POLL = 0.5  # seconds


class NotShipped(Refusal):
    """A change does not apply, or a check fails."""

    status = 1


def ship(files: RunFiles, warn: Warn, without: Sequence[str], branch: str | None, base: str | None) -> Shipped:
    require_storable(branch, base, *without)
    with opened_to_steer(files) as db:
        selector = Commands.of(db, files).selector
        options = json.dumps({"without": list(without), "branch": branch, "base": base, "selector": selector})
        cursor = journal.newest_event(db)
        number = steering.submit(db, "ship", options=options)
        try:
            with _telling_progress(files, cursor, warn):
                reply = await_reply(files, db, number, warn, is_slow=True)
        except KeyboardInterrupt:
            steering.settle(db, number, "interrupted", refused=True)  # or a daemon would go on with it
            raise
        if shipped := shipments.outcome_of(db, number):
            return shipped
        raise NotShipped(reply.words) if shipments.has_failed(db, number) else Refusal(reply.words)


@contextmanager
def _telling_progress(files: RunFiles, cursor: int, warn: Warn) -> Iterator[None]:
    """From a thread, since with no daemon up the caller's own is busy standing in for one."""
    ended = threading.Event()

    def follow() -> None:
        seen = cursor
        with suppress(Refusal, sqlite3.Error), closing(schema.open_database(files.db)) as db:
            while not ended.wait(_POLL):
                for entry in journal.events_after(db, seen):
                    seen = entry.id
                    if entry.event == "ship":
                        warn(entry.detail)

    thread = threading.Thread(target=follow)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
