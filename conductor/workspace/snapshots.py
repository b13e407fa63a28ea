"""A task's saved work.

A snapshot is one commit. Its tree is the work as it would land, and its first parent is the base. Its other parents
keep all else reachable: the snapshot before it, the musician's own commits, and files that cannot land. Its message
ends with what is needed to fill a workspace from it.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import field, replace

from conductor.value import Value
from conductor.workspace import trees
from conductor.workspace.change import Change
from conductor.workspace.git import git, list_refs
from conductor.workspace.repository import Repository


class Snapshot(Value):
    commit: str
    tree: str
    base: str
    build: str = ""  # of the workspace that it was saved from
    markers: list[str] = field(default_factory=list)  # files that hold a conflict's markers
    dropped: list[str] = field(default_factory=list)  # files of a conflict that equal one side alone
    obstacles: list[str] = field(default_factory=list)
    sides: dict[str, list[str]] = field(default_factory=dict)  # of the conflicts that are still open
    labels: list[str] = field(default_factory=list)  # the words on all markers that Conductor has laid out
    submodules: dict[str, str] = field(default_factory=dict)  # a tree of the files of each that was edited
    extras: list[str] = field(default_factory=list)  # the commits and trees that it keeps reachable
    # For a `run` task, the work as it was before its command last began and, once that has ended, as it was then.
    before_command: str = ""
    after_command: str = ""
    merges: str = ""  # for a sync, the base's commit that this work merges

    @property
    def unresolved(self) -> tuple[str, ...]:
        return tuple(path for path in self.sides if path in self.markers or path in self.dropped)

    def settled(self, paths: Collection[str]) -> "Snapshot":
        """The same, with no conflict in these paths."""
        return replace(
            self,
            sides={path: entries for path, entries in self.sides.items() if path not in paths},
            markers=[path for path in self.markers if path not in paths],
            dropped=[path for path in self.dropped if path not in paths],
        )

    def change(self, paths: Iterable[str], plan_files: Collection[str], *, lost: bool = False) -> Change:
        every = tuple(dict.fromkeys((*paths, *self.submodules)))
        return Change(
            self.base,
            self.commit,
            every,
            markers=tuple(self.markers),
            dropped=tuple(self.dropped),
            lost=lost,
            merges=self.merges,
            obstacles=tuple(self.obstacles),
            plan_files=tuple(path for path in every if path in plan_files),
        )


class Refs(Value):
    """What the refs that bear on one task say."""

    run: str
    tip: str
    snapshot: Snapshot | None


def read(repository: Repository, task_id: str) -> Refs:
    return among(repository, task_id, list_refs(repository.root, *_names(repository, task_id)))


def among(repository: Repository, task_id: str, listing: Mapping[str, str]) -> Refs:
    """As `read`, for a caller that has just listed the refs."""
    run, tip, saved = (listing.get(name, "") for name in _names(repository, task_id))
    if not saved:
        return Refs(run, tip, None)
    facts = git(repository.root, "cat-file", "commit", saved).rpartition("\n")[2]
    return Refs(run, tip, Snapshot(**json.loads(facts), commit=saved))


def _names(repository: Repository, task_id: str) -> tuple[str, str, str]:
    return repository.marker_ref, repository.branch_ref, repository.task_ref(task_id)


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
