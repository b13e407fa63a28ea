"""A task's musician: how it is watched and stopped, and what follows once it has reported or ended."""

from dataclasses import replace

from conductor.plan.model import Task
from conductor.policy import messages
from conductor.policy.actions import (
    Action,
    End,
    Move,
    Record,
    Release,
    Say,
    Wake,
)
from conductor.policy.events import (
    Ended,
)
from conductor.policy.facts import Failure, Response, RunFacts, TaskFacts, timeout_of
from conductor.policy.failures import classify, ladder
from conductor.words import clip
from musician.states import FAILED, OFFERED, REVIEWED, State

_AT_WORK = REVIEWED | {State.WORKING}


def watch(task: TaskFacts, run: RunFacts) -> list[Action]:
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


def see_out(task: TaskFacts, run: RunFacts) -> list[Action]:
    """Gives a musician that has reported `grace` seconds to exit. A built-in agent's session counts those by itself."""
    assert task.musician
    if task.musician.ending or task.musician.built_in:
        return []
    return [End("left")] if task.age >= run.settings.grace else [Wake(run.settings.grace - task.age)]


def stop(task: TaskFacts) -> list[Action]:
    # A `once` task whose musician has gone must fail, or the next start would take it up again.
    is_asked = task.state in _AT_WORK and (task.owner or not task.spec.once)
    asked = [Move(State.EXIT_REQUESTED, "the run is stopping")] if is_asked else []
    return [*asked, *ladder.end_musician(task)]


def read_report(task: TaskFacts, run: RunFacts) -> list[Action]:
    if task.state is State.ERROR:
        return ladder.record(task, classify.reported(task), run)
    if task.previous is State.EXIT_REQUESTED and not task.spec.once:
        notes = messages.paragraphs(messages.interruption(), messages.labelled("Its notes", task.report or ""))
        return [Say("handoff", notes), Move(State.FIX_PROPOSED, "it left when asked to", release=True)]
    return ladder.record(task, classify.of_leaving(task), run)


def ended(task: TaskFacts, event: Ended, run: RunFacts) -> list[Action]:
    session = event.outcome.session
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
        return [*(read_report(task, run) if unread else []), Release()] if task.owner else []

    return _by_outcome(task, event, run, never_claimed=never_claimed)


def _by_outcome(task: TaskFacts, event: Ended, run: RunFacts, *, never_claimed: bool) -> list[Action]:
    """The musician did not report, so the way in which its session ended decides."""
    outcome, session = event.outcome, event.outcome.session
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
    said = (
        [Say("completion", clip(words, 4000), session.id, "log" if outcome.reading.is_log else None)] if words else []
    )
    return [*said, Move(State.VERIFYING, "the musician finished", release=True)]


def _is_working(task: TaskFacts) -> bool:
    """A musician whose review was approved may go on without saying so."""
    return task.state is State.WORKING or (task.state is State.REVIEW_APPROVED and task.previous is State.NEEDS_REVIEW)


def _interrupted(task: TaskFacts, run: RunFacts) -> list[Action]:
    if task.spec.once:
        return ladder.fail(task, Failure("Interrupted", "recoverable", "it was ended before it had finished"), run)
    moved = Move(State.EXIT_REQUESTED, "interrupted", release=True) if _is_working(task) else Release()
    return [Say("handoff", messages.interruption()), moved]


def may_mend_setup(task: Task, *, has_worked: bool) -> bool:
    """Whether a musician starts although `setup` fails. Its own work may be the cause, and only it can mend that."""
    return has_worked and not task.run
