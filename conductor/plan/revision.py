"""Changes to a plan that is running: what one is, whether it is valid, and whether it needs the operator. No I/O."""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any, Literal

from conductor.plan.added import Added
from conductor.plan.consistency import check_own_checks, check_tasks
from conductor.plan.graph import overlap
from conductor.plan.keys import tasks_from
from conductor.plan.model import Settings, Task
from conductor.plan.problems import PlanError, Problems, quoted
from conductor.value import Value

MAX_ADDED = 10
_DECIDING_KEYS = ("check", "files", "optional", "once", "external", "expect_red", "workdir")
_WORK = {"prompt", "run"}  # a task has one or the other
_COUNTS = ("corrections", "retries", "relaunches")


class Revision(Value):
    origin: Literal["plan", "repetiteur", "alternative", "operator", "pool", "repair", "followup"]
    summary: str = ""
    put: tuple[Task, ...] = ()  # whole tasks, new or changed
    remove: tuple[str, ...] = ()
    as_written: tuple[Task, ...] = ()  # the plan file's version of each task in `put` that differs from it
    added: Added | None = None  # for a revision that only adds tasks, and starts no other afresh


def check_revision(revision: Revision, tasks: Mapping[str, Task], settings: Settings) -> None:
    """Raises PlanError if the plan would be invalid with the revision applied."""
    problems = Problems()
    _check(revision, tasks, settings, problems)
    problems.refuse()


def _check(revision: Revision, tasks: Mapping[str, Task], settings: Settings, problems: Problems) -> None:
    report = problems.at("")
    replaced = {task.id for task in revision.put}
    for task_id in revision.remove:
        if task_id not in tasks:
            report((), f"there is no task {quoted(task_id)} to remove" + problems.suggestion(task_id, tasks))
        elif task_id in replaced:
            report((), f"task {quoted(task_id)} is both changed and removed; choose one")
    gone = set() if revision.origin == "pool" else replaced.union(revision.remove)  # a pool only adds
    result = [*(task for task in tasks.values() if task.id not in gone), *revision.put]
    check_tasks(dict(enumerate(result)), settings.agents, problems, report)
    check_own_checks(dict(enumerate(revision.put)), report)


def read_tasks(data: Sequence[Mapping[str, Any]], where: str) -> tuple[Task, ...]:
    """Tasks from plain data, each valid in itself. `where` starts each line of a PlanError."""
    problems = Problems()
    tasks = tasks_from(data, problems, problems.at(where))
    problems.refuse()
    return tuple(tasks.values())


def proposed_revision(
    answer: Mapping[str, Any], blocked: str, tasks: Mapping[str, Task], started: Container[str], settings: Settings
) -> Revision:
    """The revision in a Repetiteur's answer. A PlanError's words are for the agent, to mend its answer."""
    problems = Problems()

    def entries(key: str) -> list[Any]:
        value = answer.get(key) or []
        return list(value) if isinstance(value, list | tuple) else [value]

    def may_touch(task_id: str, key: str) -> bool:
        if task_id not in tasks:
            cure = problems.suggestion(task_id, tasks, "new tasks go under add")
            problems.add(key, 0, f"there is no task {quoted(task_id)}{cure}")
        elif task_id != blocked and task_id in started:
            problems.add(key, 0, f"task {quoted(task_id)} has started, so it must stay as it is; add a task instead")
        else:
            return True
        return False

    rewritten = []
    for changes in entries("revise"):
        if not isinstance(changes, Mapping) or changes.get("id") is None:
            problems.add("revise", 0, "each entry is an object with a task's id and the keys that change")
        elif may_touch(str(changes["id"]), "revise"):
            rewritten.append(_with_changes(tasks[str(changes["id"])], changes))
    revised = tasks_from(rewritten, problems, problems.at("revise")).values()
    added = tasks_from(entries("add"), problems, problems.at("add")).values()
    for task in added:
        if task.id in tasks:
            problems.add("add", 0, f"there is a task {quoted(task.id)} already; choose another id, or revise it")
    revision = Revision(
        "repetiteur",
        str(answer.get("summary") or ""),
        (*(task for task in revised if task != tasks.get(task.id)), *added),
        tuple(task_id for task_id in dict.fromkeys(map(str, entries("remove"))) if may_touch(task_id, "remove")),
    )
    _check(revision, tasks, settings, problems)
    problems.refuse()
    if not revision.put and not revision.remove:
        raise PlanError("the revision changes nothing; revise, add or remove a task, or give the verdict escalate")
    return revision


def _with_changes(task: Task, changes: Mapping[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in changes.items() if value is not None}
    keys = task.model_dump(exclude_defaults=True)
    if given.keys() & _WORK:
        keys |= dict.fromkeys(_WORK)
    return keys | given


def reasons_to_wait(
    revision: Revision, tasks: Mapping[str, Task], *, departs: bool, last: bool, protect: Sequence[str] = ("**",)
) -> list[str]:
    """Why an agent's revision needs the operator's `approve`; empty if it does not.

    Given the plan's `protect`, a new task may name `files` freely as long as they unlock nothing.
    """
    if revision.origin != "repetiteur":
        return []
    reasons = [f"it removes the task {quoted(task_id)}" for task_id in revision.remove]
    for task in revision.put:
        harmless_files = () if overlap(task.files, [*protect, "conductor.toml"]) else task.files
        reasons += _weighty_changes(tasks.get(task.id) or Task(id=task.id, files=harmless_files), task)
    if (added := sum(task.id not in tasks for task in revision.put)) > MAX_ADDED:
        reasons.append(f"it adds {added} tasks, more than {MAX_ADDED}")
    if departs:
        reasons.append("it departs from the goal")
    if last:
        reasons.append("it is the last consultation for this task")
    return reasons


def _commands(task: Task) -> list[tuple[str, str]]:
    commands = [("run", task.run), *(("check", check) for check in task.check)]
    commands += [("alternative", alternative.run) for alternative in task.alternatives]
    return [(key, command) for key, command in commands if command]


def _weighty_changes(old: Task, new: Task) -> Iterator[str]:
    name = quoted(new.id)
    for key, command in _commands(new):
        if (key, command) not in _commands(old):
            yield f"it holds a shell command, as the {key} of {name}: {command}"
    for key in _DECIDING_KEYS:
        if getattr(old, key) != getattr(new, key):
            value = json.dumps(getattr(new, key), ensure_ascii=False)
            yield f"it changes `{key}` of {name} to {value}, which decides whether work counts"
    # Alternatives are later applied without approval, so a new one is judged now.
    new_ways = [new.prompt, *(way.prompt for way in new.alternatives if way not in old.alternatives)]
    if old.run and any(new_ways):
        yield f"it turns the command of {name} into a prompt"
    for key in _COUNTS:
        if (count := getattr(new, key)) is not None and count > (getattr(old, key) or 0):
            yield f"it raises `{key}` of {name}"


def with_work(task: Task, *, prompt: str | None = None, run: str | None = None, agent: Sequence[str] = ()) -> Task:
    """The same task done another way. What is not given stays, and so does all that decides whether it is done."""
    changes: dict[str, object] = {"agent": tuple(agent) or task.agent}
    if prompt or run:
        changes |= {"prompt": prompt or None, "run": None if prompt else run}
    return task.model_copy(update=changes)


def with_edit(task: Task, old: Task, new: Task) -> Task:
    """The task with the keys that differ between `old` and `new`. It keeps all its other keys."""
    keys = {key for key in Task.model_fields if getattr(old, key) != getattr(new, key)}
    if keys & _WORK:
        keys |= _WORK
    changes = {key: getattr(new, key) for key in keys}
    if "needs" in keys:
        # The editor may not know of the prerequisites that a revision added.
        changes["needs"] = (*new.needs, *(need for need in task.needs if need not in (*old.needs, *new.needs)))
    return task.model_copy(update=changes)
