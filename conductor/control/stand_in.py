"""With no daemon up, this process carries out the open requests. It launches no musician."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from conductor.control.rereading import reread
from conductor.daemon import lifetime
from conductor.log import logging_to
from conductor.policy.actions import Finish
from conductor.policy.course import ENDINGS
from conductor.refusal import Refusal
from conductor.store import plans, schema, sessions
from conductor.store.files import RunFiles
from conductor.store.flags import Flags
from conductor.store.queries import steering


def stand_in(files: RunFiles, db: sqlite3.Connection, request_id: int) -> None:
    """The caller holds the lock. If this is stopped or interrupted, the caller's own request is withdrawn."""
    # A thread of its own, since the caller's may be running an event loop.
    with ThreadPoolExecutor(1, "conductor") as thread:
        ending = thread.submit(_conduct, files)
        try:
            finish = ending.result()
        except KeyboardInterrupt:
            stop = steering.submit(db, "stop")
            thread.shutdown()
            for number in (request_id, stop):
                steering.settle(db, number, "interrupted", refused=True)
            raise
    if finish.status == ENDINGS["halt"]:
        raise Refusal(finish.why)
    if finish.status == ENDINGS["stop"]:
        steering.settle(db, request_id, "the run was stopped first", refused=True)


def stop_sessions(files: RunFiles) -> None:
    """Ends those that a dead daemon left. The caller holds the lock."""
    if files.db.exists():
        with suppress(schema.Damaged, sqlite3.Error), closing(schema.open_database(files.db, migrate=True)) as db:
            if sessions.live(db):
                stand_in(files, db, steering.submit(db, "stop"))


def _conduct(files: RunFiles) -> Finish:
    with closing(schema.open_database(files.db)) as db:
        plan, flags = plans.stored(db, with_tasks=True), Flags.stored(db)
    if not plan or not flags:
        raise Refusal(f"The run in {files.db} never began. Start it with `conductor start PLAN`.")
    read_again = partial(reread, plan, flags.options)
    with suppress(Refusal):  # only the file knows where its ticks go, which a revert needs
        plan = replace(read_again(), settings=plan.settings)
    with logging_to(files.log, debug=False):
        return lifetime.conduct(lifetime.Engagement(plan, files, read_again, ray=flags.ray))
