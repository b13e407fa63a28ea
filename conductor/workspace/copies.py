"""The user's files that a worktree gets although no commit has them."""

import glob
import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from conductor.workspace import files
from conductor.workspace.git import fields, git


def stamp(path: Path) -> str:
    """Changes when the file does."""
    try:
        facts = path.lstat()
    except OSError:
        return ""
    return f"{facts.st_size} {facts.st_mtime_ns}"


class Copies:
    def __init__(self, root: Path, globs: Sequence[str], sources: Sequence[str], documents: Sequence[str]) -> None:
        self._root = root
        self._globs = globs
        self.sources = self._inside(sources)
        self._papers = self._inside([*sources, *documents])
        self._known: tuple[list[str], set[str]] = ([], set())

    def copy_into(self, worktree: Path, tracked: Collection[str], *, spare: Collection[str]) -> dict[str, str]:
        """Copies them in, but not over the paths in `spare`, and returns the stamp of each copy."""
        papers = self._uncommitted() | {name for name in self.sources if name not in tracked}
        papers = {name for name in papers if (self._root / name).is_file()}
        names = sorted(name for name in papers | self._matches(tracked) if name not in spare)
        for name in names:
            files.copy(self._root, worktree, name, follow=self._is_linked_file(name))
        return {name: stamp(worktree / name) for name in names}

    def _is_linked_file(self, name: str) -> bool:
        """A link to a file that the worktree will not have is copied as that file. Links within a folder stay links."""
        named = name in self._papers or any(Path(name).match(pattern) for pattern in self._globs)
        return named and (self._root / name).is_file()

    def _matches(self, tracked: Collection[str]) -> set[str]:
        names = set()
        for pattern in self._globs:
            for name in self._inside(glob.glob(pattern, root_dir=self._root, recursive=True, include_hidden=True)):
                path = self._root / name
                whole = path.is_dir() and not path.is_symlink()
                names |= {f"{name}/{inner}" for inner in files.listing(path)} if whole else {name}
        return {
            name
            for name in names
            if name not in tracked and not {".git", ".conductor"} & set(name.split("/"))
            if (self._root / name).is_file() or (self._root / name).is_symlink()
        }

    def _uncommitted(self) -> set[str]:
        """The plan's files and documents that are untracked or modified. Git is asked only when one has changed."""
        stamps = [stamp(self._root / name) for name in self._papers]
        if stamps != self._known[0]:
            options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
            lines = fields(git(self._root, "status", *options, "--", *self._papers))
            self._known = (stamps, {line[3:] for line in lines})
        return self._known[1]

    def _inside(self, names: Iterable[str]) -> list[str]:
        relative = (os.path.relpath(self._root / name, self._root) for name in names)
        return [name for name in relative if name.split("/")[0] not in (".", "..")]
