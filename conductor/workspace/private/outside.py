"""Writes and reads a workspace's files with the user's repository and an index of Conductor's own.

Objects go straight to the user's repository, and nothing under the workspace's .git is read or run. Only commands that
leave HEAD alone belong here: `git checkout` would move the user's.
"""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from conductor.value import Value
from conductor.workspace import files, locks, trees
from conductor.workspace.git import GitError, fields, git, git_with_warnings

_UNREADABLE_FOLDER = re.compile(r"(?m)^warning: could not open directory '(.*)/': Permission denied")
_SEED = ".conductor-seed"


class Stored(Value):
    tree: str
    unreadable: list[str]  # the files and folders that it lacks for that reason


class Outside(Value):
    git_dir: Path
    path: Path
    index: Path  # of the files as they were handed over

    def git(self, *args: str, feed: str = "") -> str:
        return git(self.path, *self._options, *args, feed=feed, env=self._env)

    def check_out(self, tree: str, *, replacing: str | None = None) -> None:
        """Makes the tracked files those of a tree. Those that only `replacing` has are deleted too."""
        locks.outwait(self.index.with_name(f"{self.index.name}.lock"))
        try:
            self._read_trees(tree, replacing)
        except GitError:  # the index may be damaged, and only saves time
            self.index.unlink(missing_ok=True)
            self._read_trees(tree, replacing)

    def write_files(self, entries: Mapping[str, str]) -> None:
        """Writes these files without tracking them."""
        with self.draft(empty=True) as draft:
            draft.enter(entries, like=next(iter(entries.values()))[7:])
            draft.git("checkout-index", "--all", "--force")

    def enter(self, entries: Mapping[str, str], *, like: str) -> None:
        trees.set_entries(self.path, entries, self._env, like=like)

    @contextlib.contextmanager
    def draft(self, *, empty: bool = False) -> Iterator["Outside"]:
        """The same files with a copy of the index, which is thrown away."""
        with tempfile.TemporaryDirectory(prefix="draft-", dir=self.index.parent) as folder:
            if not empty:
                shutil.copy2(self.index, Path(folder, "index"))  # git compares the files' times with the index's own
            yield replace(self, index=Path(folder, "index"))

    def store(
        self,
        given_tree: str,
        *,
        forced: Collection[str] = (),
        untracked: Collection[str] = (),
        skipped: Collection[str] = (),
        submodules: Collection[str] = (),
    ) -> Stored:
        """Writes all that is not ignored as a tree.

        `forced` paths are taken although they are ignored. `untracked` ones count as new, so they go if they are
        ignored. `skipped` ones stay as they were handed over. Any repository but `submodules` gives its plain files.
        """
        if not self._has_sound_index():
            self.index.unlink(missing_ok=True)
            self.git("read-tree", given_tree)
        with self.draft() as draft:
            draft.enter(dict.fromkeys(untracked, trees.ABSENT), like=given_tree)
            changed, unreadable = draft._changed_paths(submodules, like=given_tree)
            changed |= {name for name in forced if self._is_storable(name, submodules)}
            changed -= {*skipped}
            unreadable |= {name for name in changed if _is_unreadable(self.path / name)}
            changed = {name for name in changed if not files.with_folders([name]) & unreadable}
            present = sorted(name for name in changed if self._is_storable(name, submodules))
            draft.enter(dict.fromkeys(changed.difference(present), trees.ABSENT), like=given_tree)
            if present:
                # Not `git add`, which runs `git status` inside each submodule, and so whatever its settings name.
                options = ("--add", "--remove", "--replace", "-z", "--stdin")
                draft.git("update-index", *options, feed="".join(f"{name}\0" for name in present))
            return Stored(draft.git("write-tree"), sorted(unreadable))

    def _changed_paths(self, submodules: Collection[str], *, like: str) -> tuple[set[str], set[str]]:
        """Those that are new, edited or gone, and the folders that cannot be read."""
        command = (*self._options, "ls-files", "-z", "--others", "--modified", "--exclude-standard")
        opened: set[str] = set()
        while True:
            output, warnings = git_with_warnings(self.path, *command, env=self._env)
            names = fields(output)
            nested = {name[:-1] for name in names if name.endswith("/")} - {*submodules} - opened
            if not nested:
                return {name.removesuffix("/") for name in names}, set(_UNREADABLE_FOLDER.findall(warnings))
            # Git walks into a nested repository once the index has a file there. It is then found to be gone.
            blob = self.git("hash-object", "-w", "--stdin")
            self.enter({f"{name}/{_SEED}": f"100644 {blob}" for name in nested}, like=like)
            opened |= nested

    def _is_storable(self, name: str, submodules: Collection[str]) -> bool:
        if files.is_behind_link(self.path, name):
            return False
        path = self.path / name
        return os.path.islink(path) or os.path.isfile(path) or (name in submodules and os.path.isdir(path))

    def _has_sound_index(self) -> bool:
        with contextlib.suppress(FileNotFoundError), self.index.open("rb") as file:
            return file.read(4) == b"DIRC"
        return False

    def _read_trees(self, tree: str, replacing: str | None) -> None:
        if replacing:
            self.git("read-tree", "--reset", replacing)
        self.git("read-tree", "--reset", "-u", tree)

    @property
    def _options(self) -> tuple[str, ...]:
        # The user's setting is about the disk that their checkout is on, which may be another.
        return ("-c", f"core.fileMode={files.keeps_modes(self.index.parent)}")

    @property
    def _env(self) -> dict[str, str]:
        return {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.path), "GIT_INDEX_FILE": str(self.index)}


def _is_unreadable(path: Path) -> bool:
    try:
        path.lstat()
    except PermissionError:
        return True
    except OSError:
        return False
    return not path.is_symlink() and not os.access(path, os.R_OK)
