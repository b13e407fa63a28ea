"""What the operator asks for, of one task, and what `conductor start` does for tasks that were stuck."""

from conductor.policy import messages, operator
from conductor.policy.actions import (
    Action,
    ConfirmLanding,
    Enqueue,
    FreshConversation,
    FreshCounts,
    Mark,
    Move,
    RecordFinding,
    Remember,
    Reply,
    Tell,
    TellDependants,
    WithdrawFindings,
)
from conductor.policy.events import Request, Reverted, Rewritten, Stranded
from conductor.policy.facts import Failure, Response, RunFacts, TaskFacts
from conductor.policy.failures import ladder
from conductor.policy.findings import Finding
from conductor.words import some
from musician.states import FINISHED, OFFERED, REVIEWED, State

TASK_ACTIONS = ("retry", "skip", "tell", "revert", "from", "force")


def request(task: TaskFacts, asked: Request, run: RunFacts) -> list[Action]:
    name, state = task.spec.id, task.state
    if problem := _obstacle(task, asked, run):
        return [Reply(asked, problem, refused=True)]
    match asked.action:
        case "revert":
            return [] if run.attending and _revert_must_wait(task) else [Enqueue(asked)]
        case "skip":
            skipped = operator.skip_as_told(task, asked.argument)
            return [*ladder.end_musician(task), *skipped, Reply(asked, f"{name} is skipped, and its work is kept")]
        case "tell":
            return _tell(task, asked)
        case "force":
            forced: list[Action] = [
                Move(State.VERIFYING, "forced by the operator", release=True),
                Mark({"forced": True}),
            ]
            reply = Reply(asked, f"{name} lands despite its checks")
            return [*ladder.end_musician(task), *operator.close_question(task), *forced, reply]
        case "from" if task.musician or state is State.VERIFYING:
            return [FreshCounts(consultations=True), Reply(asked, f"{name} goes on with fresh counts")]
        case _:
            again = operator.retry(task, "the operator said to retry", asked.argument)
            others = [TellDependants(Rewritten(f"{name} is run again", True))] if state is State.COMPLETE else []
            return [*ladder.end_musician(task), *again, *others, Reply(asked, f"{name} starts again with fresh counts")]


def _revert_must_wait(task: TaskFacts) -> bool:
    """A revert waits for `post_accept`, and for a revision that is about to land, which it would otherwise miss."""
    return task.accept_due or (State.VERIFYING in task.revisions.values() and not task.is_landing)


def _obstacle(task: TaskFacts, asked: Request, run: RunFacts) -> str | None:
    name, state, action = task.spec.id, task.state, asked.action
    if state is State.REMOVED:
        return f"{name} was taken out of the plan"
    if action == "revert":
        return _obstacle_to_revert(task, run)
    if task.is_landing:
        return f"{name} is landing at this moment; let the run go on, and then try again"
    if state is State.COMPLETE and action != "from":
        return f"{name} is complete; to run it again, use conductor start with --from"
    if action == "force" and not task.started:
        return f"{name} has not run yet, so it has no work to land"
    if action == "retry" and task.owner and state is State.WORKING:
        return f"{name} is at work; use conductor tell to steer it"
    return _obstacle_to_tell(task, asked) if action == "tell" else None


def _obstacle_to_revert(task: TaskFacts, run: RunFacts) -> str | None:
    name, state = task.spec.id, task.state
    if run.shared:
        return "in the shared workspace nothing is committed, so there is nothing to revert"
    if task.added.by == "sync":
        return f"{name} merged the base, and its revert would undo the base's work there too; use conductor add"
    return None if state is State.COMPLETE and task.landed else f"{name} has landed no commit ({state})"


def _obstacle_to_tell(task: TaskFacts, asked: Request) -> str | None:
    name, state = task.spec.id, task.state
    if not asked.argument.strip():
        return "there are no words to tell it"
    if state in FINISHED or state is State.AWAITING_OPERATOR:
        return f"{name} is {state}; use conductor retry with --note"
    if task.spec.once and task.started:
        return f"{name} is marked `once`, so it cannot be interrupted and resumed"
    return None


def _tell(task: TaskFacts, asked: Request) -> list[Action]:
    name, why = task.spec.id, f"the operator says: {asked.argument}"
    told = [*operator.pass_on(asked.argument, "instruction"), Mark({"unheard": True}), *ladder.end_musician(task)]
    if task.state is State.WORKING or task.state in REVIEWED:
        return [*told, Move(State.EXIT_REQUESTED, why), Reply(asked, f"{name} is interrupted, and resumes with this")]
    if task.state is State.VERIFYING:
        return [*told, Move(State.PENDING, why, release=True), Reply(asked, f"{name} resumes with this")]
    if task.spec.external and task.state in OFFERED and not task.owner:
        return [*told, Reply(asked, f"{name} is offered again, with this in its instructions")]
    when = "resumes with this" if task.state in OFFERED and task.musician else "hears this when it next starts"
    return [*told, Reply(asked, f"{name} {when}")]


def see_heard(task: TaskFacts) -> list[Action]:
    """What must happen so that the words of a `tell` reach a musician before the task lands."""
    if not task.unheard or task.musician:
        return []
    if task.state is State.WORKING:
        return [Mark({"unheard": False})]  # an outside owner was asked to stop, and has taken the task up again
    if task.spec.external and task.state in OFFERED and not task.owner:
        return [Move(State.PENDING, "its instructions lack the operator's words")]
    settled_by_operator = task.forced or task.on_trial
    if task.state is State.VERIFYING and not (settled_by_operator or task.spec.once):
        return [Move(State.PENDING, "it finished without having heard the operator", release=True)]
    return []


def rewritten(task: TaskFacts, event: Rewritten, run: RunFacts) -> list[Action]:
    """Starts the task again. If it is landing, that comes first, since the branch may have moved already.

    For a `once` task that has run, the operator is asked, since an edit is no permission to repeat it.
    """
    still_to_run = not task.started or task.state in (State.PENDING, State.WATCHING)
    answers_its_failure = not event.by_operator and task.state is not State.COMPLETE
    may_run = not task.spec.once or still_to_run or answers_its_failure
    if task.is_landing:
        later = Remember({"rewritten": run.memory.rewritten | {task.spec.id: vars(event)}})
        return [later if may_run else FreshConversation()]
    if may_run:
        fresh = operator.start_again(task, event.why, consultations=event.by_operator)
        return [*ladder.end_musician(task), *fresh, FreshConversation()]
    if task.question:
        return [FreshConversation()]
    failure = Failure("NeedsOperator", "recoverable", f"it has already run, and {event.why}")
    return [FreshConversation(), *ladder.fail(task, failure, run)]


def rewritten_meanwhile(task: TaskFacts, run: RunFacts) -> list[Action]:
    """Starts a task again that had to wait for its landing to end, either way."""
    if task.spec.id not in run.memory.rewritten or task.is_landing:
        return []
    waiting = dict(run.memory.rewritten)
    event = Rewritten(**waiting.pop(task.spec.id))
    return [Remember({"rewritten": waiting}), *rewritten(task, event, run)]


def reverted(task: TaskFacts, result: Reverted, run: RunFacts) -> list[Action]:
    """Opens the task again. Its revisions were taken back with it, and run again once it has landed again."""
    name = task.spec.id
    if result.failure:
        return [Reply(result.request, f"{name} was not reverted. {messages.account(result.failure)}", refused=True)]
    revisions = [id for id, state in task.revisions.items() if state not in (State.SKIPPED, State.REMOVED)]
    others = [id for id in result.built_on_it if id not in task.revisions]
    news = [f"{name} is reverted, and will run again unless you skip it"]
    news += [f"its revisions will follow it: {some(revisions)}"] if revisions else []
    news += [f"work that stays was built on it: {', '.join(others)}" if others else "nothing was built on it"]
    return [
        ConfirmLanding(),
        *(WithdrawFindings("stranded", id) for id in (name, *revisions)),
        *operator.retry(task, "the operator reverted its commit", result.request.argument),
        *(Tell(id, Rewritten(f"{name}, which it revises, was reverted", True)) for id in revisions),
        TellDependants(Stranded(name, task.added.revises)),
        Reply(result.request, "; ".join(news)),
    ]


def stranded(task: TaskFacts, news: Stranded) -> list[Action]:
    """Records that a landed task was built on reverted work.

    For a revision, its task's finding usually says that already.
    """
    is_covered = task.added.revises and task.added.revises != news.revises
    if task.state is not State.COMPLETE or not task.landed or is_covered:
        return []
    return [RecordFinding(Finding("stranded", detail=f"it was built on {news.reverted}, which was reverted"))]


def resume(task: TaskFacts, run: RunFacts) -> list[Action]:
    halted = (task.state is State.AWAITING_OPERATOR and not task.question) or (
        task.failure is not None and task.failure.response is Response.HALT
    )
    if not (halted or task.skip_reason == "unanswered") or (task.question and task.question.answer):
        return []
    if task.spec.once and task.started:
        problem = f"{task.last_error}. It is marked `once`, so it is not run again without your word."
        return operator.ask(task, problem, run)
    return [*ladder.end_musician(task), *operator.retry(task, "the run was started again")]
