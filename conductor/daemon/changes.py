"""Notices other processes' commits: through inotify where there is one, and by polling elsewhere."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import anyio

from musician.processes import PORTABLE
from musician.protocol import connect

_POLL = 0.025
_FIRST_RECHECK, _LAST_RECHECK = 0.001, 0.5
_IN_MODIFY = 2


async def watch(path: Path, cursor: Callable[[], int], wake: Callable[[], None]) -> None:
    """Calls `wake` whenever there is an event past the cursor. Should it miss one, the next pulse does not."""
    # Straight on the loop: in WAL mode a read takes microseconds and, with no patience, never waits.
    with closing(connect(path)) as db:
        db.execute("PRAGMA busy_timeout = 0")

        def look() -> None:
            with suppress(sqlite3.Error):
                if (db.execute("SELECT max(id) FROM events").fetchall()[0][0] or 0) > cursor():
                    wake()

        look()
        descriptor = _inotify(f"{path}-wal")
        while descriptor is None:
            await anyio.sleep(_POLL)
            look()
        try:
            await _follow(descriptor, look)
        finally:
            os.close(descriptor)


async def _follow(descriptor: int, look: Callable[[], None]) -> None:
    """A write is announced before its commit can be seen, so each is followed by looks at growing intervals."""
    pause = _FIRST_RECHECK
    while True:
        with anyio.move_on_after(pause if pause < _LAST_RECHECK else None) as quiet:
            await anyio.wait_readable(descriptor)
            await anyio.sleep(_FIRST_RECHECK)
            os.read(descriptor, 65536)
        pause = pause * 4 if quiet.cancelled_caught else 2 * _FIRST_RECHECK
        look()


def _inotify(path: str) -> int | None:
    if PORTABLE:
        return None
    import ctypes

    libc = ctypes.CDLL(None)
    descriptor: int = libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK)
    if descriptor < 0:
        return None
    if libc.inotify_add_watch(descriptor, os.fsencode(path), _IN_MODIFY) < 0:
        os.close(descriptor)
        return None
    return descriptor
