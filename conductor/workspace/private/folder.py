"""One workspace on disk, and Conductor's record of what it put there.

<state>/task-1                   the files, and a .git that belongs to the sessions
<state>/records/task-1           what only the daemon writes: the record, an index, and the refs that were copied in
"""

import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from conductor.folders import matching
from conductor.workspace import files
from conductor.workspace.git import SYMBOLIC, GitError
from conductor.workspace.private import own_git
from conductor.workspace.private.lender import COPIED_REFS, Lender
from conductor.workspace.private.outside import Outside
from conductor.workspace.snapshots import Refs

RECORDS = "records"
_RECORD, _GIVEN_REFS = "record.json", "refs.json"


@dataclass
class Record:
    """Its fields are stored by name. `task` is set last, so that a half-filled workspace is nobody's."""

    task: str | None = None
    run: str = ""  # the id of the run's marker
    build: str = ""  # new each time that the workspace is filled
    base: str = ""  # the commit at which HEAD was put
    tree: str = ""  # the files that were handed over: the base's, or those of a snapshot
    snapshot: str | None = None  # the one last saved from it or put in it
    awaits_command: bool = False  # it was opened for a `run` task, whose output has not been noted yet
    copies: dict[str, str] = field(default_factory=dict)  # the user's files, each with its size and time as copied
    papers: dict[str, str] = field(default_factory=dict)  # the plan's files and documents among them, with digests
    recipe: str | None = None  # a digest of the commands and files that setup last succeeded with
    made: list[str] = field(default_factory=list)  # the files and folders that setup added, ignored or not
    made_entries: dict[str, list[str]] = field(default_factory=dict)  # those that git sees, before and after setup
    made_stamps: dict[str, str] = field(default_factory=dict)  # their sizes and times, as setup left them
    named: list[str] = field(default_factory=list)  # the task's `files`
    made_in_submodules: dict[str, str] = field(default_factory=dict)
    set_up_on_leftovers: bool = False  # setup found a musician's files in place, and may rely on them
    tree_before_setup: str | None = None
    files_before_setup: list[str] = field(default_factory=list)


@dataclass
class Folder:
    path: Path
    lender: Lender
    record: Record

    @classmethod
    def find(cls, path: Path, lender: Lender) -> Self | None:
        """None if its files or its record are gone. Its .git is not needed."""
        try:
            record = Record(**json.loads((records_of(path) / _RECORD).read_bytes()))
            return cls(path, lender, record) if os.listdir(path) else None
        except (OSError, ValueError, TypeError):
            return None

    @classmethod
    def create(cls, path: Path, lender: Lender) -> Self:
        """An empty one. Whatever was there is moved aside, as it may be unsaved work."""
        set_aside(path, lender)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        records_of(path).mkdir(parents=True)
        path.mkdir()
        folder = cls(path, lender, Record())
        folder.write_record()
        return folder

    @cached_property
    def git_dir(self) -> Path:
        return self.path / ".git"

    @cached_property
    def records(self) -> Path:
        return records_of(self.path)

    @property
    def outside(self) -> Outside:
        return Outside(self.lender.git_dir, self.path, self.records / "index")

    def holds(self, task_id: str, refs: Refs) -> bool:
        """Whether the task's newest work is here.

        It is not once that was forgotten, or went on in another workspace.
        """
        record = self.record
        if record.task != task_id or record.run != refs.run:
            return False
        if not refs.snapshot:
            return record.snapshot is None
        return refs.snapshot.commit == record.snapshot or refs.snapshot.build == record.build

    def write_record(self) -> None:
        draft = self.records / f"{_RECORD}.new"
        draft.write_text(json.dumps(vars(self.record)))
        draft.replace(self.records / _RECORD)

    def make_git(self, refs: Mapping[str, str], head: str) -> None:
        own_git.create(self.git_dir, self.lender, refs, head)
        given = {name: to for name, to in refs.items() if name.startswith(COPIED_REFS) and not to.startswith(SYMBOLIC)}
        (self.records / _GIVEN_REFS).write_text(json.dumps(given))

    def given_refs(self) -> dict[str, str]:
        """Those that were copied in. Any other was made here."""
        given: dict[str, str] = json.loads((self.records / _GIVEN_REFS).read_bytes())
        return given

    def give_index(self, index: Path) -> None:
        files.delete(self.git_dir / "index")
        shutil.copy2(index, self.git_dir / "index")

    def delete(self) -> None:
        files.delete(self.path)
        files.delete(self.records)


def workspaces_in(home: Path) -> list[Path]:
    """Without the folders that were set aside."""
    return sorted(path for kind in ("task", "check") for path in matching(home, f"{kind}-*") if "." not in path.name)


def records_of(path: Path) -> Path:
    return path.parent / RECORDS / path.name


def set_aside(path: Path, lender: Lender) -> None:
    """Frees the path. Its files, if it has any, go to `<path>.broken-N`."""
    if lender.root.resolve().is_relative_to(path.resolve()):
        raise GitError(f"{path} holds your checkout, so it cannot be a task's workspace. Use another state folder.")
    if path.is_dir() and os.listdir(path):
        files.set_aside(path)
    files.delete(path)
    files.delete(records_of(path))
