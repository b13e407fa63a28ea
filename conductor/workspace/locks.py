"""Conductor's lock on a repository, and the lock files that a killed git leaves."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path

from conductor.workspace.git import TIMEOUT, GitError

# Seconds. Git holds a ref's lock for milliseconds. Lower robs a live git on a slow disk; higher delays a restart.
STALE_AFTER = 3.0


@contextlib.contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keeps out other threads and processes. The lock is on the folder itself, and ends with its holder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise GitError(f"Another process keeps {folder} locked. End it and try again.") from None
                time.sleep(0.004)
        yield
    finally:
        os.close(descriptor)


def outwait(lock: Path, stale_after: float = STALE_AFTER) -> None:
    """Waits until one of git's lock files is gone, and removes it once it is too old to have an owner."""
    deadline = time.monotonic() + stale_after
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        while time.time() - lock.stat().st_mtime < stale_after and time.monotonic() < deadline:
            time.sleep(0.02)
        lock.unlink()
