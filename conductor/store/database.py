"""The daemon's connection, which lives on a thread of its own.

Cancelling a coroutine cannot cancel SQL that has begun, and could leave the write lock held. So a transaction is never
a series of awaited calls: it is one plain function, run whole on the connection's thread.
"""

import asyncio
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

import anyio

from conductor.log import log
from conductor.store.schema import open_database
from musician.protocol import WAL_LIMIT, connect, is_busy, transaction

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[sqlite3.Connection, P], T]

LONGEST_LOCK = 3600  # seconds that another client may keep the write lock before the daemon gives up
_PATIENCE = 5
_TRIES, _PAUSE = 3, 0.1  # for a call that fails for another reason than a lock; seconds between tries


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._inode = os.stat(path).st_ino
        self._thread = ThreadPoolExecutor(1)

    async def __aenter__(self) -> Self:
        await self._patiently(self._open)
        return self

    async def __aexit__(self, *_: object) -> None:
        with self._thread:
            await self._on_thread(self._db.close)

    async def transact(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        has_begun = False

        def whole() -> T:
            nonlocal has_begun
            with transaction(self._db):
                has_begun = True
                result = work(self._db, *args, **kwargs)
            self._keep_log_short()
            return result

        # Work that has begun may have changed the daemon's memory, which no rollback undoes.
        return await self._patiently(whole, may_repeat=lambda: not has_begun)

    async def read(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._patiently(partial(work, self._db, *args, **kwargs))

    def check_file(self) -> None:
        """SQLite would go on writing, to no purpose, into a file that was deleted, replaced or emptied."""
        try:
            file = os.stat(self._path)
        except FileNotFoundError:
            raise sqlite3.DatabaseError("the file was deleted") from None
        if file.st_ino != self._inode or not file.st_size:
            raise sqlite3.DatabaseError("the file was replaced or emptied")

    async def _patiently(self, call: Callable[[], T], may_repeat: Callable[[], bool] = lambda: True) -> T:
        waited = failures = 0
        while True:
            try:
                return await self._on_thread(call)
            except sqlite3.OperationalError as error:
                if is_busy(error):
                    waited += _PATIENCE
                    log.warning("another client keeps the database locked", seconds=waited)
                else:
                    failures += 1
                    log.warning("a call to the database failed", error=str(error))
                if not may_repeat() or waited > LONGEST_LOCK or failures == _TRIES:
                    raise
            await anyio.sleep(_PAUSE)

    async def _on_thread(self, call: Callable[[], T]) -> T:
        done = asyncio.wrap_future(self._thread.submit(call))
        with anyio.CancelScope(shield=True):
            await done
        return done.result()

    def _open(self) -> None:
        self._db = open_database(self._path, patience=_PATIENCE, migrate=True)
        self._db.execute("PRAGMA synchronous = FULL")

    def _keep_log_short(self) -> None:
        """Checkpoint on one connection while another holds the write lock, so that no writer can race it."""
        # The work is already committed. If this fails, the next transaction tries again.
        with suppress(OSError, sqlite3.OperationalError):
            if os.stat(f"{self._path}-wal").st_size > WAL_LIMIT:
                with transaction(self._db), closing(connect(self._path)) as other:
                    other.execute("PRAGMA wal_checkpoint(PASSIVE)")
