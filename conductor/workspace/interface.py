"""What the daemon may ask of a run's workspaces, whether each task has a private one or all share the project."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from conductor.value import Value
from conductor.workspace.change import Change


class Base(Value):
    """What a new run begins on."""

    commit: str
    tree: str
    unseen: tuple[str, ...] = ()  # the user's uncommitted files, which no task will get
    warnings: tuple[str, ...] = ()
    ref: str = ""  # the branch that it is on, if `base` named one


class Opened(Value):
    needs_setup: bool = False
    conflicts: tuple[str, ...] = ()  # laid out in the files, and not resolved when the work was last saved
    is_new: bool = False  # nothing is left there from earlier
    holds_work: bool = False  # the task has been at work before, so a failure of `setup` may be its doing
    was_left_alone: bool = False  # so a `setup` that an earlier daemon began there still counts


class Strays(Protocol):
    """What lies in a task's workspace and is not part of its change."""

    def edited_copies(self) -> list[str]:
        """The user's own files, which never land, that the task has written to."""

    def linked_worktrees(self, added: Iterable[str]) -> list[str]:
        """Among the folders of these paths."""

    def untracked(self, tracked: Collection[str], may_enter: Callable[[str], bool]) -> Iterator[str]:
        """Once the work is saved, these are the files that git ignores, but for those of `setup` and `copy`."""


class Workspaces(Protocol):
    """Every method may block, and may be called again after a crash.

    No session may be at work in a path that is being opened.
    """

    def try_base(self, base: str) -> Base:
        """Raises Refusal, with the cause, if the project cannot be given workspaces."""

    def foreign_imports(self, environ: Mapping[str, str]) -> str | None:
        """Says so if a check would import the user's checkout in place of the work that it is to test."""

    def begin(self, base: Base, keeper: Path) -> None:
        """Starts the run whose database is `keeper`."""

    def open_for_task(
        self, task_id: str, path: Path, *, catch_up: bool, for_command: bool = False, named: Sequence[str] = ()
    ) -> Opened:
        """Makes the path hold the task's work.

        `catch_up` carries the work onto the branch's tip. `for_command` takes back what a `run` task wrote last time.
        `named` is its `files`, which are its work even if `setup` makes them.
        """

    def begin_merge(self, task_id: str, setting: str, given: str) -> None:
        """Makes the base's new commits a sync's work. `setting` is the plan's `base`, and `given` that of --base."""

    def path_for_check(self, taken: Collection[str], *, fresh: bool = False) -> Path:
        """A free path.

        Fresh checks use other paths than the rest, so that an earlier pass can be repeated in its own workspace.
        """

    def open_for_check(self, path: Path, commit: str, *, is_base: bool = False) -> Opened:
        """Makes the path hold that commit, the copies, what `setup` made, and nothing else."""

    def remove(self, path: Path) -> None:
        """Deletes a private workspace, so that the next one at its path starts from nothing."""

    def open_throwaway(self, path: Path, commit: str) -> Opened:
        """Makes a workspace where nothing is yet, in which a session may do as it likes."""

    def throw_away(self, path: Path) -> None:
        """Deletes a workspace from `open_throwaway`, whatever state it is in."""

    def work_of_run(self, tip: str, base: str) -> Change:
        """All of the run's work as one commit, so that the critic cannot read the musicians' summaries."""

    def has_moved_from(self, tip: str) -> bool:
        """Whether the run's branch is no longer at this commit."""

    def mark_set_up(self, path: Path, *, has_failed: bool = False) -> None:
        """Records all that has changed since the workspace was opened as made by `setup`."""

    def git_folders(self, path: Path) -> tuple[Path, ...]:
        """Those that a session there may write to, for an agent whose sandbox has to be told."""

    def save(self, task_id: str, path: Path, *, session_ended: bool = False) -> Change:
        """Keeps the work under the task's ref. Unless `session_ended`, a musician may still be at it."""

    def strays_of(self, task_id: str, path: Path) -> Strays | None:
        """None unless the path is that task's own workspace."""

    def diff(self, change: Change, *, stat: bool = False, limit: int = 60_000) -> str: ...

    def diff_of_commit(self, commit: str) -> str: ...

    def summary(self) -> str:
        """How things stand in git, for a reader."""

    def settle_conflicts(self, task_id: str) -> None:
        """Accepts the resolutions that keep only one side."""

    def finish(self, task_id: str, path: Path, *, publish_tags: bool = False) -> None:
        """Lets go of the work of a task that has landed."""
