"""A task that is sent back for a conflict has the right of way on those paths until it lands.

Without it, whoever resolves a conflict in a busy file would find another one on coming back. With it, each of any
number of tasks that change one file is sent back once at most.
"""

from collections.abc import Sequence

from conductor.plan.model import Task
from conductor.policy.actions import Action, Remember
from conductor.policy.facts import RunFacts, TaskFacts
from conductor.policy.landing.items import Item
from musician.states import FINISHED, State

# In these a task may stay for hours, and nobody should wait for it.
_OUT_OF_THE_RACE = FINISHED | {State.PENDING, State.ESCALATED, State.AWAITING_OPERATOR}


def grant(task_id: str, paths: Sequence[str], run: RunFacts) -> list[Action]:
    holders = run.memory.right_of_way
    return [Remember({"right_of_way": holders | {task_id: sorted({*holders.get(task_id, ()), *paths})}})]


def release(task: TaskFacts, run: RunFacts) -> list[Action]:
    holders = run.memory.right_of_way
    if task.spec.id not in holders or task.state not in _OUT_OF_THE_RACE:
        return []
    return [Remember({"right_of_way": {other: paths for other, paths in holders.items() if other != task.spec.id}})]


def must_yield(item: Item, run: RunFacts) -> bool:
    """Whether an item waits for a task with the right of way.

    Of two holders the earlier goes first, which avoids a deadlock.
    """
    if not item.change or item.recorded or not run.attending:
        return False
    for holder, paths in run.memory.right_of_way.items():
        if holder == item.task_id:
            return False
        if not set(paths).isdisjoint(item.change.paths):
            return True
    return False


def without_yielders(underway: Sequence[Task], items: Sequence[Item], run: RunFacts) -> Sequence[Task]:
    """The tasks underway, less those that wait for a holder.

    They would otherwise take the slot or the `files` that it needs to start.
    """
    if not run.memory.right_of_way.keys() - {task.id for task in underway}:
        return underway
    yielding = {item.task_id for item in items if must_yield(item, run)}
    return [task for task in underway if task.id not in yielding]
