"""Where a run keeps things, and the lock that makes one daemon its owner."""

import fcntl
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from conductor.folders import matching
from conductor.refusal import Refusal
from conductor.value import Value

HOME, DATABASE = ".conductor", "comms.db"
PROJECT_POINTER = "project"  # beside a run's worktrees: the path of the project that they belong to


class Owned(Refusal):
    status = 4


class RunFiles(Value):
    db: Path

    @staticmethod
    def named(root: Path, name: str) -> "RunFiles":
        return RunFiles(root / HOME / name / DATABASE)

    @cached_property
    def at_home(self) -> bool:
        return self.db.name == DATABASE and self.db.parent.parent.name == HOME

    @cached_property
    def folder(self) -> Path:
        """A database that was put somewhere by hand gets a folder of its own, since it may have neighbours."""
        return self.db.parent if self.at_home else self.db.with_name(self.db.name + ".d")

    @property
    def log(self) -> Path:
        return self.folder / "daemon.log"

    @cached_property
    def sessions(self) -> Path:
        return self.folder / "sessions"

    @property
    def backups(self) -> Path:
        return self.folder / "backups"

    @cached_property
    def worktrees(self) -> Path:
        """The path has no space, which would break many a Makefile. So macOS uses the same folder as Linux."""
        import platformdirs.unix

        label = self.db.parent.name if self.at_home else self.db.stem
        name = f"{label}-{zlib.crc32(bytes(self.db)):08x}"
        # A run that 0.1.0 began keeps its folder, which on macOS is under `Application Support`.
        if (earlier := platformdirs.user_state_path("conductor") / name).exists():
            return earlier.parent.resolve() / name
        return platformdirs.unix.Unix("conductor").user_state_path.resolve() / name.replace(" ", "-")

    def create(self) -> None:
        top = self.folder.parent if self.at_home else self.folder
        try:
            top.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.sessions.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not (top / ".gitignore").exists():
                (top / ".gitignore").write_text("*\n")
        except OSError as error:
            raise Refusal(f"Cannot make {self.folder}: {error.strerror}. Mend that, or use --db.") from error

    @contextmanager
    def lock(self) -> Iterator[None]:
        # Never the database itself: closing any descriptor of that file would drop SQLite's locks on it.
        descriptor = os.open(self.folder / "daemon.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            # `is_owned` holds the lock for a moment, which must not be taken for a daemon.
            if not any(_takes(descriptor, fcntl.LOCK_EX, pause) for pause in (0, 0.01, 0.05, 0.1)):
                raise Owned(
                    f"Another daemon owns this run ({self.db}). See it with `conductor watch`, "
                    "or end it with `conductor stop`."
                )
            yield
        finally:
            os.close(descriptor)

    def is_owned(self) -> bool:
        """Whether a daemon is up. The kernel drops a dead one's lock, so this cannot be out of date."""
        try:
            descriptor = os.open(self.folder / "daemon.lock", os.O_RDONLY)
        except OSError:
            return False
        try:
            return not _takes(descriptor, fcntl.LOCK_SH)
        finally:
            os.close(descriptor)


def _takes(descriptor: int, kind: int, after: float = 0) -> bool:
    time.sleep(after)
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def find_run(root: Path, name: str | None, db: Path | None) -> RunFiles:
    """The run that was named; else the project's one live run; else the one that was last started."""
    if db:
        if not db.is_file():
            raise Refusal(f"There is no database at {db}. Check the path, or leave out --db.")
        return RunFiles(db.resolve())
    runs = {path.parent.name: RunFiles(path) for path in matching(root / HOME, f"*/{DATABASE}")}
    if not runs:
        raise Refusal(f"There is no run in {root}. Begin one with `conductor start PLAN`, or give --db PATH.")
    if name:
        if name not in runs:
            raise Refusal(f"There is no run named {name!r} in {root}. It has: {', '.join(sorted(runs))}.")
        return runs[name]
    live = sorted(name for name, run in runs.items() if run.is_owned())
    if len(live) > 1:
        raise Refusal(f"Several runs are live here: {', '.join(live)}. Choose one with --run NAME.")
    return (
        runs[live[0]]
        if live
        else max(runs.values(), key=lambda run: (run.log if run.log.exists() else run.db).stat().st_mtime)
    )
