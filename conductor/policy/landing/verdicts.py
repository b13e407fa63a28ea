"""The verdict on an item that is built: which checks it needs, what their results mean, and whether it is verified."""

from collections.abc import Iterable
from dataclasses import replace

from conductor.plan.model import Settings
from conductor.policy.errands import Check, FinalReview, Overlay, Survey, check_of
from conductor.policy.facts import CheckResult, Failure, RunFacts
from conductor.policy.findings import Finding
from conductor.policy.landing import blame, inspection, regressions, verification
from conductor.policy.landing.inspection import Assessment
from conductor.policy.landing.items import Item
from conductor.policy.landing.paths import is_document, is_test_file
from conductor.value import Value
from conductor.workspace.change import Candidate, Conflict, Trailer

Missing = Check | Overlay | Survey | FinalReview


class Verdict(Value):
    failure: Failure | None = None
    note: Trailer = ""  # for the commit's trailer and its row alike
    plan_result: CheckResult | None = None
    findings: tuple[Finding, ...] = ()  # that the work lands with or, if it failed, is sent back for

    @property
    def covers(self) -> bool:
        """The plan's check passed on this tree, and so on all that has landed before."""
        return self.plan_result is not None and not self.plan_result.failure


def judge(item: Item, red: bool, run: RunFacts) -> Verdict | Missing:
    """The verdict, or what is missing for one. `red` says that the plan's check already fails beneath the item."""
    if isinstance(item.built, Conflict) and item.request:
        return Verdict(verification.revert_conflict(item.built.detail))
    if isinstance(item.built, Conflict):
        return Verdict(verification.conflict(item.built.paths, item.built.detail))
    if item.rejection:
        return Verdict(item.rejection)
    assessment = item.assessment.adding(inspection.of_clashes(item.clashes, item.task) if item.task else ())
    if objection := _objection(assessment, item):
        return objection
    plan_result = None
    for check in _checks_for(item, run):
        may_fail = not check.task and _may_be_red(item, red)
        result = blame.outcome_of(check, item, run, may_fail=may_fail)
        if isinstance(result, Check):
            return result
        plan_result = None if check.task else result
        if result.failure and not may_fail:
            return Verdict(_as_told(result, item), plan_result=plan_result)
    if not item.task:
        return _after_the_gate(item, run) or Verdict(plan_result=plan_result if run.settings.check else None)
    lost_tests = _lost_tests(plan_result, item, run)
    if isinstance(lost_tests, Check):
        return lost_tests
    assessment = assessment.adding(lost_tests)
    if objection := _objection(assessment, item):
        return objection
    proof = _proof(item, red, run)
    if isinstance(proof, Check | Overlay):
        return proof
    # Review once: rebasing does not change the diff.
    if run.settings.reviewer and not (item.request or item.task.forced or item.reviewed or _is_plain_merge(item)):
        assert isinstance(item.built, Candidate)
        return FinalReview(item.change, item.built, item.assessment.findings)
    findings = (*assessment.findings, *([proof] if proof else []))
    return Verdict(None, _note(item, plan_result, run.settings), plan_result, findings)


def leaves_red(item: Item, red: bool, run: RunFacts) -> bool:
    """Whether the plan's check is expected to fail once the item has landed, as far as is known yet."""
    check = next((check for check in _checks_for(item, run) if not check.task), None)
    results = [result for result in item.results if check and check.is_answered_by(result)]
    if not results:
        return red
    return all(result.failure for result in results) and _may_be_red(item, red)


def _checks_for(item: Item, run: RunFacts) -> list[Check]:
    assert isinstance(item.built, Candidate)
    settings, commit, tree = run.settings, item.built.commit, item.built.tree
    plans = check_of(None, settings, commit, tree)
    if item.request:
        return [replace(plans, occasion=f"request-{item.request.id}")] if settings.check else []
    if item.task:
        own = [check_of(item.task.spec, settings, commit, tree)] if verification.own_checks(item.task) else []
        return [*own, plans] if verification.plan_checks(settings) else own
    if not item.last or run.shared:
        return [plans] if settings.check else []
    # With no check, an empty one still shows that `setup` passes from scratch.
    from_scratch = replace(plans, commands=settings.check or (":",), fresh=True, occasion="fresh")
    return [from_scratch] if settings.check or settings.setup else []


def _is_plain_merge(item: Item) -> bool:
    """A sync to which no musician has added anything."""
    return bool(item.task and item.task.added.by == "sync" and item.change and not item.change.paths)


def _objection(assessment: Assessment, item: Item) -> Verdict | None:
    objection = item.task and inspection.objection(assessment, item.task)
    return Verdict(objection.failure, findings=objection.findings) if objection else None


def _lost_tests(result: CheckResult | None, item: Item, run: RunFacts) -> Iterable[inspection.Concern] | Check:
    """Compares the tests that passed with those on the parent, once all items ahead have landed.

    A revert or a sync is exempt, since the user asked for it.
    """
    assert item.task and isinstance(item.built, Candidate)
    if not result or result.failure or item.request or item.task.added.by == "sync" or run.shared:
        return ()
    before = verification.tallies_on(item.built.parent_tree, result.terms, run)
    if before is None:  # as after a person's commit, an edit of the check, or the loss of the database
        if not verification.may_have_lost_tests(result, run):
            return ()
        parent = check_of(None, run.settings, item.built.parent, item.built.parent_tree)
        on_parent = blame.repeated(replace(parent, purpose="parent"), item.results, run, 0)
        if isinstance(on_parent, Check):
            return on_parent
        before = on_parent.tallies
    return inspection.of_tallies(before, result.tallies, may_lose_tests=item.assessment.may_lose_tests)


def _may_be_red(item: Item, red: bool) -> bool:
    """Whether a failure of the plan's check is expected, and so stops nothing."""
    if not item.task:
        return red and not item.last
    return red or (not item.request and (item.task.forced or item.task.spec.expect_red))


def _as_told(failed: CheckResult, item: Item) -> Failure:
    """A failed check, with what its musician has to know about where it ran."""
    failure = failed.failure
    assert failure
    if failure.name != "CheckFailed" or item.request or not (item.task and item.change):
        return failure
    words = item.task.report or ""
    if verification.is_unexplained(item.change, item.task, words) and failed.status != blame.MISSING_PROGRAM:
        return verification.no_change(words, failure)
    return item.assessment.explaining(verification.on_merged_tree(failure))


def _after_the_gate(item: Item, run: RunFacts) -> Survey | Check | None:
    if not item.last or run.shared:
        return None
    assert isinstance(item.built, Candidate)
    return Survey(item.built) if item.own_checks is None else regressions.next_check(item, run)


def _proof(item: Item, red: bool, run: RunFacts) -> Check | Overlay | Finding | None:
    """With `prove`: whether the checks would have passed without the work, with only its tests in place."""
    task, change = item.task, item.change
    if not (run.settings.prove and task and change) or item.request or task.forced or task.spec.expect_red:
        return None
    owners = [*([task.spec] if task.spec.check else []), *([None] if run.settings.check and not red else [])]
    if not owners or all(map(is_document, change.paths)):
        return None
    if not item.overlay:
        assert isinstance(item.built, Candidate)
        return Overlay(item.built, tuple(filter(is_test_file, change.paths)))
    for owner in owners:
        check = replace(check_of(owner, run.settings, item.overlay.id, item.overlay.tree), purpose="prove")
        result = blame.repeated(check, item.results, run, 0)
        if isinstance(result, Check):
            return result
        if result.failure:
            return None
    detail = "The checks pass without this task's work too, so nothing shows that it did its job."
    return Finding("unproven", detail=detail)


def _note(item: Item, plan_result: CheckResult | None, settings: Settings) -> Trailer:
    """The only code that says whether work lands as verified. The task's own check, if any, has passed by now."""
    assert item.task
    if item.request:
        return "reverted"
    if item.task.forced:
        return "forced"
    if settings.check:
        return "" if plan_result and not plan_result.failure else "unverified"
    return "" if item.task.spec.check else "unverified"
