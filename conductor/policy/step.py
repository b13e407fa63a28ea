"""A task's next step.

`step` is called whenever something happens to a task or its timer is due, and then again with no event until it has
nothing more to change. With no event it goes by the task's state alone, which is why start-up needs no code of its own.
"""

from typing import assert_never

from conductor.policy import errands, messages, musicians, operator, remarks, steering
from conductor.policy.actions import (
    Action,
    ConfirmLanding,
    End,
    Enqueue,
    Mark,
    Move,
    RecordLanding,
    Say,
    SettleAccept,
    Start,
    TellAdded,
    Wake,
)
from conductor.policy.events import (
    Abandoned,
    Accepted,
    Advised,
    Approved,
    Broke,
    ClaimBlocked,
    Consulted,
    Ended,
    Failed,
    Landed,
    Merged,
    Offered,
    Outdated,
    Request,
    Resumed,
    Reverted,
    Rewritten,
    Settled,
    Stranded,
    TaskEvent,
)
from conductor.policy.facts import Failure, Response, RunFacts, TaskFacts
from conductor.policy.failures import classify, consultation, ladder
from conductor.policy.landing import right_of_way, verification
from musician.states import FINISHED, REVIEWED, State

MESSAGE_WAIT = 1.0  # seconds, for a musician that writes its state before its message
_MESSAGE_POLL = 0.025


def step(task: TaskFacts, event: TaskEvent | None, run: RunFacts) -> list[Action]:
    if event is None:
        actions = _tend(task, run)
        idle = run.stopping or not run.attending
        return [action for action in actions if not (idle and isinstance(action, Start | Enqueue))]
    return _react(task, event, run)


def _tend(task: TaskFacts, run: RunFacts) -> list[Action]:
    if anew := steering.rewritten_meanwhile(task, run):
        return anew
    if task.question and task.question.answer and run.attending:
        return operator.act_on_answer(task, task.question, run)
    if released := right_of_way.release(task, run):
        return released
    if run.stopping and (stop := musicians.stop(task)):
        return stop
    if hearing := steering.see_heard(task):
        return hearing
    match task.state:
        case State.ERROR | State.EXITED | State.NEEDS_REVIEW:
            return _tend_report(task, run)
        case State.VERIFYING:
            return musicians.see_out(task, run) if task.musician else _verify(task, run)
        case State.ESCALATED:
            return [Start(consultation.order(task, run))]
        case State.AWAITING_OPERATOR:
            return operator.wait_for_answer(task, run)
        case State.COMPLETE if task.accepts_next:
            return [Start(errands.Accept(task.landed))]
        case state if state in FINISHED or state is State.PENDING:
            return []
        case _ if _was_answered(task) and not task.owner:
            return ladder.fail(task, classify.of_leaving(task), run)
        case _:
            return musicians.watch(task, run)


def _was_answered(task: TaskFacts) -> bool:
    """Whether the task holds an answer for the session that asked: a review, or advice on its context."""
    advised = task.previous is State.ERROR and bool(task.failures) and task.failures[-1].response is Response.ADVISE
    return task.state in REVIEWED or (task.state is State.FIX_PROPOSED and advised)


def _tend_report(task: TaskFacts, run: RunFacts) -> list[Action]:
    if task.state is State.EXITED and task.musician:
        return musicians.see_out(task, run)
    if task.failure:
        return ladder.carry_out(task, task.failure, run)
    if task.report is None and task.age < MESSAGE_WAIT:
        return [Wake(_MESSAGE_POLL)]
    if task.state is State.NEEDS_REVIEW:
        return [Start(errands.Review())] if run.settings.reviewer else _approve("There is no reviewer. Carry on.")
    return musicians.read_report(task, run)


def _approve(words: str) -> list[Action]:
    return [Say("approval", words), Move(State.REVIEW_APPROVED, "approved")]


def _verify(task: TaskFacts, run: RunFacts) -> list[Action]:
    settings = run.settings
    if run.shared and not (verification.own_checks(task) or verification.plan_checks(settings) or settings.reviewer):
        return [RecordLanding(), *verification.landed(task, run)]
    return [Enqueue()]


def _react(task: TaskFacts, event: TaskEvent, run: RunFacts) -> list[Action]:
    match event:
        case Ended():
            return musicians.ended(task, event, run)
        case Failed(failure) if task.state is State.NEEDS_REVIEW:
            return [*remarks.of_reviewer(event), *ladder.record(task, failure, run)]
        case Failed(failure):
            return ladder.fail(task, failure, run)
        case Offered(path):
            return [Mark({"instruction_path": path}), Move(State.WATCHING, "offered to any process")]
        case Merged():
            return [Move(State.VERIFYING, "the base is merged", release=True)]
        case Advised():
            return ladder.correct(task, task.failure, event, run) if task.failure else []
        case Approved(feedback):
            return [*remarks.of_reviewer(event), *_approve(feedback or "Approved. Carry on.")]
        case Landed():
            return verification.landed(task, run)
        case Consulted():
            return consultation.consulted(task, event, run)
        case Accepted(failure) if failure:
            return operator.halt(run, f"hard failure in post_accept for {task.spec.id}: {messages.account(failure)}")
        case Accepted():
            return [SettleAccept()]
        case Broke(problem):
            return _broke(task, problem, run)
        case Outdated(problem):
            return [Move(State.ESCALATED, f"the revision no longer fits the plan: {problem}")]
        case ClaimBlocked(claimant):
            return [End("claim_blocked")] if task.musician and task.musician.id == claimant else []
        case Rewritten():
            return steering.rewritten(task, event, run)
        case Settled(state="complete", found=None) if task.is_landing:
            return []  # it was ticked, and is about to be complete anyway
        case Settled():
            return _settled(task, event)
        case Abandoned(why):
            stays = task.is_landing or task.state in (State.COMPLETE, State.REMOVED)
            return [] if stays else _settled(task, Settled("removed", why))
        case Stranded():
            return steering.stranded(task, event)
        case Resumed():
            return steering.resume(task, run)
        case Request():
            return steering.request(task, event, run)
        case Reverted():
            return steering.reverted(task, event, run)
        case _:
            assert_never(event)


def _broke(task: TaskFacts, problem: str, run: RunFacts) -> list[Action]:
    if task.state is State.COMPLETE:
        return operator.halt(run, f"hard failure after {task.spec.id} landed: {problem}")
    if task.is_landing:
        # The branch may have moved. Any other state would forget the commit, and the task could land twice.
        return operator.halt(run, f"hard failure while {task.spec.id} was landing: {problem}")
    return ladder.fail(task, Failure("NeedsOperator", "recoverable", problem), run)


def _settled(task: TaskFacts, event: Settled) -> list[Action]:
    ticked: list[Action] = [RecordLanding(), ConfirmLanding()] if event.state == "complete" and not event.found else []
    abandoned = TellAdded(Abandoned(f"it was added for {task.spec.id}, which is removed"))
    return [
        *ladder.end_musician(task),
        *operator.close_question(task),
        *ticked,
        Move(State(event.state), event.why, release=True),
        Mark({"forced": event.found is not None and event.found.note == "forced"}),
        *([*remarks.left_undone(task), abandoned] if event.state == "removed" else []),
    ]
