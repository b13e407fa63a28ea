"""How an item moves through the merge queue: what each report of its errands means, and how it leaves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from conductor.policy import errands, events, remarks
from conductor.policy.actions import (
    Action,
    AddHold,
    ForgetLanding,
    LiftHold,
    RecordCheck,
    RecordFinding,
    RecordLanding,
    Remember,
    Tell,
    Wake,
    WithdrawFindings,
)
from conductor.policy.events import QueueEvent
from conductor.policy.facts import LANDING, CheckResult, Failure, Hold, RunFacts
from conductor.policy.findings import Finding
from conductor.policy.landing import blame, inspection, regressions, right_of_way, verification
from conductor.policy.landing.items import Item
from conductor.policy.landing.queue import Order, Queue, orders
from conductor.policy.landing.verdicts import Verdict
from conductor.workspace.change import Candidate, Conflict

Step = tuple[Queue, list[Action]]


def react(queue: Queue, task_id: str, work: errands.QueueWork, event: QueueEvent, run: RunFacts) -> Step:
    """Takes in an errand's report. One that the item no longer needs is dropped."""
    order = next((order for order in orders(queue, run) if order.item.task_id == task_id), None)
    if not order or (order.work != work and not isinstance(event, events.Checked)):
        return queue, []
    item = order.item
    match event:
        case events.Saved():
            return _saved(queue, item, event, run)
        case events.Built(built, on_tip, passes, clashes):
            queue = replace(queue, tip_tree=built.parent_tree) if on_tip else queue
            return queue.updated(replace(item, built=built, clashes=clashes, results=(*passes, *item.results))), []
        case events.Checked(result):
            return _checked(queue, item, result, run)
        case events.Overlaid(commit, passes):
            return queue.updated(replace(item, overlay=commit, results=(*passes, *item.results))), []
        case events.Surveyed():
            return queue.updated(regressions.begin(item, event, run)), [WithdrawFindings("regressed")]
        case events.Approved(feedback):
            assessment = item.assessment.adding(inspection.of_approval(feedback))
            return queue.updated(replace(item, reviewed=True, assessment=assessment)), remarks.of_reviewer(event)
        case events.Failed(failure) if isinstance(work, errands.FinalReview):
            return queue.updated(replace(item, reviewed=True, rejection=failure)), remarks.of_reviewer(event)
        case events.Failed(failure):
            return _turn_down(queue, item, failure)
        case events.Confirmed():
            return conclude(queue, order, run)
        case events.CheckedOut(where):
            return _checked_out(queue, item, where, run)
        case events.Sealed(parent, commit):
            assert order.verdict
            recorded = replace(item, recorded=errands.Advance(commit, parent))
            return queue.updated(recorded), _record(item, commit, order.verdict, run)
        case events.Advanced():
            return _advanced(queue, item)
        case events.TipMoved():
            forgotten: list[Action] = [ForgetLanding(), Tell(task_id, None)] if item.recorded else []
            unbuilt = replace(item, built=None, recorded=None, own_checks=None)
            return replace(queue, tip_tree=None).updated(unbuilt), forgotten
        case events.Broke(problem) if item.request and not item.recorded:
            return _turn_down(queue, item, Failure("GitError", "recoverable", problem))
        case events.Broke():
            return queue.without(item), [Tell(task_id, event)]
        case _:
            assert_never(event)


def conclude(queue: Queue, order: Order, run: RunFacts) -> Step:
    """Takes an item off the queue without a commit: it has failed, it is the gate, or the workspace is shared."""
    item, verdict = order.item, order.verdict
    assert verdict
    if not item.task:
        assert isinstance(item.built, Candidate)
        tip = Remember({"gated_commit": item.built.commit, "gated_tree": item.built.tree})
        return queue.without(item), [tip, Tell(item.task_id, events.Gated(verdict.plan_result))]
    if verdict.failure:
        queue, actions = _turn_down(queue, item, verdict.failure, verdict.findings)
        if isinstance(item.built, Conflict) and not item.request:
            actions = [*right_of_way.grant(item.task_id, item.built.paths, run), *actions]
        return queue, actions
    return queue.without(item), [*_record(item, "", verdict, run), Tell(item.task_id, events.Landed())]


def tend_holds(queue: Queue, run: RunFacts) -> list[Action]:
    """Lifts the hold for a checked-out branch once nothing waits to land, and an outage that nothing can probe."""
    over = [] if queue.items else [hold for hold in run.holds if hold.scope == LANDING]
    outage = blame.outage(run)
    # An item that yields makes no probe, and the task that it waits for cannot start during the hold.
    if outage and (not blame.can_probe(run) or all(right_of_way.must_yield(item, run) for item in queue.items)):
        return [*map(LiftHold, [*over, outage])]
    wait = blame.until_probe(run)
    return [*map(LiftHold, over), *([Wake(wait)] if wait else [])]


def _checked(queue: Queue, item: Item, result: CheckResult, run: RunFacts) -> Step:
    actions = [RecordCheck(result), *blame.learn(result, item, run)]
    if result.purpose == "probe" and (result.failure or blame.outage(run)):
        # What failed on a faulty machine says nothing about the work.
        return replace(queue, items=tuple(map(_without_failures, queue.items))), actions
    item, findings = regressions.advance(replace(item, results=(*item.results, result)), run)
    return queue.updated(item), [*actions, *findings]


def _without_failures(item: Item) -> Item:
    return replace(item, results=tuple(result for result in item.results if not result.failure))


def _saved(queue: Queue, item: Item, saved: events.Saved, run: RunFacts) -> Step:
    task, item = item.task, replace(item, change=saved.change)
    assert task
    if item.request:
        return queue.updated(item), []
    if saved.seen:
        item = replace(item, assessment=inspection.assess(saved.seen, saved.sent_back, task, run.settings))
    fault = verification.fault_in(saved.change, task, task.report or "", run.settings)
    objection = inspection.objection(item.assessment, task)
    # Work that is all in ignored files looks like no change, and the finding says more.
    if objection and (not fault or fault.name == "NoChange"):
        queue, actions = _turn_down(queue, item, objection.failure, objection.findings)
    elif fault:
        queue, actions = _turn_down(queue, item, item.assessment.explaining(fault))
    else:
        queue, actions = queue.updated(item), []
    return queue, [*_as_sent_back(item.assessment.sent_back), *actions]  # they now have the musician's answer


def _as_sent_back(findings: Sequence[Finding]) -> list[Action]:
    return [RecordFinding(finding, sent_back=True) for finding in findings]


def _checked_out(queue: Queue, item: Item, where: str | None, run: RunFacts) -> Step:
    if where is None:
        return queue, [LiftHold(hold) for hold in run.holds if hold.scope == LANDING]
    problem = f"the run's branch is checked out in {where}. Switch to another branch there."
    if not run.attending:  # the person who asked is waiting for the answer
        return _turn_down(queue, item, Failure("GitError", "recoverable", problem))
    return queue, [AddHold(Hold(LANDING, "checked_out", f"landing waits: {problem}", run.now))]


def _record(item: Item, commit: str, verdict: Verdict, run: RunFacts) -> list[Action]:
    """Records the landing before the branch moves, so that a daemon which dies in between cannot land it twice."""
    assert isinstance(item.built, Candidate)
    effect = replace(item.assessment.effect, tallies=verdict.plan_result.tallies if verdict.plan_result else ())
    landing = RecordLanding(commit, item.built.tree, verdict.note, verdict.covers, verdict.findings, effect)
    # The shared workspace has no tree by which the gate could find this pass later, so it counts as the gate's.
    gated = run.shared and verdict.covers
    changes = [Remember({"gated": gated})] if gated != run.memory.gated else []
    # The commit that was checked may never reach the branch, and git may then prune it.
    result = verdict.plan_result and replace(verdict.plan_result, commit=commit or item.built.parent)
    outdated = remarks.outdated_by_review(item.task) if item.task and item.reviewed else []
    return [*outdated, landing, *changes, *verification.remember_check(result, run)]


def _advanced(queue: Queue, item: Item) -> Step:
    tip_tree = item.built.tree if isinstance(item.built, Candidate) else None
    news = events.Reverted(item.request) if item.request else events.Landed()
    return replace(queue.without(item), tip_tree=tip_tree), [Tell(item.task_id, news)]


def _turn_down(queue: Queue, item: Item, failure: Failure, findings: Sequence[Finding] = ()) -> Step:
    news = events.Reverted(item.request, failure) if item.request else events.Failed(failure)
    return queue.without(item), [*_as_sent_back(findings), Tell(item.task_id, news)]
