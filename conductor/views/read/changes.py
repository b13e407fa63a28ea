"""What a run has changed, as git tells it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TypedDict

from conductor.policy.paths import is_test_file, is_test_setting
from conductor.refusal import Refusal
from conductor.store.queries import present
from conductor.views.read.moment import Moment
from conductor.workspace.git import fields, git, readable
from conductor.workspace.repository import Repository
from musician.states import State

# These hold much besides the test script, so they count only where a line that speaks of tests has changed.
_MANIFEST = re.compile(r"(^|/)(package\.json|deno\.jsonc?|pyproject\.toml|setup\.cfg|Makefile|[Jj]ustfile)$")
_OF_TESTS = "[^a-z]test|^test|pytest|unittest|vitest|jest|mocha|addopts|check|lint|verify"
# In a check: the program that a command begins with, or the script that it gives an interpreter.
_SCRIPT = re.compile(r"(?:^|[;&|\n])\s*(?:\w+=\S*\s+)*(?:(?:(?:ba)?sh|python3?|node|ruby)\s+(?:-\S+\s+)*)?([\w./-]+)")
# In Rust and Zig, tests stand at the foot of the source file that they test.
_FIRST_INLINE_TEST = re.compile(r'^[ \t]*(#\[cfg\(test\)\]\s*mod \w+ \{|#\[[\w:]*test\b|test ["{])', re.M)
_SUBMODULE = "160000"
_FATES = {"D": "deleted", "M": "changed", "T": "changed", "R": "moved", "A": "added"}


class Diffstat(TypedDict):
    files: int
    added: int
    deleted: int
    tests: dict[str, str]  # and what became of each; a new test is not among them


def diffstats(repository: Repository, checks: Iterable[str]) -> dict[str, Diffstat]:
    """Of each commit on the run's branch, oldest first. What runs the tests counts as a test: narrowing it does too."""
    span = f"{repository.base()}..{repository.tip()}"
    scripts = {word.removeprefix("./") for check in checks for word in _SCRIPT.findall(check)}

    @cache
    def tests_inside(blob: str) -> str:
        source = git(repository.root, "cat-file", "blob", blob) if blob.strip("0") else ""
        return source[first.start() :].strip() if (first := _FIRST_INLINE_TEST.search(source)) else ""

    def is_test(path: str, commit: str, old: str, new: str, status: str) -> bool:
        if _MANIFEST.search(path):
            return bool(git(repository.root, "diff-tree", "-r", f"-G{_OF_TESTS}", commit, "--", path))
        if is_test_setting(path):
            return True
        if path in scripts or is_test_file(path):
            return status != "A"
        return path.endswith((".rs", ".zig")) and bool(tests_inside(old)) and tests_inside(old) != tests_inside(new)

    shape = ("-z", "--reverse", "-M", "--raw", "--no-abbrev", "--numstat", "--format=@%H")
    log = git(repository.root, "log", *shape, span, "--")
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


def diff_of(now: Moment, task_id: str) -> dict[str, str]:
    """A task's commit, or else its work as it was last saved."""
    run = now.commands
    if not run.root or not run.branch:
        return {"about": "In the shared workspace nothing is committed, so there is no diff.", "diff": ""}
    repository = Repository(run.root, run.name)
    task = present.task(now.db, task_id)
    landing = task and task["state"] == State.COMPLETE and task["landing"]
    try:
        if landing:
            return {"about": f"Landed as {landing[:10]}.", "diff": repository.diff(f"{landing}^", landing)}
        if ref := repository.saved(task_id):
            base = git(run.root, "merge-base", ref, repository.tip())
            return {"about": f"Not landed. Last saved under {ref}.", "diff": repository.diff(base, ref)}
    except Refusal as refusal:
        return {"about": str(refusal), "diff": ""}
    return {"about": "It has landed no change, and none is saved.", "diff": ""}
