"""The steps of a shipment: read the run's branch, assemble the commits, check them, and make the branch."""

from dataclasses import replace
from typing import assert_never

from conductor.policy import errands, events
from conductor.policy.actions import Action, Note, RecordCheck, RecordShipment, Reply
from conductor.policy.events import ShipEvent
from conductor.policy.facts import RunFacts
from conductor.policy.landing.queue import Queue
from conductor.policy.shipping import judging, selection, words
from conductor.policy.shipping.judging import Fault, Passed
from conductor.policy.shipping.shipment import ACTION, Shipment
from conductor.workspace.shipping.pieces import Clash
from musician.states import CONDUCTOR

# The shipment is None once its request has been answered.
Step = tuple[Shipment | None, list[Action]]


def next_work(shipment: Shipment, run: RunFacts) -> errands.Ship | Step:
    """The errand that is needed now, or else what follows from a check that has failed."""
    number, traced = shipment.request.id, shipment.traced
    if not traced:
        return errands.Ship(number, errands.Trace(shipment.branch, shipment.base))
    if not shipment.drafts:
        return errands.Ship(number, errands.Assemble(traced.history, shipment.recipe()))
    match verdict := judging.judge(shipment, run):
        case errands.Check():
            return errands.Ship(number, verdict)
        case Passed(drafts):
            return errands.Ship(number, errands.MakeBranch(shipment.branch, traced.history.onto, drafts))
        case Fault():
            return _fold_otherwise(shipment, verdict) or _fail(shipment, words.of_fault(verdict, shipment))
        case _:
            assert_never(verdict)


def announcement(work: errands.Ship, shipment: Shipment) -> list[Action]:
    """A check may take minutes, so the person who waits is told of each."""
    return [Note(ACTION, words.of_check(work.step, shipment))] if isinstance(work.step, errands.Check) else []


def must_wait(work: errands.Ship, queue: Queue) -> bool:
    """The run has one check of its own at a time, and the gate's goes first."""
    return isinstance(work.step, errands.Check) and queue.item_of(CONDUCTOR) is not None


def _fold_otherwise(shipment: Shipment, fault: Fault) -> Step | None:
    if not fault.draft or fault.fails_on_tip:
        return None
    key = fault.draft.entry.commit
    untried = shipment.untried[key] if key in shipment.untried else judging.other_layouts(fault.draft, shipment)
    if not untried:
        return None
    return replace(shipment, layout=untried[0], untried={**shipment.untried, key: untried[1:]}, drafts=()), []


def react(shipment: Shipment, work: errands.Ship, event: ShipEvent, run: RunFacts) -> Step:
    """A report on work that is no longer wanted is dropped, as when the plan's check has been changed meanwhile."""
    if work != next_work(shipment, run):
        return shipment, []
    match event:
        case events.Traced():
            return _traced(shipment, event)
        case events.Assembled(drafts, passes):
            if isinstance(drafts, Clash):
                return _fail(shipment, words.of_clash(drafts, shipment))
            if not drafts:
                return _refuse(shipment, words.nothing_to_ship(shipment))
            return replace(shipment, drafts=drafts, results=(*passes, *shipment.results)), []
        case events.Checked(result):
            return replace(shipment, results=(*shipment.results, result)), [RecordCheck(result)]
        case events.BranchMade(commits):
            verdict = judging.judge(shipment, run)
            assert isinstance(verdict, Passed)
            shipped = words.of_success(commits, verdict, shipment)
            return None, [RecordShipment(shipment.request, shipped), Reply(shipment.request, words.headline(shipped))]
        case events.Declined(problem):
            return _refuse(shipment, problem)
        case events.Broke(problem):
            return _fail(shipment, problem)
        case _:
            assert_never(event)


def _traced(shipment: Shipment, traced: events.Traced) -> Step:
    history = traced.history
    if problem := words.bad_without(shipment, traced):
        return _refuse(shipment, problem)
    shipment = replace(shipment, traced=traced, selection=selection.select(history, traced.tasks, shipment.without))
    if not any(map(shipment.selection.keeps, history.entries)):
        return _refuse(shipment, words.nothing_to_ship(shipment))
    return shipment, []


def _refuse(shipment: Shipment, problem: str) -> Step:
    return None, [Reply(shipment.request, problem, refused=True)]


def _fail(shipment: Shipment, problem: str) -> Step:
    """Unlike a refusal, this is a verdict on the work."""
    reply = Reply(shipment.request, f"Nothing was shipped. {problem}", refused=True)
    return None, [RecordShipment(shipment.request, None), reply]
