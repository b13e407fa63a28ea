"""The course of the whole run: its preparation, its phases, the task pool, and when and how it ends."""

from collections.abc import Collection, Sequence
from typing import assert_never

from conductor.plan.model import Task
from conductor.plan.revision import Revision
from conductor.policy import acceptance, errands, examination, limits, messages, operator, remarks, repairs
from conductor.policy.acceptance import GoalFacts
from conductor.policy.actions import (
    Action,
    AddHold,
    Close,
    Cover,
    Enqueue,
    Finish,
    LiftHold,
    Note,
    RecordCheck,
    Remember,
    Reply,
    Revise,
    Start,
    Tell,
    Wake,
)
from conductor.policy.admission import Admission
from conductor.policy.events import Broke, Examined, Failed, Judged, Pooled, Prepared, Request, RunEvent
from conductor.policy.facts import LANDING, RUN, CheckResult, Failure, Hold, Question, Response, RunFacts, TaskFacts
from conductor.policy.landing import verification
from conductor.value import Value
from musician.states import FINISHED

RUN_ACTIONS = ("pause", "resume", "stop", "amend", "note")
LONGEST_POOL_PAUSE = 60
# Holds that end the run, with its exit status. The last two let work that is underway finish first.
ENDINGS = {"halt": 3, "refusal": 2, "stop": 130, "given_up": 1, "over": 0, "red": 1, "drain": 130}


class Overview(Value):
    unsettled: bool  # some task has yet to finish
    moving: bool  # some task is underway, or waits for the Repetiteur or for an answer
    at_work: bool  # a session, an errand or an external musician is doing more than wait for an agent
    live: bool  # an errand is left, or a session that is being ended
    questions: Sequence[Question] = ()
    parked: Collection[Sequence[str]] = ()  # chains that helper roles are waiting for
    goal: GoalFacts = GoalFacts()  # read only when it may be judged
    judging: bool = False  # an errand is getting rulings
    visiting: bool = False  # the forge
    last_landing: int = 0  # grows as the branch moves; only read for a run with `pull_request`


def begin(run: RunFacts, questions: Sequence[Question], after_crash: bool) -> list[Action]:
    """A start by the operator lifts the holds that ended the run.

    A start after a crash leaves agents and questions as they were.
    """
    over = [hold for hold in run.holds if hold.reason in ENDINGS or hold.scope == LANDING]
    if not after_crash:
        over += [hold for hold in run.holds if hold.scope not in (RUN, LANDING) and hold.until is None]
    lapsed = [] if after_crash else [Close(question.id) for question in questions if not question.answer]
    fresh: dict[str, object] = {"gated": False, "examined": False, "pool_after": 0, "probe_at": 0}
    if not after_crash:
        fresh |= {"starts": run.memory.starts + 1, "rounds": run.memory.rounds + 1, "corrections_since": run.now}
    return [*map(LiftHold, over), *lapsed, Remember(fresh)]


def is_open(run: RunFacts) -> bool:
    """Whether tasks may start at all."""
    return run.attending and run.memory.prepared and run.memory.examined


def advance_phase(run: RunFacts, lowest: float | None) -> list[Action]:
    memory, settings = run.memory, run.settings
    if lowest is None or lowest == memory.phase:
        return []
    onward = memory.phase is not None and lowest > memory.phase
    if onward and settings.check and settings.check_at == "phase" and not memory.gated:
        return [Enqueue()] if is_open(run) and not run.hold(*ENDINGS) else []
    return [Remember({"phase": lowest, "gated": False})]


def steer(run: RunFacts, overview: Overview, admission: Admission) -> list[Action]:
    """Decides what the whole run does next, once the free slots are filled: wait, ask, prove, judge or end."""
    if stopping := run.stopping:
        return [] if overview.live else [Finish(ENDINGS[stopping.reason], stopping.detail)]
    if not run.attending:
        return [] if overview.live else [Finish(0, "")]
    if not is_open(run):
        return [Start(errands.Examine() if run.memory.prepared else _preparation(run))]
    pool = bool(run.settings.task_pool)
    wanting = admission.waiting or bool(overview.parked) or bool(run.hold("machine"))
    starved = [*admission.starved, *overview.parked]
    about_goal = [question for question in overview.questions if question.subject == acceptance.SUBJECT]
    about_limits = [question for question in overview.questions if question not in about_goal]
    if questions := acceptance.review_questions(about_goal, overview.unsettled, run):
        return questions
    if questions := limits.review_questions(run, about_limits, wanting or pool, starved):
        return questions

    draining = run.hold("red", "drain")
    is_unfinished = overview.unsettled or pool or about_goal or overview.parked
    if draining and (is_unfinished or draining.reason == "red"):
        return [] if overview.at_work else _end(draining.reason, draining.detail, run, overview)
    actions = _in_the_background(run, overview, admission)
    if overview.moving or overview.at_work or admission.actions:
        return actions
    if wanting or pool:
        question = limits.gives_up(run, about_limits)
        return _end("given_up", f"question {question.id} had no answer", run, overview) if question else actions
    if overview.unsettled:
        return [Finish(1, "work remains: a question had no answer")]
    if _needs_last_proof(run):
        return [Enqueue(last=True)]
    return [*actions, *acceptance.conclude(overview.goal, about_goal, run)]


def _in_the_background(run: RunFacts, overview: Overview, admission: Admission) -> list[Action]:
    """The timers and the run's own errands that go on beside the tasks."""
    actions = [*_timers(run, overview.questions), *examination.look_again(run)]
    has_room = admission.free and not admission.waiting and not any(hold.scope == RUN for hold in run.holds)
    if run.settings.task_pool and has_room:
        pause = run.memory.pool_after - run.now
        actions.append(Start(errands.Pool()) if pause <= 0 or pause > LONGEST_POOL_PAUSE else Wake(pause))
    if overview.judging and may_judge(run, overview.unsettled) and (order := acceptance.next_order(overview.goal, run)):
        actions.append(Start(order))  # it goes on only for as long as it is asked for
    return actions


def may_judge(run: RunFacts, unsettled: bool) -> bool:
    return bool(run.settings.accept) and not (unsettled or run.settings.task_pool or _needs_last_proof(run))


def _needs_last_proof(run: RunFacts) -> bool:
    return bool(run.settings.check or not run.shared) and not run.memory.gated


def _preparation(run: RunFacts) -> errands.Prepare:
    return errands.Prepare(errands.check_of(None, run.settings) if run.settings.check else None)


def _end(reason: str, why: str, run: RunFacts, overview: Overview) -> list[Action]:
    """Ends the run. If a musician still waits for a helper role that cannot start, a hold ends its session first."""
    if not overview.live:
        return [Finish(ENDINGS[reason], why)]
    return [AddHold(Hold(RUN, "stop" if reason == "drain" else "given_up", why, run.now))]


def _timers(run: RunFacts, questions: Sequence[Question]) -> list[Action]:
    waits = [hold.until - run.now for hold in run.holds if hold.until]
    waits += [run.settings.operator_wait - question.age for question in questions]
    return [Wake(wait) for wait in waits if wait > 0]


def react(event: RunEvent, run: RunFacts) -> list[Action]:
    match event:
        case Request():
            return _request(event, run)
        case Prepared(check, warnings):
            notes = [Note("warning", warning) for warning in warnings]
            tried = [RecordCheck(check)] if check else []
            return [Remember({"prepared": True}), *tried, *verification.remember_check(check, run), *notes]
        case Examined(healths):
            return examination.examined(healths, run)
        case Judged():
            return acceptance.judged(event)
        case Pooled(tasks):
            return _pooled(tasks, run)
        case Failed(failure):
            why = f"hard failure in the task pool: {messages.account(failure)}"
            return [Remember({"pool_round": run.memory.pool_round + 1}), *operator.halt(run, why)]
        case Broke(problem) if not run.memory.prepared:
            return [AddHold(Hold(RUN, "refusal", problem, run.now))]
        case Broke(problem):
            return operator.halt(run, f"hard failure: {problem}")
        case _:
            assert_never(event)


def emergency(task: TaskFacts | None, words: str, run: RunFacts) -> list[Action]:
    """A musician's alarm halts the run. It is also its task's failure, unless that is landing or finished."""
    if task and task.state not in FINISHED and not task.is_landing:
        alarm = Failure("Emergency", "critical", words, session_id=task.owner, reported=True)
        return [Tell(task.spec.id, Failed(alarm))]
    return operator.halt(run, f"emergency: {words}")


def gated(check: CheckResult | None, run: RunFacts, at_end: bool, taken: Collection[str]) -> list[Action]:
    """The plan's check ran at the end of a phase, or of the run. `taken` holds the ids that tasks have."""
    memory = run.memory
    counted = Remember({"rounds": memory.rounds + 1})
    if not check:
        return [counted, Remember({"gated": True})]
    if not check.failure:
        lost = verification.tests_lost_since_last_check(check, run)
        return [counted, Remember({"gated": True}), *lost, *verification.remember_check(check, run), Cover()]
    if memory.red and not at_end:
        return [counted, Remember({"gated": True})]
    if run.settings.agent and memory.repairs < repairs.LIMIT:
        repair = repairs.for_check(check.failure, None if at_end else memory.phase, memory.repairs + 1, taken)
        return [counted, Remember({"repairs": memory.repairs + 1}), repairs.adding(repair, "the plan's check fails")]
    why = f"the plan's check fails: {messages.account(check.failure)}"
    recorded = operator.failure_of_run("CheckFailed", "recoverable", why, Response.ASK)
    return [counted, recorded, Note("failed", why), AddHold(Hold(RUN, "red", why, run.now))]


def _pooled(tasks: tuple[Task, ...], run: RunFacts) -> list[Action]:
    memory = run.memory
    pause = 0 if tasks else min(max(memory.pool_pause * 2, run.settings.backoff / 2, 0.05), LONGEST_POOL_PAUSE)
    remembered = Remember({"pool_round": memory.pool_round + 1, "pool_pause": pause, "pool_after": run.now + pause})
    summary = f"the pool gave {', '.join(task.id for task in tasks[:5])}{' and more' if tasks[5:] else ''}"
    return [remembered, *([Revise(Revision("pool", summary, tasks))] if tasks else [])]


def _request(asked: Request, run: RunFacts) -> list[Action]:
    match asked.action:
        case "amend":
            return [Start(errands.Amend(asked))]
        case "note":
            return remarks.from_operator(asked)
        case "pause":
            paused = AddHold(Hold(RUN, "pause", "paused by the operator; `conductor resume` goes on", run.now))
            return [paused, Reply(asked, "paused: running tasks go on, and nothing new starts")]
        case "resume":
            held = [hold for hold in (run.hold("pause"), run.hold("drain")) if hold]
            return [*map(LiftHold, held), Reply(asked, "resumed" if held else "the run was not paused")]
        case "stop" if asked.argument.strip("-") == "drain":
            drained = AddHold(Hold(RUN, "drain", "drained on request", run.now))
            return [drained, Reply(asked, "draining: running tasks finish, and then the run stops")]
        case "stop":
            stopped = AddHold(Hold(RUN, "stop", "stopped on request", run.now))
            return [stopped, Reply(asked, "stopping: sessions are ended, and their work is kept")]
        case _:
            known = "retry, skip, tell, revert, revise, add, sync, ship, " + ", ".join(RUN_ACTIONS)
            return [Reply(asked, f"there is no action {asked.action!r}; use one of {known}", refused=True)]
