"""Turns a linked worktree that 0.1.0 left into a private repository, with all that was in it.

Git's folder for the linked worktree is deleted last, so a conversion that was killed is simply done again.
"""

import json
import os
import shutil
from pathlib import Path

from conductor.folders import matching
from conductor.workspace import files, locks
from conductor.workspace.git import SYMBOLIC, git
from conductor.workspace.private import own_git
from conductor.workspace.private.copies import Copies
from conductor.workspace.private.folder import Folder, Record, records_of
from conductor.workspace.private.lender import Lender

_OLD_RECORD = "conductor.json"
_NOT_KEPT = (_OLD_RECORD, "commondir", "gitdir", "locked", "config.worktree", "refs", "reftable", "HEAD", "modules")


def convert(path: Path, lender: Lender, copies: Copies) -> None:
    """Does nothing unless the path is such a worktree."""
    if not _linked_dir(path, lender):
        return
    with locks.exclusive(lender.common_dir):
        old_dir = _linked_dir(path, lender)
        if not old_dir:
            return
        if path.is_dir() and not Folder.find(path, lender):
            _convert(path, old_dir, lender, copies)
        files.delete(old_dir)  # `git worktree prune` would take the user's own too


def _linked_dir(path: Path, lender: Lender) -> Path | None:
    """The folder in which git keeps the worktree's HEAD and index, and 0.1.0 its record."""
    for record in matching(lender.common_dir, f"worktrees/*/{_OLD_RECORD}"):
        if _target_of(record.with_name("gitdir")) == (path / ".git").resolve():
            # In a copy of the project, the worktree is still the original's.
            owner = _target_of(path / ".git")
            return None if owner and owner.exists() and owner != record.parent.resolve() else record.parent
    return None


def _convert(path: Path, old_dir: Path, lender: Lender, copies: Copies) -> None:
    try:
        record = Record(**json.loads((old_dir / _OLD_RECORD).read_bytes()))
    except ValueError:
        return  # without a record it counts as broken, and its files are set aside
    record.tree = record.snapshot or record.base
    for name in record.copies.keys() & {*copies.sources, *copies.documents}:
        if (lender.root / name).is_file():
            record.papers[name] = copies.digest(name, (lender.root / name).read_bytes())
    folder = Folder(path, lender, record)
    records_of(path).mkdir(parents=True, exist_ok=True)

    def ask(*question: str) -> str:
        return git(lender.root, f"--git-dir={old_dir}", *question, ok=(0, 1, 128))

    branch = ask("symbolic-ref", "--quiet", "HEAD")
    head = f"{SYMBOLIC}{branch}" if branch else ask("rev-parse", "--verify", "--quiet", "HEAD") or record.base
    folder.make_git(lender.refs(), head)
    shutil.copytree(old_dir, folder.git_dir, ignore=shutil.ignore_patterns(*_NOT_KEPT), dirs_exist_ok=True)
    if (old_dir / "logs/HEAD").is_file():
        shutil.copyfile(old_dir / "logs/HEAD", folder.git_dir / "logs/HEAD")
    # As refs, since a reftable's log cannot be copied.
    for commit in set(ask("rev-list", "--walk-reflogs", "HEAD", "--").split()):
        own_git.write_ref(folder.git_dir, f"refs/visited/{commit}", commit)
    (folder.git_dir / "logs").mkdir(exist_ok=True)
    _move_submodules_home(path, old_dir)
    folder.write_record()


def _move_submodules_home(path: Path, old_dir: Path) -> None:
    """A submodule that was cloned from its remote has its git folder in the one that is about to go."""
    if not (old_dir / "modules").is_dir():
        return
    for name in sorted((name for name in files.listing(path) if name.endswith("/.git")), key=len, reverse=True):
        git_dir = _target_of(path / name)
        if git_dir and git_dir.is_relative_to(old_dir.resolve()):
            git(Path("/"), "config", "--file", str(git_dir / "config"), "--unset", "core.worktree", ok=(0, 5))
            (path / name).unlink()
            shutil.move(git_dir, path / name)


def _target_of(pointer: Path) -> Path | None:
    """Where a `.git` file or a `gitdir` file leads."""
    if not pointer.is_file():
        return None
    return (pointer.parent / os.fsdecode(pointer.read_bytes()).removeprefix("gitdir: ").rstrip("\n")).resolve()
