"""After the last proof, the landed tasks' own checks run once more on the tip.

One that now fails is a finding against the task that broke it, which bisection finds. It does not fail the run.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from conductor.plan.model import Task
from conductor.policy import messages
from conductor.policy.actions import Action, RecordFinding
from conductor.policy.errands import Check, check_of
from conductor.policy.events import Surveyed
from conductor.policy.facts import CheckResult, OwnCheck, RunFacts, workdir_of
from conductor.policy.findings import Finding
from conductor.policy.landing import blame
from conductor.policy.landing.items import Item
from conductor.workspace.change import Candidate, Commit


def begin(item: Item, survey: Surveyed, run: RunFacts) -> Item:
    return replace(item, history=survey.history, own_checks=tuple(_still_to_run(survey, run)))


def _still_to_run(survey: Surveyed, run: RunFacts) -> Iterator[OwnCheck]:
    """Each distinct command once, and none that has passed on the tip already."""
    settings, passed = run.settings, {result.terms for result in survey.passes}
    done = {(settings.workdir, command) for command in settings.check}

    def commands_of(task: Task) -> list[tuple[str, str]]:
        return [(workdir_of(task, settings), command) for command in task.check]

    for own in survey.own_checks:
        if check_of(own.task, settings).terms in passed:
            done.update(commands_of(own.task))
    for own in survey.own_checks:
        new = [each for each in commands_of(own.task) if each not in done]
        done.update(new)
        if new:
            yield replace(own, commands=tuple(command for _, command in new))


def next_check(item: Item, run: RunFacts) -> Check | None:
    outcome = _examine(item.own_checks[0], item, run) if item.own_checks else None
    return outcome if isinstance(outcome, Check) else None


def advance(item: Item, run: RunFacts) -> tuple[Item, list[Action]]:
    """Takes each task whose check has its answer off the list."""
    actions: list[Action] = []
    while item.own_checks:
        outcome = _examine(item.own_checks[0], item, run)
        if isinstance(outcome, Check):
            break
        actions += [outcome] if outcome else []
        results = tuple(result for result in item.results if result.owner != item.own_checks[0].task.id)
        item = replace(item, own_checks=item.own_checks[1:], results=results)
    return item, actions


def _examine(own: OwnCheck, item: Item, run: RunFacts) -> Check | RecordFinding | None:
    """None if the check still passes."""
    assert isinstance(item.built, Candidate)

    def tried(task: Task, commit: str, tree: str, rechecks: int) -> Check | CheckResult:
        check = replace(check_of(task, run.settings, commit, tree), purpose="regression")
        return blame.repeated(check, item.results, run, rechecks)

    tip = (item.built.commit, item.built.tree)
    outcome = tried(own.task.model_copy(update={"check": own.commands}), *tip, 0)
    if isinstance(outcome, CheckResult) and outcome.failure:
        # A command may depend on an earlier one of its list, so only the whole list can show a regression.
        outcome = tried(own.task, *tip, run.settings.rechecks)
    if isinstance(outcome, Check):
        return outcome
    if not outcome.failure:
        return None

    # Its own landing is tried too, since the check may fail for a reason that lies in no commit.
    history = item.history
    first = _position(own, history)
    passes, fails = first - 1, len(history) - 1
    while fails - passes > 1:
        middle = (passes + fails) // 2
        result = tried(own.task, history[middle].id, history[middle].tree, 0)
        if isinstance(result, Check):
            return result
        passes, fails = (passes, middle) if result.failure else (middle, fails)
    evidence = messages.account(outcome.failure)
    if fails <= first:
        detail = f"The check of {own.task.id} no longer passes, not even on the commit that it landed with. {evidence}"
        return RecordFinding(Finding("regressed", detail=detail), own.task.id)
    culprit = history[fails]
    detail = f"Since commit {culprit.id[:10]}, the check of {own.task.id} fails. {evidence}"
    return RecordFinding(Finding("regressed", detail=detail), culprit.task_id or own.task.id)


def _position(own: OwnCheck, history: Sequence[Commit]) -> int:
    """Of the newest commit on which the check is known to have passed; 0 is the base."""
    known = (number for number, commit in enumerate(history) if commit.task_id == own.task.id)
    same_tree = (number for number, commit in enumerate(history) if commit.tree == own.tree)
    return max(same_tree, default=max(known, default=0))
