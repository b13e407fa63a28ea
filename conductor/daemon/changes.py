"""Notices other processes' commits: through inotify where there is one, and by polling elsewhere."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import anyio

from conductor.store import news
from musician.processes import PORTABLE
from musician.protocol import connect

_POLL, _AFTER_FAILURE = 0.025, 1  # seconds
# Seconds. A shorter first one answers an error sooner, but makes a busy daemon look after each page that is written.
_FIRST_RECHECK, _LAST_RECHECK = 0.008, 0.6
_IN_MODIFY = 2


async def watch(path: Path, cursor: Callable[[], int], wake: Callable[[], None]) -> None:
    """Calls `wake` whenever there is an event past the cursor. The daemon's regular pulse catches any it misses."""
    while True:
        with suppress(sqlite3.Error, OSError):
            await _watch(path, cursor, wake)
        await anyio.sleep(_AFTER_FAILURE)


async def _watch(path: Path, cursor: Callable[[], int], wake: Callable[[], None]) -> None:
    # It reads on the event loop itself: in WAL mode a read takes microseconds and, with no busy timeout, never waits.
    with closing(connect(path)) as db:
        news.never_wait(db)

        def look(busy: bool = False) -> None:
            """Wakes the daemon if there is a new event.

            In a busy run a claim does not count, since it needs no answer.
            """
            with suppress(sqlite3.Error):
                if news.has_events_after(db, cursor(), but_claims=busy):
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


async def _follow(descriptor: int, look: Callable[[bool], None]) -> None:
    """A write is announced before its commit can be seen, so each is followed by looks at growing intervals."""
    pause = _FIRST_RECHECK
    while True:
        with anyio.move_on_after(pause if pause < _LAST_RECHECK else None) as quiet:
            await anyio.wait_readable(descriptor)
        if quiet.cancelled_caught:
            pause *= 4
        else:
            pause = _FIRST_RECHECK
            await anyio.sleep(pause)
            os.read(descriptor, 65536)
        look(not quiet.cancelled_caught)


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
