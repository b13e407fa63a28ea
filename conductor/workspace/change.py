"""What a task did, and what comes of putting it on the branch."""

from collections.abc import Mapping
from typing import Literal

from conductor.plan.added import NOT_ADDED, Added
from conductor.value import Value

# What a commit's `Conductor-Note` says. Verified work has none.
Trailer = Literal["", "unverified", "forced", "reverted"]


class Change(Value):
    """The difference between the trees of `base` and `commit`."""

    base: str
    commit: str
    paths: tuple[str, ...] = ()  # both ends of a rename; none means no change
    markers: tuple[str, ...] = ()  # files that hold the markers of a conflict
    dropped: tuple[str, ...] = ()  # files of a laid-out conflict that equal one side alone
    lost: bool = False  # the workspace was gone or broken, so this is what had been saved before
    obstacles: tuple[str, ...] = ()  # why `commit` is not all of the work, each with its cure; such work cannot land
    plan_files: tuple[str, ...] = ()  # those of `paths` that the plan is read from; ticks there are no change
    # For a sync. `paths` then has only what a musician wrote beside the merge.
    merges: str = ""  # the base's commit
    plain_merge: str = ""  # a commit of what git alone makes of it, markers and all
    contested: tuple[str, ...] = ()  # the paths that were in conflict there

    @property
    def start(self) -> str:
        """The commit from which `commit` differs only by the task's own work."""
        return self.plain_merge or self.base


class Candidate(Value):
    """A commit that may become the tip. It is `parent` itself when nothing changed."""

    commit: str
    parent: str
    tree: str
    parent_tree: str
    merges: str = ""  # its second parent, for a sync

    @property
    def changes_something(self) -> bool:
        return self.tree != self.parent_tree or bool(self.merges)


class Conflict(Value):
    paths: tuple[str, ...]
    detail: str
    parent_tree: str


class Commit(Value):
    id: str
    tree: str
    task_id: str = ""  # that landed it, if one did


class OwnCommit(Value):
    """One that was made for the run's branch, by Conductor or by hand, and did not come from the base."""

    id: str
    said: Mapping[str, str]  # its trailers, if they are this run's
    merged: str = ""  # the base's commit, for a sync


class Landing(Value):
    """A commit on the run's branch, as its trailers describe it."""

    task_id: str
    commit: str
    note: str
    work: str = ""  # a digest of the prompt or command that the plan's file gave the task
    added: Added = NOT_ADDED
