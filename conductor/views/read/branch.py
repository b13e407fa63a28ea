"""What git says of the run's branch: what each commit changed, which tests it touched, and what to do with it."""

from typing import TypedDict

from conductor.refusal import Refusal
from conductor.store.queries import browsing
from conductor.store.queries.reading import fact
from conductor.views.read.changes import Diffstat, diffstats
from conductor.views.read.moment import Moment
from conductor.workspace import base
from conductor.workspace.base import has_work_of
from conductor.workspace.git import git


class ChangedTest(TypedDict):
    path: str
    fate: str
    commit: str
    task_id: str | None


class BranchFacts(TypedDict):
    diffstats: dict[str, Diffstat]  # by commit
    tests: list[ChangedTest]
    next: dict[str, str]  # commands, by label
    merged: bool
    git_problem: str | None


def branch_facts(now: Moment) -> BranchFacts:
    db, commands = now.db, now.commands
    facts = BranchFacts(diffstats={}, tests=[], next={}, merged=False, git_problem=None)
    if not (repository := commands.repository):
        return facts
    checks = [*fact(db, "settings").get("check", []), *browsing.distinct_checks(db)]
    try:
        facts["diffstats"] = diffstats(repository, checks)
        facts["next"] = commands.for_branch((fact(db, "memory") or {}).get("pull_request"))
        if facts["next"] and (onto := base.find(repository, commands.base_setting)):
            facts["merged"] = has_work_of(repository, repository.tip(), onto.commit)
    except Refusal as refusal:
        is_made = (fact(db, "memory") or {}).get("prepared")
        facts["git_problem"] = str(refusal) if is_made else None
    committers = browsing.committers(db)
    facts["tests"] = [
        {"path": path, "fate": fate, "commit": commit, "task_id": committers.get(commit)}
        for commit, stat in facts["diffstats"].items()
        for path, fate in stat["tests"].items()
    ]
    return facts


def author_of(now: Moment, path: str, line: int | None) -> str | None:
    """The task that wrote a line of the branch's tip or, failing that, the last one that changed the file."""
    commands = now.commands
    if not (repository := commands.repository):
        return None
    tip, commits = repository.tip(), []
    if line:
        blamed = git(repository.root, "blame", "--porcelain", f"-L{line},{line}", tip, "--", path, ok=(0, 128))
        commits += blamed.split()[:1]
    commits += git(repository.root, "log", "--max-count=50", "--format=%H", tip, "--", path).split()
    committers = browsing.committers(now.db)
    return next((committers[commit] for commit in commits if commit in committers), None)
