"""The shared workspace: every task works in the user's checkout, which is never cleaned, compared or committed."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from conductor.value import Value
from conductor.workspace.change import Change
from conductor.workspace.files import delete, throwaway_copy
from conductor.workspace.interface import Base, Opened


class SharedWorkspace(Value):
    root: Path

    def try_base(self, base: str) -> Base:
        return Base("", "shared")

    def foreign_imports(self, environ: Mapping[str, str]) -> str | None:
        return None

    def begin(self, base: Base, keeper: Path) -> None:
        pass

    def open_for_task(
        self, task_id: str, path: Path, *, catch_up: bool, for_command: bool = False, named: Sequence[str] = ()
    ) -> Opened:
        return Opened(was_left_alone=True)

    def begin_merge(self, task_id: str, setting: str, given: str) -> None:
        pass

    def path_for_check(self, taken: Collection[str], *, fresh: bool = False) -> Path:
        return self.root

    def open_for_check(self, path: Path, commit: str, *, is_base: bool = False) -> Opened:
        """`setup` runs once, before the first task."""
        return Opened(needs_setup=is_base, was_left_alone=True)

    def remove(self, path: Path) -> None:
        pass

    def open_throwaway(self, path: Path, commit: str) -> Opened:
        """Copies the checkout. `setup` is not run there, since it might point something outside the copy at it."""
        path.mkdir(mode=0o700, parents=True)
        throwaway_copy(self.root, path)
        return Opened()

    def throw_away(self, path: Path) -> None:
        delete(path)

    def work_of_run(self, tip: str, base: str) -> Change:
        return Change("", "")

    def has_moved_from(self, tip: str) -> bool:
        return False

    def mark_set_up(self, path: Path, *, has_failed: bool = False) -> None:
        pass

    def git_folders(self, path: Path) -> tuple[Path, ...]:
        return ()

    def save(self, task_id: str, path: Path, *, session_ended: bool = False) -> Change:
        return Change("", "")

    def strays_of(self, task_id: str, path: Path) -> None:
        return None

    def diff(self, change: Change, *, stat: bool = False, limit: int = 60_000) -> str:
        return ""

    def diff_of_commit(self, commit: str) -> str:
        return ""

    def summary(self) -> str:
        return "The tasks share the project's folder, and nothing is committed."

    def settle_conflicts(self, task_id: str) -> None:
        pass

    def finish(self, task_id: str, path: Path, *, publish_tags: bool = False) -> None:
        pass
