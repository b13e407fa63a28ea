"""A task's saved work.

A snapshot is one commit. Its tree is the work as it would land, and its first parent is the base. Its other parents
keep all else reachable: the snapshot before it, the musician's own commits, and files that cannot land. Its message
ends with what is needed to fill a worktree from it.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import field, replace
from pathlib import Path

from conductor.value import Value
from conductor.workspace import trees
from conductor.workspace.change import Change
from conductor.workspace.git import git, git_bytes
from conductor.workspace.repository import Repository

_MARKER = re.compile(rb"(?m)^(?:<{7}|>{7}|\|{7})(?= |\r?$)")
# Alone, this one is taken for a marker only in a file that had a conflict: it also underlines headings.
_DIVIDER = re.compile(rb"(?m)^={7}(?=\r?$)")
_LARGEST_TEXT = 32 * 2**20


class Snapshot(Value):
    commit: str
    tree: str
    base: str
    build: str = ""  # of the worktree that it was saved from
    markers: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    sides: dict[str, list[str]] = field(default_factory=dict)  # of the conflicts that were laid out
    submodules: dict[str, str] = field(default_factory=dict)  # a tree of the files of each that was edited
    extras: list[str] = field(default_factory=list)  # the commits and trees that it keeps reachable

    @property
    def unresolved(self) -> tuple[str, ...]:
        return tuple(path for path in self.sides if path in self.markers or path in self.dropped)

    def change(self, paths: Iterable[str], *, lost: bool = False) -> Change:
        every = tuple(dict.fromkeys((*paths, *self.submodules)))
        return Change(self.base, self.commit, every, (*self.markers,), (*self.dropped,), lost, (*self.obstacles,))


class Refs(Value):
    """What the refs that bear on one task say."""

    run: str
    tip: str
    snapshot: Snapshot | None


def read(repository: Repository, task_id: str) -> Refs:
    run, tip, saved = map(
        repository.target, (repository.marker_ref, repository.branch_ref, repository.task_ref(task_id))
    )
    if not saved:
        return Refs(run, tip, None)
    facts = git(repository.root, "cat-file", "commit", saved).rpartition("\n")[2]
    return Refs(run, tip, Snapshot(**json.loads(facts), commit=saved))


def write(
    repository: Repository, task_id: str, draft: Snapshot, previous: Snapshot | None, keeps: Iterable[str] = ()
) -> Snapshot:
    """Commits a draft and points the task's ref at it."""
    facts = {key: value for key, value in vars(draft).items() if key != "commit"}
    message = f"Work on the task {json.dumps(task_id)}\n\n{json.dumps(facts)}\n"
    before = [previous.commit] if previous else []
    commit = trees.commit_tree(repository.root, draft.tree, message, draft.base, *before, *keeps)
    repository.update_refs({repository.task_ref(task_id): commit}, expecting=previous.commit if previous else "")
    return replace(draft, commit=commit)


def marked(folder: Path, changed: Mapping[str, tuple[str, str]], conflicted: Iterable[str]) -> list[str]:
    """The files of a worktree that have more conflict markers than they had."""

    def count(path: str, content: bytes) -> Counter[bytes]:
        if b"\0" in content[:8000]:
            return Counter()
        return Counter(_MARKER.findall(content) + (_DIVIDER.findall(content) if path in conflicted else []))

    def stored(entry: str) -> bytes:
        return git_bytes(folder, "cat-file", "blob", entry[7:]) if entry.startswith("100") else b""

    def suspect(path: str) -> bool:
        """Reading from the worktree saves a git process for each innocent file."""
        try:
            return (folder / path).stat().st_size <= _LARGEST_TEXT and bool(count(path, (folder / path).read_bytes()))
        except OSError:
            return True

    moved = {old[7:] for old, _ in changed.values()}
    return [
        path
        for path, (old, new) in changed.items()
        if new.startswith("100") and new[7:] not in moved and suspect(path)
        if count(path, stored(new)) - count(path, stored(old))
    ]


def one_sided(folder: Path, tree: str, sides: Mapping[str, list[str]]) -> list[str]:
    """The files of a conflict that are one side's alone."""
    entries = trees.entries_of(folder, tree) if sides else {}
    return [path for path, both in sides.items() if any(both) and entries.get(path, trees.ABSENT) in both]
