"""The verdict on an item that is built: which checks it needs, what their results mean, and whether it is verified."""

import zlib

from conductor.plan.model import Settings, Task
from conductor.policy import verification
from conductor.policy.errands import Check, FinalReview
from conductor.policy.facts import CheckResult, Failure, RunFacts
from conductor.policy.items import Item
from conductor.value import Value
from conductor.workspace.change import Candidate, Conflict, Trailer


class Verdict(Value):
    failure: Failure | None = None
    note: Trailer = ""  # for the commit's trailer and its row alike
    plan_result: CheckResult | None = None

    @property
    def covers(self) -> bool:
        """The plan's check passed on this tree, and so on all that has landed before."""
        return self.plan_result is not None and not self.plan_result.failure


def judge(item: Item, red: bool, run: RunFacts) -> Verdict | Check | FinalReview:
    """The verdict, or what is missing for one. `red` says that the plan's check already fails beneath the item."""
    if isinstance(item.built, Conflict):
        return Verdict(verification.conflict(item.built.paths, item.built.detail))
    if item.rejection:
        return Verdict(item.rejection)
    for check in _checks_for(item, run.settings):
        result = _result_of(check, item)
        if not result:
            return check
        if result.failure and (check.task or not _may_be_red(item, red)):
            return Verdict(result.failure, plan_result=None if check.task else result)
    # Review once: rebasing does not change the diff.
    if run.settings.reviewer and item.task and not (item.request or item.task.forced or item.reviewed):
        return FinalReview(item.change)
    result = plan_result(item, run.settings)
    return Verdict(None, _note(item, result, run.settings), result)


def plan_result(item: Item, settings: Settings) -> CheckResult | None:
    return next((_result_of(check, item) for check in _checks_for(item, settings) if not check.task), None)


def check_of(task: Task | None, settings: Settings, commit: str = "", tree: str = "", occasion: str = "") -> Check:
    """A task's own check, or the plan's."""
    commands = task.check if task else settings.check
    workdir = task.workdir if task and task.workdir is not None else settings.workdir
    terms = zlib.crc32(repr((commands, workdir, settings.setup, task is None)).encode())
    return Check(commands, task, commit, tree, f"{terms:08x}", occasion)


def _checks_for(item: Item, settings: Settings) -> list[Check]:
    assert isinstance(item.built, Candidate)
    owners: list[Task | None] = []
    if item.task and not item.request and verification.own_checks(item.task):
        owners.append(item.task.spec)
    if verification.plan_checks(settings) or (settings.check and (item.request or not item.task)):
        owners.append(None)
    occasion = f"request-{item.request.id}" if item.request else ""
    return [check_of(owner, settings, item.built.commit, item.built.tree, occasion) for owner in owners]


def _result_of(check: Check, item: Item) -> CheckResult | None:
    return next((each for each in reversed(item.results) if (each.tree, each.terms) == (check.tree, check.terms)), None)


def _may_be_red(item: Item, red: bool) -> bool:
    """Whether a failure of the plan's check lets the item land all the same."""
    if not item.task:
        return False
    return red or (not item.request and (item.task.forced or item.task.spec.expect_red))


def _note(item: Item, plan_result: CheckResult | None, settings: Settings) -> Trailer:
    """The one place that says whether work lands as verified. Its own check, if it has one, has passed by now."""
    if item.request:
        return "reverted"
    if item.task and item.task.forced:
        return "forced"
    if settings.check:
        return "" if plan_result and not plan_result.failure else "unverified"
    return "" if item.task and item.task.spec.check else "unverified"
