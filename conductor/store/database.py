"""The daemon's connection.

Cancelling an aiosqlite call does not cancel its SQL, and can leave the write lock held. So a transaction is never a
series of calls: it is one plain function, run whole on the connection's thread.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import aiosqlite
import anyio

from conductor.log import log
from conductor.store.schema import open_database
from musician.protocol import WAL_LIMIT, connect, is_busy, transaction

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[sqlite3.Connection, P], T]

LONGEST_LOCK = 3600  # seconds that another client may keep the write lock before the daemon gives up
_PATIENCE = 5


class Database(aiosqlite.Connection):
    def __init__(self, path: Path) -> None:
        def open_durably() -> sqlite3.Connection:
            db = open_database(path, patience=_PATIENCE, migrate=True)
            db.execute("PRAGMA synchronous = FULL")
            return db

        super().__init__(open_durably, iter_chunk_size=64)
        self._path = path
        self._inode = os.stat(path).st_ino

    async def transact(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        def whole(db: sqlite3.Connection) -> T:
            with transaction(db):
                result = work(db, *args, **kwargs)
            self._keep_log_short(db)
            return result

        tries = 0
        while True:
            try:
                return await self.read(whole)
            except sqlite3.OperationalError as error:
                tries += 1
                if not is_busy(error) or tries * _PATIENCE > LONGEST_LOCK:
                    raise
                log.warning("another client keeps the database locked", seconds=tries * _PATIENCE)
                await anyio.lowlevel.checkpoint()

    async def read(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with anyio.CancelScope(shield=True):
            result: T = await self._execute(work, self._conn, *args, **kwargs)  # type: ignore[no-untyped-call]
        return result

    def check_file(self) -> None:
        """SQLite would go on writing, to no purpose, into a file that was deleted, replaced or emptied."""
        try:
            file = os.stat(self._path)
        except FileNotFoundError:
            raise sqlite3.DatabaseError("the file was deleted") from None
        if file.st_ino != self._inode or not file.st_size:
            raise sqlite3.DatabaseError("the file was replaced or emptied")

    def _keep_log_short(self, db: sqlite3.Connection) -> None:
        """Checkpoint on one connection while another holds the write lock, so that no writer can race it."""
        try:
            if os.stat(f"{self._path}-wal").st_size > WAL_LIMIT:
                with transaction(db), closing(connect(self._path)) as other:
                    other.execute("PRAGMA wal_checkpoint(PASSIVE)")
        except FileNotFoundError:
            pass  # `check_file` reports it
        except sqlite3.OperationalError as error:
            if not is_busy(error):  # the work is committed, so it must not be tried again
                raise
