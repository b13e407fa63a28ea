"""What to believe of a task once the database has been restored or rebuilt. The branch outranks a backup."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from conductor.plan.model import Task
from conductor.plan.revision import Revision
from conductor.policy.actions import Action, RecordFinding
from conductor.policy.events import Failed, Rewritten, Settled, TaskEvent
from conductor.policy.facts import Failure, TaskFacts
from conductor.policy.findings import Finding
from conductor.value import Value
from conductor.words import some
from conductor.workspace.change import Landing
from musician.states import CONDUCTOR, FINISHED, State


class Trace(Value):
    """What is left of a task outside the database."""

    has_branch: bool
    landing: Landing | None  # its newest commit there
    confirmed: bool  # the restored database has seen that commit land
    work: str  # the digest of its work, as the plan's file has it now
    had_session: bool


def stand_ins(task_ids: Iterable[str]) -> Revision:
    """For landed tasks that the plan's file never had, so that none runs again when a pool still lists it."""
    lost = "echo 'What this task was to do was lost with the database.'; false"
    tasks = tuple(Task(id=task_id, title=task_id, run=lost, corrections=0) for task_id in task_ids)
    return Revision("pool", "tasks that were found only on the branch", tasks)


def findings_lost(forgotten: Sequence[Landing], standing: Container[str]) -> list[Action]:
    """For the landings that only the branch knows of. Nobody can say any more that they need no second look."""
    names = list(dict.fromkeys(landing.task_id for landing in forgotten if landing.task_id in standing))
    detail = (
        f"The database was lost, and with it any findings, flags and notes about {some(names, 10)}. "
        "Read that work yourself, with `conductor diff`."
    )
    return [RecordFinding(Finding("flag", detail=detail), CONDUCTOR)] if names else []


def newest_landings(landings: Iterable[Landing]) -> dict[str, Landing]:
    """By task, of landings that come oldest first. The revert of a task is also that of its revisions."""
    newest: dict[str, Landing] = {}
    revised_by: defaultdict[str | None, set[str]] = defaultdict(set)
    for landing in landings:
        if landing.added.revises:
            revised_by[landing.added.revises].add(landing.task_id)
        concerned = [landing.task_id]
        while concerned:
            task_id = concerned.pop()
            newest[task_id] = landing
            concerned += revised_by.pop(task_id, ()) if landing.note == "reverted" else ()
    return newest


def untouched_since(landings: Sequence[Landing], revert: Landing) -> set[str]:
    """The tasks that had landed before a revert, and were neither revised, run again nor reverted after it."""
    place = landings.index(revert)
    later = {task_id for landing in landings[place:] for task_id in (landing.task_id, landing.added.revises)}
    return {landing.task_id for landing in landings[:place]} - later


def news_of(task: TaskFacts, trace: Trace) -> TaskEvent | None:
    complete, landing = task.state is State.COMPLETE, trace.landing
    if landing and landing.note != "reverted":
        # What the database has seen land, it knows more about. And a trailer counts only for the work that it names.
        if not trace.confirmed and (landing.work == trace.work or not (landing.work and trace.work)):
            return Settled("complete", "found on the branch", landing)
    elif complete and (landing or (task.landed and trace.has_branch)):
        return Rewritten("its commit was reverted, or taken off the branch")
    about_to_run = task.state in (State.PENDING, State.WATCHING, State.FIX_PROPOSED) and not task.musician
    if trace.had_session and task.spec.once and about_to_run:
        return Failed(Failure("Interrupted", "recoverable", "it may have run, but the record of that was lost"))
    return None


def looks_new(task: TaskFacts) -> bool:
    return task.state not in FINISHED and not task.musician and not task.started
