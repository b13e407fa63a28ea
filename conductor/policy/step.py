"""A task's next step.

`step` is called whenever something happens to a task or its timer is due, and then again with no event until it has
nothing more to change. With no event it goes by the task's state alone, which is why start-up needs no code of its own.
"""

from dataclasses import replace
from typing import assert_never

from conductor.policy import agents, errands, messages, operator, remarks, steering
from conductor.policy.actions import (
    Action,
    ConfirmLanding,
    End,
    Enqueue,
    Mark,
    Move,
    Record,
    RecordLanding,
    Release,
    Revise,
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
from conductor.policy.facts import Failure, Response, RunFacts, TaskFacts, timeout_of
from conductor.policy.failures import classify, ladder
from conductor.policy.failures.evidence import clip
from conductor.policy.landing import right_of_way, verification
from musician.states import FAILED, FINISHED, OFFERED, REVIEWED, State

MESSAGE_WAIT = 1.0  # seconds, for a musician that writes its state before its message
_MESSAGE_POLL = 0.025
_AT_WORK = REVIEWED | {State.WORKING}


def step(task: TaskFacts, event: TaskEvent | None, run: RunFacts) -> list[Action]:
    if event is None:
        actions = _tend(task, run)
        idle = run.stopping or not run.attending
        return [action for action in actions if not (idle and isinstance(action, Start | Enqueue))]
    return _react(task, event, run)


def _tend(task: TaskFacts, run: RunFacts) -> list[Action]:
    if task.question and task.question.answer and run.attending:
        return operator.act_on_answer(task, task.question, run)
    if released := right_of_way.release(task, run):
        return released
    if run.stopping and (stop := _stop(task)):
        return stop
    if hearing := steering.see_heard(task):
        return hearing
    match task.state:
        case State.ERROR | State.EXITED | State.NEEDS_REVIEW:
            return _tend_report(task, run)
        case State.VERIFYING:
            return _see_out(task, run) if task.musician else _verify(task, run)
        case State.ESCALATED:
            return [Start(_consultation(task, run))]
        case State.AWAITING_OPERATOR:
            return operator.wait_for_answer(task, run)
        case State.COMPLETE if task.accepts_next:
            return [Start(errands.Accept(task.landed))]
        case state if state in FINISHED or state is State.PENDING:
            return []
        case _ if _was_answered(task) and not task.owner:
            return ladder.fail(task, classify.of_leaving(task), run)
        case _:
            return _watch(task, run)


def _was_answered(task: TaskFacts) -> bool:
    """With words that were meant for the session that asked: a review, or advice on its context."""
    advised = task.previous is State.ERROR and bool(task.failures) and task.failures[-1].response is Response.ADVISE
    return task.state in REVIEWED or (task.state is State.FIX_PROPOSED and advised)


def _stop(task: TaskFacts) -> list[Action]:
    asked = [Move(State.EXIT_REQUESTED, "the run is stopping")] if task.state in _AT_WORK else []
    return [*asked, *ladder.end_musician(task)]


def _tend_report(task: TaskFacts, run: RunFacts) -> list[Action]:
    if task.state is State.EXITED and task.musician:
        return _see_out(task, run)
    if task.failure:
        return ladder.carry_out(task, task.failure, run)
    if task.report is None and task.age < MESSAGE_WAIT:
        return [Wake(_MESSAGE_POLL)]
    if task.state is State.NEEDS_REVIEW:
        return [Start(errands.Review())] if run.settings.reviewer else _approve("There is no reviewer. Carry on.")
    return _read_report(task, run)


def _read_report(task: TaskFacts, run: RunFacts) -> list[Action]:
    if task.state is State.ERROR:
        return ladder.record(task, classify.reported(task), run)
    if task.previous is State.EXIT_REQUESTED and not task.spec.once:
        notes = messages.paragraphs(messages.interruption(), messages.labelled("Its notes", task.report or ""))
        return [Say("handoff", notes), Move(State.FIX_PROPOSED, "it left when asked to", release=True)]
    return ladder.record(task, classify.of_leaving(task), run)


def _approve(words: str) -> list[Action]:
    return [Say("approval", words), Move(State.REVIEW_APPROVED, "approved")]


def _see_out(task: TaskFacts, run: RunFacts) -> list[Action]:
    """The musician has said its last, and has `grace` to exit. A built-in agent's starts at its final event."""
    assert task.musician
    if task.musician.ending or task.musician.built_in:
        return []
    return [End("left")] if task.age >= run.settings.grace else [Wake(run.settings.grace - task.age)]


def _verify(task: TaskFacts, run: RunFacts) -> list[Action]:
    settings = run.settings
    if run.shared and not (verification.own_checks(task) or verification.plan_checks(settings) or settings.reviewer):
        return [RecordLanding(), *verification.landed(task, run)]
    return [Enqueue()]


def _consultation(task: TaskFacts, run: RunFacts) -> errands.Consult:
    """The plan's own alternatives come before any agent."""
    limit = run.settings.consultations
    if task.spec.alternatives:
        return errands.Consult(alternative=task.spec.alternatives[0])
    chain = agents.for_role("repetiteur", task.spec, run.settings)
    if not chain:
        return errands.Consult()
    if task.consultations >= limit:
        return errands.Consult(reason=f"all {limit} consultations for this task are spent")
    return errands.Consult(chain, last=task.consultations + 1 == limit)


def _watch(task: TaskFacts, run: RunFacts) -> list[Action]:
    """For a task that is offered or at work. Most sessions are watched by their own process, and need nothing here."""
    settings, session = run.settings, task.musician
    stale = task.owner is not None and task.silence > settings.stale_after
    if session:
        return [End("stale")] if stale and session.claims_itself and not session.ending else []
    if stale or task.owner_died:
        if task.state in OFFERED and not task.spec.once:
            return [Release()]
        cause = "its process is dead" if task.owner_died else "its heartbeat has gone stale"
        return ladder.fail(task, Failure("SessionCrashed", "crash", f"{task.owner} is gone: {cause}"), run)
    if not (task.owner or task.spec.external):
        return []
    timeout = timeout_of(task.spec, settings)
    if task.age < timeout:
        return [Wake(timeout - task.age)]
    late = f"{task.owner} did not finish" if task.owner else "nobody claimed the task"
    return ladder.fail(task, Failure("Timeout", "recoverable", f"{late} in {messages.duration(timeout)}"), run)


def _react(task: TaskFacts, event: TaskEvent, run: RunFacts) -> list[Action]:
    match event:
        case Ended():
            return _musician_ended(task, event, run)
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
            return _consulted(task, event, run)
        case Accepted(failure) if failure:
            return operator.halt(run, f"hard failure in post_accept for {task.spec.id}: {messages.account(failure)}")
        case Accepted():
            return [SettleAccept()]
        case Broke(problem) if task.state is State.COMPLETE:
            return operator.halt(run, f"hard failure after {task.spec.id} landed: {problem}")
        case Broke(problem) if task.recorded is not None:
            # The branch may have moved. Any other state would forget the commit, and the task could land twice.
            return operator.halt(run, f"hard failure while {task.spec.id} was landing: {problem}")
        case Broke(problem):
            return ladder.fail(task, Failure("NeedsOperator", "recoverable", problem), run)
        case Outdated(problem):
            return [Move(State.ESCALATED, f"the revision no longer fits the plan: {problem}")]
        case ClaimBlocked(claimant):
            return [End("claim_blocked")] if task.musician and task.musician.id == claimant else []
        case Rewritten():
            return steering.rewritten(task, event, run)
        case Settled():
            return _settled(task, event)
        case Abandoned(why):
            is_landing = task.state is State.VERIFYING and task.recorded is not None
            stays = is_landing or task.state in (State.COMPLETE, State.REMOVED)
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


def _musician_ended(task: TaskFacts, event: Ended, run: RunFacts) -> list[Action]:
    outcome, session = event.outcome, event.outcome.session
    # A command that claims by itself may do so under any name.
    owns = task.owner == session.id or (session.claims_itself and session.ending != "claim_blocked")
    if task.owner and not owns:
        return []
    if session.ending == "claim_blocked" and task.state in OFFERED | _AT_WORK:
        return ladder.fail(task, Failure("ClaimBlocked", "crash", "the musician could not claim the task"), run)
    never_claimed = not task.owner and task.state in OFFERED and task.move_id == session.move_id
    if not never_claimed and not (task.owner and (_is_working(task) or task.state is State.EXIT_REQUESTED)):
        # It reported by itself, and the state that it left stands. Its report is read while it still has the task.
        unread = task.owner and task.state in FAILED and not task.failure
        return [*(_read_report(task, run) if unread else []), Release()] if task.owner else []

    failure = event.unprepared or classify.of_outcome(outcome, task.spec.run)
    if classify.was_interrupted(outcome) or (run.stopping and failure and failure.type == "crash"):
        return _interrupted(task, run) if task.owner else []
    if never_claimed and not failure:
        failure = Failure("ConfigurationError", "recoverable", "the command exited without claiming its task")
    if failure and failure.type == "agent" and not task.spec.once:
        waits = Move(State.PENDING, failure.summary, release=True)
        return [
            waits,
            Record(replace(failure, response=Response.WAIT)),
            Say("resumption", messages.resumption(failure)),
        ]
    if failure:
        evidence = messages.paragraphs(failure.evidence, messages.labelled("The diff so far", event.diff))
        return ladder.fail(task, replace(failure, evidence=evidence), run)
    if task.state is State.EXIT_REQUESTED and task.unheard:
        return [Release()]  # it finished before it could hear the operator, so it is launched again
    words = outcome.reading.words.strip()
    said = [Say("completion", clip(words, 4000), session.id)] if words else []
    return [*said, Move(State.VERIFYING, "the musician finished", release=True)]


def _is_working(task: TaskFacts) -> bool:
    """A musician whose review was approved may go on without saying so."""
    return task.state is State.WORKING or (task.state is State.REVIEW_APPROVED and task.previous is State.NEEDS_REVIEW)


def _interrupted(task: TaskFacts, run: RunFacts) -> list[Action]:
    if task.spec.once:
        return ladder.fail(task, Failure("Interrupted", "recoverable", "it was ended before it had finished"), run)
    moved = Move(State.EXIT_REQUESTED, "interrupted", release=True) if _is_working(task) else Release()
    return [Say("handoff", messages.interruption()), moved]


def _consulted(task: TaskFacts, event: Consulted, run: RunFacts) -> list[Action]:
    # Tasks that were added for one another share their consultations, and another may have spent the last meanwhile.
    is_spent = task.consultations >= run.settings.consultations
    if not event.revision or (is_spent and event.revision.origin == "repetiteur"):
        return operator.ask(task, messages.paragraphs(task.last_error, f"The Repetiteur: {event.words}"), run)
    if not event.reasons_to_wait:
        return [Revise(event.revision)]
    problem = messages.paragraphs(
        f"The Repetiteur proposes a revision that needs your approval: {event.revision.summary}",
        "\n".join(f"- {reason}" for reason in event.reasons_to_wait),
        messages.labelled("The revision", event.words),
        messages.labelled("The error", task.last_error),
    )
    return [Revise(event.revision, apply=False), *operator.ask(task, problem, run, subject="revision")]
