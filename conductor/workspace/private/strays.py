"""What lies in a task's workspace and is not part of its change."""

import contextlib
import filecmp
import os
from collections.abc import Callable, Collection, Iterable, Iterator

from conductor.workspace import files
from conductor.workspace.private.copies import stamp
from conductor.workspace.private.folder import Folder

_MOST_IN_A_FOLDER = 200  # an ignored folder with more files was filled by a program


class FolderStrays:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def edited_copies(self) -> list[str]:
        record, path = self._folder.record, self._folder.path
        touched = (name for name, copied in record.copies.items() if stamp(path / name) not in ("", copied))
        return [name for name in touched if name not in record.papers and self._differs_from_the_users(name)]

    def linked_worktrees(self, added: Iterable[str]) -> list[str]:
        folders = files.with_folders(os.path.dirname(path) for path in added) - {""}
        return [name for name in folders if self._is_linked_worktree(name)]

    def untracked(self, tracked: Collection[str], may_enter: Callable[[str], bool]) -> Iterator[str]:
        known = {*self._folder.record.made, *self._folder.record.copies}
        tracked_folders = files.with_folders(path.rpartition("/")[0] for path in tracked) | {""}
        for parent in tracked_folders:
            for name, is_folder in self._children(parent):
                if name not in tracked and name not in tracked_folders:
                    found = self._files_in(name, may_enter) if is_folder else [name]
                    yield from (path for path in found if path not in known)

    def _differs_from_the_users(self, name: str) -> bool:
        with contextlib.suppress(OSError):
            return not filecmp.cmp(self._folder.path / name, self._folder.lender.root / name, shallow=False)
        return True

    def _is_linked_worktree(self, name: str) -> bool:
        pointer = self._folder.path / name / ".git"
        if not os.path.isfile(pointer):
            return False
        with pointer.open("rb") as file:
            return file.read(4096).split(b"/")[-2:-1] == [b"worktrees"]

    def _files_in(self, top: str, may_enter: Callable[[str], bool]) -> list[str]:
        found: list[str] = []
        waiting = [top]
        while waiting and len(found) <= _MOST_IN_A_FOLDER:
            parent = waiting.pop()
            if may_enter(os.path.basename(parent)) and not os.path.lexists(self._folder.path / parent / "pyvenv.cfg"):
                for name, is_folder in self._children(parent):
                    (waiting if is_folder else found).append(name)
        return found if len(found) <= _MOST_IN_A_FOLDER else []

    def _children(self, parent: str) -> list[tuple[str, bool]]:
        prefix = f"{parent}/" if parent else ""
        with contextlib.suppress(OSError), os.scandir(self._folder.path / parent) as entries:
            return [(prefix + entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
        return []
