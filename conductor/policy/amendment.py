"""Takes in a plan file that has changed, without redoing finished work."""

import shlex
from collections.abc import Collection, Mapping

from conductor.plan.model import Plan, Settings, Task
from conductor.plan.problems import quoted
from conductor.plan.revision import Revision
from conductor.policy.events import Event, Rewritten, Settled
from conductor.refusal import Refusal
from conductor.value import Value
from conductor.words import counted
from musician.states import FINISHED, State

_AT_REST = FINISHED | {State.PENDING, State.AWAITING_OPERATOR}


class Known(Value):
    """A task that the run already has."""

    source: Task | None  # as the file last had it; None if it came from elsewhere
    state: State
    ticked: bool = False
    current: Task | None = None  # with the revisions that the run has made to it


class Amendment(Value):
    revision: Revision
    events: tuple[tuple[str, Event], ...]  # for tasks, once the revision is applied


def amend(
    plan: Plan, known: Mapping[str, Known], before: Settings | None, yes: bool, redo: Collection[str]
) -> Amendment:
    """`before` is None until the run has begun. `redo` holds the tasks that are to run again anyway."""
    present = {task.id for task in plan.tasks}
    new = [task for task in plan.tasks if task.id not in known]
    changed = [task for task in plan.tasks if task.id in known and known[task.id].source != task]
    gone = [id for id, old in known.items() if old.source and id not in present and old.state is not State.COMPLETE]
    new_goal = before is not None and before.goal != plan.settings.goal
    running = [task_id for task_id, old in known.items() if old.state not in _AT_REST]

    if before:
        _refuse_what_cannot_change(plan, changed, known, before, redo)
    touched = {task.id for task in changed}.union(gone)
    losses = [
        f"{task_id} is running, and would be interrupted" for task_id in running if new_goal or task_id in touched
    ]
    if before and new_goal:
        finished = counted(sum(old.state is State.COMPLETE for old in known.values()), "finished task")
        losses.insert(0, f"the goal changes from {quoted(before.goal)}; it does not touch {finished}")
    if losses and not yes:
        lines = "".join(f"\n  {loss}" for loss in losses)
        raise Refusal(
            f"{plan.path.name} has changed:{lines}\nFiles are kept, conversations are not. Add --yes to go on."
        )

    events: dict[str, Event] = {task_id: Rewritten("the goal changed", True) for task_id in running if new_goal}
    for task in changed:
        old = known[task.id]
        if task.once and task.id in redo and old.state in _AT_REST:
            continue  # --from decides for it, and a question now would be one too many
        if old.state is not State.COMPLETE and (old.state is not State.SKIPPED or not _same_work(old.source, task)):
            events[task.id] = Rewritten("the plan changed", True)
    for task_id in plan.done:
        ticked = known.get(task_id)
        if not ticked or not (ticked.ticked or ticked.state is State.COMPLETE):
            events[task_id] = Settled("complete", "ticked in the plan")
    counts = {"added": len(new), "changed": len(changed), "removed": len(gone)}
    news = [f"{counted(count, 'task')} {what}" for what, count in counts.items() if count]
    summary = ", ".join([*(["the goal changed"] if new_goal else []), *news])
    if unchecked := [task.id for task in changed if task.id not in redo and _has_new_check(task, known[task.id])]:
        summary += f"; a complete task's new check runs only if the task does: --from {shlex.quote(unchecked[0])}"
        summary += f" (and {len(unchecked) - 1} more)" if unchecked[1:] else ""
    return Amendment(Revision("plan", summary, (*changed, *new), tuple(gone)), tuple(events.items()))


def _refuse_what_cannot_change(
    plan: Plan, changed: list[Task], known: Mapping[str, Known], before: Settings, redo: Collection[str]
) -> None:
    problems = [
        f"{plan.path.name}: task {task.id!r} is complete, but its {'command' if task.run else 'prompt'} has changed. "
        f"Undo the edit, run it again with --from {shlex.quote(task.id)}, or begin anew with --fresh."
        for task in changed
        if known[task.id].state is State.COMPLETE
        and task.id not in redo
        and task.id not in plan.done
        and not any(_same_work(old, task) for old in (known[task.id].source, known[task.id].current))
    ]
    for key in ("workspace", "base"):
        if (old := getattr(before, key)) != getattr(plan.settings, key):
            problems.append(f"This run began with `{key}: {old}`, which cannot change. Set it so, or use --fresh.")
    if problems:
        raise Refusal("\n".join(problems))


def _has_new_check(task: Task, old: Known) -> bool:
    return old.state is State.COMPLETE and not set(task.check) <= set(old.source.check if old.source else ())


def _same_work(old: Task | None, new: Task) -> bool:
    return old is not None and (old.prompt, old.run) == (new.prompt, new.run)
