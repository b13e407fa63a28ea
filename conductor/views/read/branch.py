"""What git says of the run's branch: what each commit changed, which tests it touched, and what to do with it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TypedDict

from conductor.refusal import Refusal
from conductor.store.queries import browsing
from conductor.store.queries.reading import fact
from conductor.views.read.changes import Diffstat, diffstats
from conductor.views.read.moment import Moment
from conductor.workspace.commits import own_commits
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
    if not (repository := now.repository):
        return facts
    try:
        facts["diffstats"] = diffstats(repository, [commit.id for commit in own_commits(repository)], _checks(now))
        steps = commands.for_branch(repository, (fact(db, "memory") or {}).get("pull_request"))
        facts["next"], facts["merged"] = steps.commands, steps.merged
    except Refusal as refusal:
        is_made = (fact(db, "memory") or {}).get("prepared")
        facts["git_problem"] = str(refusal) if is_made else None
    facts["tests"] = changed_tests(now, facts["diffstats"])
    return facts


def diffstats_of(now: Moment, commits: Iterable[str | None]) -> dict[str, Diffstat]:
    """For a view that shows only these. Empty if git cannot tell."""
    with suppress(Refusal):
        if now.repository and (wanted := [commit for commit in commits if commit]):
            return diffstats(now.repository, wanted, _checks(now))
    return {}


def changed_tests(now: Moment, stats: dict[str, Diffstat]) -> list[ChangedTest]:
    changed = [(commit, path, fate) for commit, stat in stats.items() for path, fate in stat["tests"].items()]
    committers = browsing.committers(now.db) if changed else {}
    return [
        {"path": path, "fate": fate, "commit": commit, "task_id": committers.get(commit)}
        for commit, path, fate in changed
    ]


def _checks(now: Moment) -> list[str]:
    return [*fact(now.db, "settings").get("check", []), *browsing.distinct_checks(now.db)]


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
