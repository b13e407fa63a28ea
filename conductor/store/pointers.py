"""Pointers are small files that hold a path. The two that lead to a run's state folder are also its lock."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def git_folder(root: Path) -> Path | None:
    """In a linked worktree or a submodule, `.git` is a file that names it."""
    path = root / ".git"
    if path.is_file():
        path = root / os.fsdecode(path.read_bytes()).removeprefix("gitdir:").strip()
    return path if os.path.exists(path / "HEAD") else None


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def read_path(file: Path) -> Path | None:
    try:
        text = os.fsdecode(file.read_bytes()).partition("\0")[0]
    except OSError:
        return None
    return Path(text) if text.startswith("/") else None


def write_path(file: Path, path: Path) -> None:
    """In place and in one write, since the file may be a lock. A NUL ends the path."""
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, bytes(path) + b"\0")
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locking(file: Path) -> Iterator[bool]:
    """Yields whether the lock could be taken."""
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        # `is_locked` holds the lock for a moment, which must not be mistaken for a daemon.
        yield any(_takes(descriptor, fcntl.LOCK_EX, pause) for pause in (0, 0.01, 0.05, 0.1))
    finally:
        os.close(descriptor)


def is_locked(file: Path) -> bool:
    with suppress(OSError), open(file, "rb") as opened:
        return not _takes(opened.fileno(), fcntl.LOCK_SH)
    return False


def _takes(descriptor: int, kind: int, after: float = 0) -> bool:
    time.sleep(after)
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
