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
    """Of two holders the earlier goes first, so they never wait for each other."""
    if not item.change or item.recorded or not run.attending:
        return False
    for holder, paths in run.memory.right_of_way.items():
        if holder == item.task_id:
            return False
        if not set(paths).isdisjoint(item.change.paths):
            return True
    return False


def without_yielders(underway: Sequence[Task], items: Sequence[Item], run: RunFacts) -> Sequence[Task]:
    """While a holder waits to be launched, those that wait for it must not take up its room or its `files`."""
    if not run.memory.right_of_way.keys() - {task.id for task in underway}:
        return underway
    yielding = {item.task_id for item in items if must_yield(item, run)}
    return [task for task in underway if task.id not in yielding]
