"""What a run has changed, as git tells it."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TypedDict

from conductor.policy.landing import paths
from conductor.workspace.git import fields, git, readable
from conductor.workspace.repository import Repository

_SUBMODULE = "160000"
_FATES = {"D": "deleted", "M": "changed", "T": "changed", "R": "moved", "A": "added"}


class Diffstat(TypedDict):
    files: int
    added: int
    deleted: int
    tests: dict[str, str]  # and what became of each; a new test is not among them


def diffstats(repository: Repository, commits: list[str], checks: Iterable[str]) -> dict[str, Diffstat]:
    """What runs the tests counts as a test, since narrowing it also makes fewer of them run."""
    scripts = paths.scripts_in(checks)
    known = _known(repository.root, scripts)
    known |= _read(repository, [commit for commit in commits if commit not in known], scripts)
    return {commit: known[commit] for commit in commits}


@lru_cache(maxsize=4)
def _known(_root: Path, _scripts: frozenset[str]) -> dict[str, Diffstat]:
    """A commit never changes, so the page and the MCP server read each one once."""
    return {}


def _read(repository: Repository, commits: list[str], scripts: frozenset[str]) -> dict[str, Diffstat]:
    @cache
    def tests_inside(blob: str) -> str:
        source = git(repository.root, "cat-file", "blob", blob) if blob.strip("0") else ""
        return paths.tests_inside(source)

    def is_test(path: str, commit: str, old: str, new: str, status: str) -> bool:
        if paths.is_manifest(path):
            return bool(git(repository.root, "diff-tree", "-r", f"-G{paths.OF_TESTS}", commit, "--", path))
        if paths.is_test_setting(path):
            return True
        if path in scripts or paths.is_test_file(path):
            return status != "A"
        return paths.may_have_tests_inside(path) and bool(tests_inside(old)) and tests_inside(old) != tests_inside(new)

    shape = ("-z", "--no-walk=unsorted", "--stdin", "-M", "--raw", "--no-abbrev", "--numstat", "--format=@%H")
    log = git(repository.root, "log", *shape, feed="\n".join([*commits, ""])) if commits else ""
    words: Iterator[str] = iter(fields(readable(log)))
    found: dict[str, Diffstat] = {}
    for word in (word.lstrip("\n") for word in words):
        if word.startswith("@"):
            commit = word[1:]
            stat = found[commit] = Diffstat(files=0, added=0, deleted=0, tests={})
        elif word.startswith(":"):
            *modes, old, new, scored = word[1:].split()
            status, path = scored[0], next(words)
            if status == "R":
                next(words)
            if _SUBMODULE in modes:  # its ids are no blobs
                old = new = "0"
            if status in _FATES and is_test(path, commit, old, new, status):
                stat["tests"][path] = _FATES[status]
        elif word:
            added, deleted, path = word.split("\t", 2)
            if not path:  # a rename, whose two names follow
                next(words), next(words)
            stat["files"] += 1
            stat["added"] += int(added) if added.isdecimal() else 0  # a binary file has no lines
            stat["deleted"] += int(deleted) if deleted.isdecimal() else 0
    return found
