"""Fills a worktree's submodules, and finds work inside them, which no commit of the project can hold."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from conductor.workspace import trees
from conductor.workspace.git import GitError, fields, git


def among(entries: Mapping[str, str]) -> dict[str, str]:
    """The commit of each submodule."""
    return {name: entry[7:] for name, entry in entries.items() if entry.startswith(trees.SUBMODULE)}


def declared(folder: Path) -> set[str]:
    if not (folder / ".gitmodules").is_file():
        return set()
    listing = git(folder, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$", ok=(0, 1))
    return {item.partition("\n")[2] for item in fields(listing)}


def check_out(folder: Path, original: Path, entries: Mapping[str, str]) -> set[str]:
    """Puts every submodule, at any depth, at its commit. Returns the paths that they track, and their .git."""
    tracked = set()
    for name, commit in among(entries).items():
        module = folder / name
        if not _from_nearby(module, original / name, commit):
            if name not in declared(folder):
                continue
            git(folder, "submodule", "update", "--init", "--force", "--checkout", "--", name)
        inner = trees.entries_of(module, commit)
        tracked |= {f"{name}/{path}" for path in (".git", *inner, *check_out(module, original / name, inner))}
    return tracked


def _from_nearby(module: Path, original: Path, commit: str) -> bool:
    """The user's own copy needs no network and no login, and has the commits that they have not pushed."""
    if not (module / ".git").exists():
        if not (original / ".git").exists() or any(module.iterdir()):
            return False
        git(module, "-c", "protocol.file.allow=always", "clone", "--quiet", "--no-checkout", str(original), ".")
        if url := git(original, "config", "remote.origin.url", ok=(0, 1)):
            git(module, "config", "remote.origin.url", url)
    with contextlib.suppress(GitError):
        git(module, "--git-dir=.git", "checkout", "--quiet", "--force", "--detach", commit)
        return True
    return False


def holds_work(module: Path, expected: str | None) -> bool:
    """Whether it has edits, or is at a commit that nobody else could fetch."""
    if not (module / ".git").exists():
        return False
    if git(module, "status", "--porcelain", "--untracked-files=normal"):
        return True
    head = git(module, "rev-parse", "HEAD")
    return head != expected and not git(module, "for-each-ref", "--count=1", "--contains", head, "refs/remotes")


def store_files(module: Path, git_dir: Path) -> str:
    """Writes a submodule's files as a tree of the project's own repository."""
    with trees.scratch_index() as index:
        env = {**index, "GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(module)}
        git(module, "add", "--all", env=env)
        return git(module, "write-tree", env=env)


def restore_files(module: Path, git_dir: Path, tree: str) -> None:
    module.mkdir(parents=True, exist_ok=True)
    before = store_files(module, git_dir)
    with trees.scratch_index() as index:
        env = {**index, "GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(module)}
        git(module, "read-tree", before, env=env)
        git(module, "read-tree", "--reset", "-u", tree, env=env)
