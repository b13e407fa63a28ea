"""The commits on a run's branch: the trailers that they are written with, and reading them back."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, get_args

from conductor.plan.added import NOT_ADDED, Added, AddedBy
from conductor.workspace.change import Commit, Landing, OwnCommit, Trailer
from conductor.workspace.git import fields, git
from conductor.workspace.naming import trailer, trailers
from conductor.workspace.repository import Repository

# A run's own commits as they were last read, by its root, name and start: the end that they led to, and the commits.
_last_read: dict[tuple[Path, str, str], tuple[str, list[OwnCommit]]] = {}


class Logged(NamedTuple):
    id: str
    tree: str
    parents: list[str]
    message: str


def log(repository: Repository, *options: str) -> list[Logged]:
    found = []
    for item in fields(git(repository.root, "log", "-z", "--format=%H %T %P%n%B", *options, "--")):
        ids, _, text = item.partition("\n")
        commit, tree, *parents = ids.split()
        found.append(Logged(commit, tree, parents, text))
    return found


def message(
    repository: Repository, subject: str, task_id: str, *, work: str = "", note: str = "", added: Added = NOT_ADDED
) -> str:
    """A commit's message, which ends with the trailers that `landings` reads."""
    facts = {
        "Task": task_id,
        "Run": repository.name,
        "Added": added.by,
        "For": added.for_task,
        "Work": work,
        "Note": note,
    }
    text = subject.replace("\0", "").strip() or f"Task {task_id}"
    return f"{text}\n\n" + "".join(trailer(key, value) for key, value in facts.items() if value)


def own_commits(repository: Repository) -> list[OwnCommit]:
    """Oldest first. What a sync brought in is left out, even where an earlier run of this name made it."""
    return [commit for start, end in repository.spans() for commit in reversed(_own_commits(repository, start, end))]


def _own_commits(repository: Repository, start: str, end: str) -> list[OwnCommit]:
    """Newest first. Of a branch that has only grown, only what is new is read."""
    key = repository.root, repository.name, start
    old_end, old = _last_read.get(key, (start, []))
    found, below = _walk(repository, end, start, old_end)
    if old and below != {old_end}:
        found, old = _walk(repository, end, start)[0], []
    if found:
        _last_read[key] = end, found + old
    return found + old


def _walk(repository: Repository, end: str, *stops: str) -> tuple[list[OwnCommit], set[str]]:
    """Also returns the commits right below those that were found."""
    found, reached = [], {end}
    for commit in log(repository, "--topo-order", "--ignore-missing", end, "--not", *stops):
        if commit.id in reached:
            said, parents = _own_trailers(repository, commit), commit.parents
            merged = parents.pop() if said.get("Added") == "sync" and parents[1:] else ""
            reached.update(parents)
            found.append(OwnCommit(commit.id, said, merged))
    return found, reached - {commit.id for commit in found}


def landings(repository: Repository) -> list[Landing]:
    """The commits of the run's tasks, oldest first."""
    found = []
    for commit in own_commits(repository):
        if "Task" in (said := commit.said):
            note = said.get("Note", "")
            known = note if note in get_args(Trailer) else "unverified"
            found.append(Landing(said["Task"], commit.id, known, said.get("Work", ""), _added_by(said)))
    return found


def history(repository: Repository, tip: str) -> tuple[Commit, ...]:
    """The commits that the branch has been at, from where it was last cut to `tip`."""
    base, _ = repository.spans()[-1]
    later = [
        Commit(commit.id, commit.tree, _own_trailers(repository, commit).get("Task", ""))
        for commit in log(repository, "--first-parent", "--reverse", f"{base}..{tip}")
    ]
    return (Commit(base, repository.tree_of(base)), *later)


def _own_trailers(repository: Repository, commit: Logged) -> dict[str, str]:
    """Empty for a commit that a person or another run made."""
    said = trailers(commit.message)
    return said if said.get("Run") == repository.name else {}


def _added_by(said: Mapping[str, str]) -> Added:
    return next((Added(by, said.get("For", "")) for by in get_args(AddedBy) if by == said.get("Added")), NOT_ADDED)
