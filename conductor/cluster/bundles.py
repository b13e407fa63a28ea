"""Commits as a file."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from conductor.workspace import trees
from conductor.workspace.git import git
from conductor.workspace.private import own_git
from conductor.workspace.private.lender import Lender

_PARCEL = "refs/parcel"


def pack(lender: Lender, bundle: Path, commits: Iterable[str], had: Iterable[str]) -> None:
    """Leaves out the history of those commits that the other side `had`, as far as they are known here."""
    wanted = list(commits)
    # A commit of its own, since git refuses to write a bundle with nothing in it.
    parcel = trees.commit_tree(lender.root, wanted[0], "For another machine", *wanted)
    about = git(lender.root, "cat-file", "--batch-check", feed="".join(f"{commit}\n" for commit in had))
    known = [words[0] for words in map(str.split, about.splitlines()) if words[1] == "commit"]
    # A bundle needs a ref. It is made in a repository of its own, so that nobody else ever sees it.
    with tempfile.TemporaryDirectory(prefix="conductor-bundle-") as folder:
        own_git.create(Path(folder, ".git"), lender, {}, parcel)
        own_git.write_ref(Path(folder, ".git"), _PARCEL, parcel)
        git(Path(folder), "bundle", "create", "--quiet", str(bundle), _PARCEL, "--not", *known)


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
