"""What to believe of a task once the database has been restored or rebuilt. The branch outranks a backup."""

from collections.abc import Iterable, Mapping

from conductor.plan.model import Task
from conductor.plan.revision import Revision
from conductor.policy.events import Event, Failed, Rewritten, Settled
from conductor.policy.facts import Failure, TaskFacts
from conductor.workspace.change import Landing
from musician.states import FINISHED, State


def stand_ins(task_ids: Iterable[str]) -> Revision:
    """For landed tasks that the plan's file never had, so that none runs again when a pool still lists it."""
    lost = "echo 'What this task was to do was lost with the database.'; false"
    tasks = tuple(Task(id=task_id, title=task_id, run=lost, corrections=0) for task_id in task_ids)
    return Revision("pool", "tasks that were found only on the branch", tasks)


def news_of(task: TaskFacts, landings: Mapping[str, Landing] | None, traced: bool) -> Event | None:
    """`landings` is None where there is no branch. `traced` says that a session of the task left a folder behind."""
    complete, landing = task.state is State.COMPLETE, (landings or {}).get(task.spec.id)
    if landing and landing.note != "reverted":
        known = complete and task.landing == landing.commit
        return None if known else Settled("complete", "found on the branch", landing.commit, landing.note)
    if complete and (landing or (task.landing and landings is not None)):
        return Rewritten("its commit was reverted, or taken off the branch")
    about_to_run = task.state in (State.PENDING, State.WATCHING, State.FIX_PROPOSED) and not task.musician
    if traced and task.spec.once and about_to_run:
        return Failed(Failure("Interrupted", "recoverable", "it may have run, but the record of that was lost"))
    return None


def looks_new(task: TaskFacts) -> bool:
    return task.state not in FINISHED and not task.musician and not task.started
