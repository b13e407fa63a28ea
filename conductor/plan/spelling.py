"""Unicode can store an accented letter in two ways, which look alike. Saving a plan in the other one changes no task.

Commands are left as they are, since to a file system the two forms may be different names.
"""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace

from conductor.plan.model import Plan, Task


def _composed(text: str | None) -> str:
    return unicodedata.normalize("NFC", text or "")


def with_needs_as_spelt(tasks: Mapping[int, Task]) -> dict[int, Task]:
    """Each need is spelt as the task that it names spells its id."""
    ids = {task.id for task in tasks.values()}
    spellings = {_composed(task_id): task_id for task_id in ids if not task_id.isascii()}
    needs = {need for task in tasks.values() for need in task.needs} - ids
    renamed = {need: spellings[_composed(need)] for need in needs if _composed(need) in spellings}
    return {index: _renamed(task, renamed) for index, task in tasks.items()}


def spelt_as_before(plan: Plan, earlier: Plan) -> Plan:
    """The plan with the ids and words that its run already has, wherever they differ only in Unicode form."""
    before, goal = {task.id: task for task in earlier.tasks}, earlier.settings.goal
    missing = before.keys() - {task.id for task in plan.tasks}
    unclaimed = {_composed(task_id): task_id for task_id in missing}
    renamed = {}
    for task in plan.tasks:
        for name in () if task.id in before else map(_composed, (task.id, *plan.aliases.get(task.id, ()))):
            if name in unclaimed:
                renamed[task.id] = unclaimed.pop(name)
                break
    tasks = [_renamed(task, renamed) for task in plan.tasks]
    same_goal = _composed(goal) == _composed(plan.settings.goal)
    return replace(
        plan,
        settings=plan.settings.model_copy(update={"goal": goal}) if same_goal else plan.settings,
        tasks=tuple(_worded_as(task, before.get(task.id, task)) for task in tasks),
        done=frozenset(renamed.get(task_id, task_id) for task_id in plan.done),
        origins={renamed.get(task_id, task_id): places for task_id, places in plan.origins.items()},
    )


def _renamed(task: Task, names: Mapping[str, str]) -> Task:
    if names.keys().isdisjoint((task.id, *task.needs)):
        return task
    needs = tuple(names.get(need, need) for need in task.needs)
    return task.model_copy(update={"id": names.get(task.id, task.id), "needs": needs})


def _worded_as(task: Task, old: Task) -> Task:
    if task.prompt != old.prompt and _composed(task.prompt) == _composed(old.prompt):
        # The title and the mentions are mostly taken from the prompt, and come out differently in the other form.
        return task.model_copy(update={"prompt": old.prompt, "title": old.title, "mentions": old.mentions})
    if task.title != old.title and _composed(task.title) == _composed(old.title):
        return task.model_copy(update={"title": old.title})
    return task
