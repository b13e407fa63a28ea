"""The connection through which the sessions on nodes reach the run's database."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from musician.protocol import connect, is_busy

P = ParamSpec("P")
T = TypeVar("T")


class HomeRows:
    """One connection, on a thread of its own."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "cluster-database")
        self._db: sqlite3.Connection | None = None

    async def do(self, work: Callable[Concatenate[sqlite3.Connection, P], T], *args: P.args, **keys: P.kwargs) -> T:
        """A database that someone else keeps locked is waited for, as the daemon does."""

        def attempt() -> T:
            self._db = self._db or connect(self._path, patience=1)
            return work(self._db, *args, **keys)

        while True:
            try:
                return await asyncio.wrap_future(self._thread.submit(attempt))
            except sqlite3.Error as error:
                if not is_busy(error):
                    raise

    def release(self) -> None:
        """Recovery may replace the file once no session is left."""
        self._thread.submit(self._disconnect).result()

    def close(self) -> None:
        self.release()
        self._thread.shutdown()

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None
