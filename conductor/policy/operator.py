"""The last rung of the ladder: one question about a task, and what each answer does."""

import math

from conductor.plan.revision import Revision, with_work
from conductor.policy import agents, messages, remarks
from conductor.policy.actions import (
    Action,
    AddHold,
    Ask,
    Close,
    FreshCounts,
    Mark,
    Move,
    Note,
    Record,
    Revise,
    Say,
    TellAdded,
    Wake,
)
from conductor.policy.events import Abandoned
from conductor.policy.facts import RUN, Failure, FailureType, Hold, Question, Response, RunFacts, TaskFacts
from musician.states import State

CHOICES = ("retry", "fix_applied", "use_alternative", "skip", "abort")


def ask_about(task: TaskFacts, failure: Failure, run: RunFacts) -> list[Action]:
    if failure.name == "NoCapableAgent":
        return ask(task, failure.message, run, subject="requires")
    if task.added.by == "sync" and task.spec.once:
        cure = "This run has no agent to mend the merge. Do that in the task's workspace, and answer fix_applied."
        return ask(task, f"{failure.summary}. {cure}", run)
    reason = " It is marked `once`, so it is not run again without your word." if task.spec.once else ""
    return ask(task, f"{failure.summary}.{reason}" if reason else failure.summary, run)


def ask(task: TaskFacts, problem: str, run: RunFacts, subject: str = "failure") -> list[Action]:
    headline = problem.partition("\n")[0]
    if task.spec.optional:
        return [*skip(task, "optional", headline), Note("failed", headline)]
    if run.settings.strict:
        # No question is asked. The next start gives fresh counts to a task that waits without one.
        hard_failure = halt(run, f"hard failure in {task.spec.id}: {headline}")
        return [*close_question(task), Move(State.AWAITING_OPERATOR, headline, release=True), *hard_failure]
    choices = CHOICES if subject == "failure" else ("approve", *CHOICES)
    wait = run.settings.operator_wait
    deadline = "" if math.isinf(wait) else messages.duration(wait)
    meanings = messages.ways_to_answer(task, choices, deadline, shared=run.shared)
    question = Ask(subject, messages.question(task, problem, choices), choices, meanings)
    return [*close_question(task), Move(State.AWAITING_OPERATOR, headline, release=True), question]


def wait_for_answer(task: TaskFacts, run: RunFacts) -> list[Action]:
    if not task.question or run.stopping:
        return []
    if task.age < run.settings.operator_wait:
        return [Wake(run.settings.operator_wait - task.age)]
    why = f"question {task.question.id} had no answer"
    return [Move(State.SKIPPED, why, skip_reason="unanswered"), Note("failed", task.last_error or why)]


def act_on_answer(task: TaskFacts, question: Question, run: RunFacts) -> list[Action]:
    spec, note = task.spec, question.note.strip()
    closed = [Close(question.id), *pass_on(note)]
    match question.answer:
        case "retry":
            return retry(task, "the operator said to retry", note)
        case "skip" | "skip_task":
            return skip_as_told(task, note)
        case "fix_applied":
            again = State.PENDING if spec.run and not spec.once else State.VERIFYING
            return [*closed, Mark({"on_trial": True}), Move(again, "the operator applied a fix")]
        case "use_alternative" if note:
            other = with_work(spec, run=note) if spec.run else with_work(spec, prompt=note)
            revision = Revision("operator", "the operator gave another way to do it", (other,))
            return [Close(question.id), FreshCounts(consultations=True), Revise(revision)]
        case "approve" if question.subject == "revision" and task.proposal:
            return [*closed, Revise(task.proposal)]
        case "approve" if question.subject == "requires":
            closest = agents.closest(spec, run.settings)
            other = spec.model_copy(update={"requires": (), "agent": (closest,)})
            return [*closed, Revise(Revision("operator", f"the operator lets {closest} try", (other,)))]
        case "abort":
            stays = Move(State.AWAITING_OPERATOR, "the operator said to abort")
            return [*closed, stays, *halt(run, f"the operator aborted the run at {spec.id}")]
        case _:
            proposal = f"The Repetiteur proposes: {task.proposal.summary}" if task.proposal else ""
            problem = messages.paragraphs(
                f"The answer {question.answer} needs a note with the new work.", proposal, task.last_error
            )
            return ask(task, problem, run, question.subject)


def retry(task: TaskFacts, why: str, note: str = "") -> list[Action]:
    return [*start_again(task, why, consultations=True), *pass_on(note)]


def pass_on(words: str, message_type: str = "fix_proposal") -> list[Action]:
    """Keeps the operator's words for every later prompt about the task."""
    return [Say(message_type, f"The operator says: {words}", kind="operator")] if words.strip() else []


def start_again(task: TaskFacts, why: str, *, consultations: bool) -> list[Action]:
    return [
        *close_question(task),
        FreshCounts(consultations),
        *([Say("handoff", messages.fresh_start(why, task.failures))] if task.started else []),
        Move(State.PENDING, why, release=True),
    ]


def skip_as_told(task: TaskFacts, note: str) -> list[Action]:
    return skip(task, "operator", note.strip() or "the operator said to skip it")


def skip(task: TaskFacts, reason: str, why: str) -> list[Action]:
    return [
        *close_question(task),
        Move(State.SKIPPED, why, release=True, skip_reason=reason),
        Note("degraded", f"the run goes on without {task.spec.id}"),
        *remarks.left_undone(task),
        TellAdded(Abandoned(f"it was added for {task.spec.id}, which is skipped")),
    ]


def abort(run: RunFacts) -> list[Action]:
    return halt(run, "the operator aborted the run")


def halt(run: RunFacts, why: str) -> list[Action]:
    return [failure_of_run("Halted", "critical", why, Response.HALT), *hold_for_halt(run, why)]


def failure_of_run(name: str, kind: FailureType, why: str, response: Response) -> Record:
    message, _, evidence = why.partition("\n")
    return Record(Failure(name, kind, message, evidence.strip("\n"), response=response), of_run=True)


def hold_for_halt(run: RunFacts, why: str) -> list[Action]:
    """For a failure that has its row already."""
    return [Note("failed", why), *([] if run.hold("halt") else [AddHold(Hold(RUN, "halt", why, run.now))])]


def close_question(task: TaskFacts) -> list[Action]:
    return [Close(task.question.id)] if task.question else []
