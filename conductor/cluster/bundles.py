"""Commits as a file."""

from collections.abc import Iterable
from pathlib import Path

from conductor.workspace import trees
from conductor.workspace.git import git

# A bundle needs a ref. This one is private to a worktree, so nobody else ever sees it.
_PARCEL = "refs/worktree/parcel"


def pack(worktree: Path, bundle: Path, commits: Iterable[str], had: Iterable[str]) -> None:
    """Leaves out the history of those commits that the other side `had`, as far as they are known here."""
    wanted = list(commits)
    # A commit of its own, since git refuses to write a bundle with nothing in it.
    parcel = trees.commit_tree(worktree, wanted[0], "For another machine", *wanted)
    git(worktree, "update-ref", _PARCEL, parcel)
    about = git(worktree, "cat-file", "--batch-check", feed="".join(f"{commit}\n" for commit in had))
    known = [words[0] for words in map(str.split, about.splitlines()) if words[1] == "commit"]
    git(worktree, "bundle", "create", "--quiet", str(bundle), _PARCEL, "--not", *known)


def unpack(repository: Path, bundle: Path) -> None:
    git(repository, "bundle", "unbundle", str(bundle))
    bundle.unlink()


def read_at(path: Path, offset: int, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


def write_at(path: Path, offset: int, data: bytes) -> None:
    """The file ends with these bytes, so that to write them again does no harm."""
    path.touch(0o600)
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)
        file.truncate()
