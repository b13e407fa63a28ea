"""Builds, compares and merges git's trees without touching any checkout or its index."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from conductor.value import Value
from conductor.workspace.git import GitError, fields, git, git_bytes, readable

# An entry is a file's "<mode> <object id>", or this for no file.
ABSENT = ""
SUBMODULE = "160000"
STAGES = ("2", "3", "1")  # git's numbers for the entries in `Merge.sides`
NAME, EMAIL = "Conductor", "conductor@localhost"
_IDENTITY = {
    f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in (("NAME", NAME), ("EMAIL", EMAIL))
}
# Given a way to read files, returns the new content of those that change; None deletes one.
Rewrite = Callable[[Callable[[str], bytes | None]], dict[str, bytes | None]]
_last_read: dict[Path, tuple[str, Mapping[str, str]]] = {}  # for each repository, a tree and its entries


class Merge(Value):
    tree: str  # with markers in the files that conflict
    sides: dict[str, list[str]]  # for each path in conflict, the entries of the branch, the change and their ancestor
    detail: str
    labels: tuple[str, ...] = ()  # the words on its markers


def commit_tree(folder: Path, tree: str, message: str, *parents: str) -> str:
    """An unsigned commit for Conductor's own use, which never goes on a branch."""
    options = [word for parent in dict.fromkeys(parents) for word in ("-p", parent)]
    return git(folder, "commit-tree", f"{tree}^{{tree}}", *options, feed=message, env=_IDENTITY)


def commit_as_user(folder: Path, tree: str, message: str, *parents: str, env: Mapping[str, str] | None = None) -> str:
    """A commit as the user would make it. `commit-tree` does not sign unless it is told to."""
    listing = git(folder, "config", "-z", "--get-regexp", r"^(user\.(name|email)|commit\.gpgsign)$", ok=(0, 1))
    config = {key: value if valued else "true" for key, valued, value in (x.partition("\n") for x in fields(listing))}
    signs = config.get("commit.gpgsign", "").lower() not in ("", "false", "no", "off", "0")
    name = config.get("user.name") or NAME
    email = config.get("user.email") or os.environ.get("EMAIL") or EMAIL
    options = [*(["-S"] if signs else []), *(word for parent in parents for word in ("-p", parent))]
    try:
        identity = ("-c", f"user.name={name}", "-c", f"user.email={email}")
        return git(folder, *identity, "commit-tree", *options, tree, feed=message, env=env)
    except GitError as error:
        if not signs:
            raise
        raise GitError(
            f"{error}\nYour git signs commits. Unlock the key so that it signs without asking, "
            "or turn signing off in this repository: git config commit.gpgsign false"
        ) from error


@contextlib.contextmanager
def scratch_index() -> Iterator[dict[str, str]]:
    """The environment in which git works on an index of its own, empty at first."""
    with tempfile.TemporaryDirectory(prefix="conductor-index-") as folder:
        yield {"GIT_INDEX_FILE": f"{folder}/index"}


def set_entries(folder: Path, entries: Mapping[str, str], index: Mapping[str, str], *, like: str) -> None:
    """Puts entries in an index. `like` is any object id: a removal needs as many zeros as it has digits."""
    if entries:
        lines = [f"{entry or '0 ' + '0' * len(like)}\t{path}\0" for path, entry in entries.items()]
        git(folder, "update-index", "-z", "--index-info", feed="".join(lines), env=index)


def edited(folder: Path, tree: str, entries: Mapping[str, str]) -> str:
    """The tree with these entries replaced."""
    if not entries:
        return tree
    with scratch_index() as index:
        git(folder, "read-tree", tree, env=index)
        set_entries(folder, entries, index, like=tree)
        return git(folder, "write-tree", env=index)


def rewritten(folder: Path, tree: str, rewrite: Rewrite) -> str:
    entries = entries_of(folder, tree)

    def read(path: str) -> bytes | None:
        mode, _, blob = entries.get(path, ABSENT).partition(" ")
        return git_bytes(folder, "cat-file", "blob", blob) if mode.startswith("100") else None

    def store(path: str, content: bytes | None) -> str:
        if content is None:
            return ABSENT
        mode = "100755" if entries.get(path, "").startswith("100755") else "100644"
        return f"{mode} {git(folder, 'hash-object', '-w', '--stdin', feed=content)}"

    return edited(folder, tree, {path: store(path, content) for path, content in rewrite(read).items()})


@lru_cache(maxsize=4)  # a commit that has been checked is soon the next task's base
def entries_of(folder: Path, tree: str) -> Mapping[str, str]:
    """`tree` must be an id, of a tree or a commit, and never the name of a ref."""
    try:
        entries = _entries_from(folder, *_last_read[folder], tree)
    except (KeyError, GitError):  # git may have dropped the earlier tree
        lines = (line.partition("\t") for line in fields(git(folder, "ls-tree", "-r", "-z", "--full-tree", tree)))
        entries = {path: f"{about[:6]} {about.rpartition(' ')[2]}" for about, _, path in lines}
    _last_read[folder] = tree, entries
    return entries


def _entries_from(folder: Path, earlier: str, known: Mapping[str, str], tree: str) -> Mapping[str, str]:
    """A landing changes few files of many, so it is quicker to ask git only for those."""
    entries = dict(known)
    for path, (_, entry) in differences(folder, earlier, tree).items():
        if entry:
            entries[path] = entry
        else:
            del entries[path]
    return entries


def differences(folder: Path, old: str, new: str) -> dict[str, tuple[str, str]]:
    """The old and the new entry of each path that differs."""
    # Git reads the index even for this, and the real one may be large or damaged.
    options = ("-r", "-z", "--no-renames", "--ignore-submodules=none")
    items = fields(git(folder, "diff-tree", *options, old, new, env={"GIT_INDEX_FILE": "/nonexistent/index"}))
    found = {}
    for about, path in zip(items[::2], items[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, status = about[1:].split()
        found[path] = (
            ABSENT if status == "A" else f"{old_mode} {old_id}",
            ABSENT if status == "D" else f"{new_mode} {new_id}",
        )
    return found


def distance(folder: Path, old: str, new: str) -> int:
    """How many files and lines differ."""
    lines = [line.split("\t") for line in fields(git(folder, "diff-tree", "-r", "-z", "--numstat", old, new))]
    return len(lines) + sum(int(count) for line in lines for count in line[:2] if count.isdigit())


def merge(folder: Path, base: str, commit: str, onto: str) -> Merge:
    """Applies the difference between `base` and its descendant `commit` to `onto`."""
    # Git before 2.40 cannot be told the merge base, so `onto` is given a history in which it can only be `base`.
    landed = commit_tree(folder, onto, "What has landed", base)
    drivers = _plain_drivers(folder, landed, commit)
    output = git(folder, *drivers, "merge-tree", "--write-tree", "-z", landed, commit, ok=(0, 1))
    if not output:
        raise GitError(f"Git could not merge {commit} onto {onto} in {folder}. Check the repository: git fsck")
    files, clashed, messages = output.partition("\0\0")
    tree, *stages = files.rstrip("\0").split("\0")
    sides: dict[str, list[str]] = {}
    for line in stages:
        about, _, path = line.partition("\t")
        entry, _, stage = about.rpartition(" ")
        sides.setdefault(path, [ABSENT] * len(STAGES))[STAGES.index(stage)] = entry
    said = [text.strip() for text in messages.split("\0") if text.startswith("CONFLICT") and text.endswith("\n")]
    detail = "\n".join(said).replace(landed, "the branch").replace(commit, "this task's work")
    if not clashed:
        return Merge(tree, sides, "")
    return Merge(tree, sides, readable(detail or "The changes conflict."), (landed, commit))


def apply(folder: Path, old: str, new: str, onto: str) -> Merge:
    """As `merge`, for any three trees."""
    if old in (new, onto):
        return Merge(git(folder, "rev-parse", f"{onto if old == new else new}^{{tree}}"), {}, "")
    base = commit_tree(folder, old, "Before")
    return merge(folder, base, commit_tree(folder, new, "After", base), onto)


def _plain_drivers(folder: Path, ours: str, theirs: str) -> list[str]:
    """Options that put git's own merge in the place of the user's drivers. One like `merge=ours` drops a side."""
    keys = fields(git(folder, "config", "-z", "--name-only", "--get-regexp", r"^merge\..*\.driver$", ok=(0, 1)))
    # `merge-file` exits with the number of conflicts, or 255 for a binary file, which git would take for a crash.
    driver = f"git merge-file -L {ours} -L base -L {theirs} %A %O %B || exit 1"
    return [word for key in keys for word in ("-c", f"{key}={driver}")]
