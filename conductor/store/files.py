"""Where a run keeps things, and the lock that makes one daemon its owner.

The database is alone in its folder, since confined sessions can write there. All else lies in the user's state
folder, out of the reach of `git clean`. A pointer in the project leads to it, so a project that was moved finds it
again, and a new project at the same path does not.
"""

import fcntl
import itertools
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from conductor.folders import matching
from conductor.refusal import Refusal
from conductor.value import Value

HOME, DATABASE = ".conductor", "comms.db"
PROJECT_POINTER = "project"  # beside a run's worktrees: the path of the project that they belong to
_OWNER = "database"  # among a run's records: the path of the database that they belong to
_IN_GIT = "conductor-runs"  # not "conductor", where git would take a pointer for the branch conductor/NAME
# What 0.1.0 kept beside the database.
_OLD_RECORDS = ("sessions", "backups", "instructions", "blockers", "bin", "copy.json", "daemon.", "damaged-")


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

    @property
    def folder(self) -> Path:
        """Of its records: logs, sessions and backups."""
        state = self.state()
        return _records(state) if state else self.old_folder

    @property
    def worktrees(self) -> Path:
        return self.state() or self._usual_state

    @property
    def log(self) -> Path:
        return self.folder / "daemon.log"

    @property
    def sessions(self) -> Path:
        return self.folder / "sessions"

    @property
    def backups(self) -> Path:
        return self.folder / "backups"

    @cached_property
    def old_folder(self) -> Path:
        """Where 0.1.0 kept the records."""
        return self.db.parent if self.at_home else self.db.with_name(self.db.name + ".d")

    def old_records(self) -> list[Path]:
        names = _names_in(self.old_folder)
        return [self.old_folder / name for name in names if name.startswith(_OLD_RECORDS) or not self.at_home]

    def neighbours(self) -> list[str]:
        """What else is in the folder of a database that was put somewhere by hand."""
        names = [] if self.at_home else _names_in(self.db.parent)
        return [name for name in names if name != self.db.name and not name.startswith(self._own_prefixes)]

    @property
    def _own_prefixes(self) -> tuple[str, ...]:
        return tuple(self.db.name + ending for ending in ("-", ".d", ".state"))

    # The way to the state folder

    @property
    def pointers(self) -> list[Path]:
        """The files that lead to the state folder. One lies in the git folder, where `git clean` does not reach."""
        if not self.at_home:
            return [self.db.with_name(self.db.name + ".state")]
        git, label = git_folder(self.db.parents[2]), self.db.parent.name
        return [*([git / _IN_GIT / label] if git else []), self.db.parents[1] / ".state" / label]

    def state(self) -> Path | None:
        """The run's place in the state folder, if it has one. A copied pointer does not count."""
        if self._held:
            return self._held[0]
        for state in self._pointed_at():
            owner = _read_path(_records(state) / _OWNER)
            if owner and (owner == self.db or self.is_same(owner) or state not in RunFiles(owner)._pointed_at()):
                return state
        return None

    def is_same(self, db: Path) -> bool:
        """Whether that is another path to this database."""
        return db.exists() and self.db.exists() and self.db.samefile(db)

    def is_settled(self) -> bool:
        state = self.state()
        if not state or _read_path(_records(state) / _OWNER) != self.db or self.old_records():
            return False
        return self.db.parent.is_dir() and all(_read_path(pointer) == state for pointer in self.pointers)

    def take_state(self, like: "RunFiles") -> None:
        """Under the lock. A run with no place yet gets the first free one of those that `like` would get."""
        usual = like._usual_state
        numbered = (usual.with_name(f"{usual.name}-{number}") for number in itertools.count(2))
        free = (state for state in itertools.chain([usual], numbered) if not (_records(state) / _OWNER).exists())
        state = self.state() or next(free)
        self._held[:] = [state]
        try:
            _records(state).mkdir(mode=0o700, parents=True, exist_ok=True)
            self.sessions.mkdir(exist_ok=True)
        except OSError as error:
            cure = "Mend that, or point XDG_STATE_HOME at another folder."
            raise Refusal(f"Cannot make {self.folder}: {error.strerror}. {cure}") from error

    def note_pointers(self) -> None:
        for pointer in self.pointers:
            _write_path(pointer, self.worktrees)

    def note_settled(self) -> None:
        self.note_pointers()
        _write_path(self.folder / _OWNER, self.db)

    def was_swept(self) -> bool:
        """Whether the database went with its folder, as by `git clean`, while its records are still there."""
        return not self.db.parent.exists() and self.state() is not None

    @cached_property
    def _held(self) -> list[Path]:
        """The place in the state folder, for as long as this object holds the lock."""
        return []

    def _pointed_at(self) -> list[Path]:
        return [state for pointer in self.pointers if (state := _read_path(pointer))]

    @cached_property
    def _usual_state(self) -> Path:
        """The path has no space, which would break many a Makefile. So macOS uses the same folder as Linux."""
        import platformdirs.unix

        label = self.db.parent.name if self.at_home else self.db.stem
        name = f"{label}-{zlib.crc32(bytes(self.db)):08x}"
        # A run that 0.1.0 began keeps its folder, which on macOS is under `Application Support`.
        if (earlier := platformdirs.user_state_path("conductor") / name).exists():
            return earlier.parent.resolve() / name
        return platformdirs.unix.Unix("conductor").user_state_path.resolve() / name.replace(" ", "-")

    # Making and renaming

    def create(self) -> None:
        """Makes room for the database and the pointers."""
        try:
            top = self.db.parents[1] if self.at_home else self.db.parent
            top.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.at_home and not (top / ".gitignore").exists():
                (top / ".gitignore").write_text("*\n")
            self.db.parent.mkdir(exist_ok=True)
            for pointer in self.pointers:
                pointer.parent.mkdir(exist_ok=True)
                os.close(os.open(pointer, os.O_RDONLY | os.O_CREAT, 0o600))
        except OSError as error:
            raise Refusal(f"Cannot make {error.filename}: {error.strerror}. Mend that, or use --db.") from error

    def with_suffix(self, suffix: str) -> "RunFiles":
        """What the run is called once --fresh has set it aside."""
        if self.at_home:
            return RunFiles.named(self.db.parents[2], f"{self.db.parent.name}-{suffix}")
        return RunFiles(Path(f"{self.db}-{suffix}"))

    def is_taken(self) -> bool:
        return any(path.exists() for path in (self.db, self.old_folder, *self.pointers))

    def rename(self, new: "RunFiles") -> None:
        """Renames the database and the pointers, under the lock. Records and workspaces stay where they are."""
        if self.at_home:
            self.db.parent.rename(new.db.parent)
        for ending in () if self.at_home else ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.rename(f"{self.db}{ending}", f"{new.db}{ending}")
        for pointer, renamed in zip(self.pointers, new.pointers, strict=True):
            pointer.rename(renamed)
        _write_path(self.folder / _OWNER, new.db)

    # The lock

    @contextmanager
    def lock(self) -> Iterator[None]:
        """While it is held, the run keeps its place in the state folder even if the pointers are deleted."""
        # Nothing is made while a daemon is up: one whose folder was just deleted must be able to tell.
        if not self.is_owned():
            self.create()
        with ExitStack() as held:
            for path in self._locks():
                path.parent.mkdir(parents=True, exist_ok=True)
                descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
                held.callback(os.close, descriptor)
                # `is_owned` holds the lock for a moment, which must not be taken for a daemon.
                if not any(_takes(descriptor, fcntl.LOCK_EX, pause) for pause in (0, 0.01, 0.05, 0.1)):
                    raise Owned(
                        f"Another daemon owns this run ({self.db}), or a command such as `ship` is at work on it. "
                        "See it with `conductor watch`, "
                        "or end it with `conductor stop`."
                    )
            self._held[:] = filter(None, [self.state()])
            held.callback(self._held.clear)
            yield

    def is_owned(self) -> bool:
        """Whether a daemon is up. The kernel drops a dead one's lock, so this cannot be out of date."""
        for path in self._locks():
            with suppress(OSError), open(path, "rb") as file:
                if not _takes(file.fileno(), fcntl.LOCK_SH):
                    return True
        return False

    def _locks(self) -> list[Path]:
        # Never the database itself: closing any descriptor of that file would drop SQLite's locks on it.
        older = self.old_folder / "daemon.lock"  # which a daemon of 0.1.0 holds
        return [*self.pointers, *([older] if older.exists() else [])]


def git_folder(root: Path) -> Path | None:
    """In a linked worktree or a submodule, `.git` is a file that names it."""
    path = root / ".git"
    if path.is_file():
        path = root / os.fsdecode(path.read_bytes()).removeprefix("gitdir:").strip()
    return path if os.path.exists(path / "HEAD") else None


def _records(state: Path) -> Path:
    return state.with_name(state.name + ".run")


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _read_path(file: Path) -> Path | None:
    try:
        text = os.fsdecode(file.read_bytes()).partition("\0")[0]
    except OSError:
        return None
    return Path(text) if text.startswith("/") else None


def _write_path(file: Path, path: Path) -> None:
    """In place and in one write, since the file may be a lock. A NUL ends the path."""
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, bytes(path) + b"\0")
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _takes(descriptor: int, kind: int, after: float = 0) -> bool:
    time.sleep(after)
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def runs_in(root: Path) -> dict[str, RunFiles]:
    """By name. They include those whose database `git clean` has deleted."""
    git = git_folder(root)
    swept = [RunFiles.named(root, name) for name in _names_in(git / _IN_GIT)] if git else []
    present = [RunFiles(path) for path in matching(root / HOME, f"*/{DATABASE}")]
    return {run.db.parent.name: run for run in (*present, *(run for run in swept if run.was_swept()))}


def find_run(root: Path, name: str | None, db: Path | None) -> RunFiles:
    """The run that was named; else the project's one live run; else the one that was last started."""
    if db:
        if not db.is_file() and not RunFiles(db.resolve()).was_swept():
            raise Refusal(f"There is no database at {db}. Check the path, or leave out --db.")
        return RunFiles(db.resolve())
    runs = runs_in(root)
    if not runs:
        raise Refusal(f"There is no run in {root}. Begin one with `conductor start PLAN`, or give --db PATH.")
    if name:
        if name not in runs:
            raise Refusal(f"There is no run named {name!r} in {root}. It has: {', '.join(sorted(runs))}.")
        return runs[name]
    live = sorted(name for name, run in runs.items() if run.is_owned())
    if len(live) > 1:
        raise Refusal(f"Several runs are live here: {', '.join(live)}. Choose one with --run NAME.")
    return runs[live[0]] if live else max(runs.values(), key=_last_used)


def _last_used(run: RunFiles) -> float:
    return next((path.stat().st_mtime for path in (run.log, run.db) if path.exists()), 0)
