"""Where a run keeps things, and the lock that makes one daemon its owner.

The database is alone in its folder, since confined sessions can write there. All else lies in the user's state
folder, out of the reach of `git clean`. A pointer in the project leads to it, so a project that was moved finds it
again, and a new project at the same path does not.
"""

import itertools
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path

from conductor.refusal import Refusal
from conductor.store.pointers import git_folder, is_locked, locking, names_in, read_path, write_path
from conductor.value import Value

HOME, DATABASE = ".conductor", "comms.db"
PROJECT_POINTER = "project"  # beside a run's worktrees: the path of the project that they belong to
_OWNER = "database"  # among a run's records: the path of the database that they belong to
IN_GIT = "conductor-runs"  # not "conductor", where git would take a pointer for the branch conductor/NAME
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
        names = names_in(self.old_folder)
        return [self.old_folder / name for name in names if name.startswith(_OLD_RECORDS) or not self.at_home]

    def neighbours(self) -> list[str]:
        """What else is in the folder of a database that was put somewhere by hand."""
        names = [] if self.at_home else names_in(self.db.parent)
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
        return [*([git / IN_GIT / label] if git else []), self.db.parents[1] / ".state" / label]

    def state(self) -> Path | None:
        """The run's own state folder, if it has one. A copied pointer does not count."""
        if self._held:
            return self._held[0]
        for state in self._pointed_at():
            owner = read_path(_records(state) / _OWNER)
            if owner and (owner == self.db or self.is_same(owner) or state not in RunFiles(owner)._pointed_at()):
                return state
        return None

    def is_same(self, db: Path) -> bool:
        """Whether that is another path to this database."""
        return db.exists() and self.db.exists() and self.db.samefile(db)

    def is_settled(self) -> bool:
        state = self.state()
        if not state or read_path(_records(state) / _OWNER) != self.db or self.old_records():
            return False
        return self.db.parent.is_dir() and all(read_path(pointer) == state for pointer in self.pointers)

    def take_state(self, like: "RunFiles") -> None:
        """Under the lock. A run with no state folder gets the one that `like` would get, numbered if that is taken."""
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
            write_path(pointer, self.worktrees)

    def note_settled(self) -> None:
        self.note_pointers()
        write_path(self.folder / _OWNER, self.db)

    def was_swept(self) -> bool:
        """Whether the database went with its folder, as by `git clean`, while its records are still there."""
        return not self.db.parent.exists() and self.state() is not None

    @cached_property
    def _held(self) -> list[Path]:
        """The state folder, for as long as this object holds the lock."""
        return []

    def _pointed_at(self) -> list[Path]:
        return [state for pointer in self.pointers if (state := read_path(pointer))]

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
        write_path(self.folder / _OWNER, new.db)

    # The lock

    @contextmanager
    def lock(self) -> Iterator[None]:
        """While it is held, the run keeps its state folder even if the pointers are deleted."""
        # Nothing is made while a daemon is up: one whose folder was just deleted must be able to tell.
        if not self.is_owned():
            self.create()
        with ExitStack() as held:
            if not all(held.enter_context(locking(path)) for path in self._locks()):
                raise Owned(
                    f"Another daemon owns this run ({self.db}), or a command such as `ship` is at work on it. "
                    "See it with `conductor watch`, or end it with `conductor stop`."
                )
            self._held[:] = filter(None, [self.state()])
            held.callback(self._held.clear)
            yield

    def is_owned(self) -> bool:
        """Whether a daemon is up. The kernel drops a dead one's lock, so this cannot be out of date."""
        return any(map(is_locked, self._locks()))

    def _locks(self) -> list[Path]:
        # Never the database itself: closing any descriptor of that file would drop SQLite's locks on it.
        older = self.old_folder / "daemon.lock"  # which a daemon of 0.1.0 holds
        return [*self.pointers, *([older] if older.exists() else [])]


@lru_cache(maxsize=16)  # each session asks several times
def _records(state: Path) -> Path:
    return state.with_name(state.name + ".run")
