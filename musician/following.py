"""A connection that follows the database's path. After `git clean`, the daemon puts a new file there."""

import os
import sqlite3
import time

from musician.protocol import connect

_AWAY = 15  # seconds for which the file may be missing, while the daemon notices and puts it back


class Following:
    def __init__(self, path: str, patience: float = 30) -> None:
        self._path, self._patience = path, patience
        self._db: sqlite3.Connection | None = None
        self._file: int | None = None

    def wait_for_file(self) -> None:
        deadline = time.monotonic() + _AWAY
        while self._file_there() is None and time.monotonic() < deadline:
            time.sleep(0.05)

    def connection(self) -> sqlite3.Connection:
        """A connection to the database's present file, which may have been replaced.

        While there is none, to the last one.
        """
        file = self._file_there()
        if not self._db or file not in (None, self._file):
            self.close()
            self._db, self._file = connect(self._path, patience=self._patience), file
        return self._db

    def is_current(self) -> bool:
        return self._file_there() == self._file

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _file_there(self) -> int | None:
        try:
            return os.stat(self._path).st_ino
        except OSError:
            return None
