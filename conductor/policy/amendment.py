"""Takes in a plan file that has changed, without redoing finished work."""

import shlex
from collections.abc import Collection, Mapping

from conductor.plan.added import NOT_ADDED, Added
from conductor.plan.model import Plan, Settings, Task
from conductor.plan.problems import quoted
from conductor.plan.revision import Revision, with_edit
from conductor.policy import agents
from conductor.policy.events import Rewritten, Settled, TaskEvent
from conductor.refusal import Refusal
from conductor.value import Value
from conductor.words import counted, some
from musician.states import FINISHED, State

_AT_REST = FINISHED | {State.PENDING, State.AWAITING_OPERATOR}


class Known(Value):
    """A task that the run already has."""

    source: Task | None  # as the file last had it; None if it came from elsewhere
    state: State
    ticked: bool = False
    current: Task | None = None  # with the revisions that the run has made to it, if there are any
    ran: bool = False
    added: Added = NOT_ADDED
    is_landing: bool = False


class Amendment(Value):
    revision: Revision
    events: tuple[tuple[str, TaskEvent], ...]  # for tasks, once the revision is applied
    notices: tuple[str, ...] = ()


def amend(
    plan: Plan, known: Mapping[str, Known], before: Settings | None, yes: bool, redo: Collection[str]
) -> Amendment:
    """`before` is None until the run has begun. `redo` holds the tasks that are to run again anyway."""
    present = {task.id for task in plan.tasks}
    new = [task for task in plan.tasks if task.id not in known]
    changed = [task for task in plan.tasks if task.id in known and known[task.id].source != task]
    absent = [id for id, old in known.items() if old.source and id not in present and old.state is not State.COMPLETE]
    gone = [id for id in absent if not known[id].is_landing]
    new_goal = before is not None and before.goal != plan.settings.goal
    running = [task_id for task_id, old in known.items() if old.state not in _AT_REST]

    if before:
        _refuse_what_cannot_change(plan, changed, known, before, redo)
    touched = {task.id for task in changed}.union(gone)
    losses = [
        f"{task_id} is running, and would be interrupted" for task_id in running if new_goal or task_id in touched
    ]
    losses += _losses_of_added(known, changed, gone)
    if before and new_goal:
        finished = sum(old.state is State.COMPLETE for old in known.values())
        spared = f"; it does not touch {counted(finished, 'finished task')}" if finished else ""
        losses.insert(0, f"the goal changes from {quoted(before.goal)}{spared}")
    another = _another_plan(plan, known) if before else ()
    if losses and not yes:
        lines = "".join(f"\n  {loss}" for loss in (*losses, *another))
        raise Refusal(
            f"{plan.path.name} has changed:{lines}\nFiles are kept, conversations are not. Add --yes to go on."
        )

    events: dict[str, TaskEvent] = {task_id: Rewritten("the goal changed", True) for task_id in running if new_goal}
    if before:
        events |= {task_id: Rewritten("an agent can do it now", True) for task_id in _now_served(plan, known, before)}
    events |= {task.id: Rewritten("the plan changed", True) for task in changed if _restarts(task, known, redo)}
    events |= _news_of_ticks(plan, known, redo)

    counts = {"added": len(new), "changed": len(changed), "removed": len(gone)}
    news = [f"{counted(count, 'task')} {what}" for what, count in counts.items() if count]
    summary = ", ".join([*(["the goal changed"] if new_goal else []), *news])
    if unchecked := [task.id for task in changed if task.id not in redo and _has_new_check(task, known[task.id])]:
        summary += f"; a complete task's new check runs only if the task does: --from {shlex.quote(unchecked[0])}"
        summary += f" (and {len(unchecked) - 1} more)" if unchecked[1:] else ""
    edited = [_edited(task, known[task.id]) for task in changed]
    as_written = tuple(task for task, result in zip(changed, edited, strict=True) if task != result)
    revision = Revision("plan", summary, (*edited, *new), tuple(gone), as_written)
    notices = (*another, *_too_late_to_remove(absent, known), *_complete_but_unticked(plan, known, redo))
    return Amendment(revision, tuple(events.items()), notices)


def _too_late_to_remove(absent: Collection[str], known: Mapping[str, Known]) -> tuple[str, ...]:
    """The branch may have a landing task's commit already, so that task stays, as a complete one does."""
    return tuple(
        f"{task_id} is not in the plan, but it is landing, so it stays. "
        f"Afterwards, `conductor revert {shlex.quote(task_id)}` takes it off the branch"
        for task_id in absent
        if known[task_id].is_landing
    )


def _losses_of_added(known: Mapping[str, Known], changed: list[Task], gone: Collection[str]) -> list[str]:
    """The operator's added tasks are not in the file, so whoever edits it does not see them."""
    waiting = {
        task_id: old.current
        for task_id, old in known.items()
        if old.added.by == "add" and old.current and old.state not in FINISHED
    }
    losses = [
        f"{task.id} was added with other words, and the file's task of that id would take its place"
        for task in changed
        if task.id in waiting and not _same_work(waiting[task.id], task)
    ]
    for task in waiting.values():
        if lost := [needed for needed in task.needs if needed in gone]:
            losses.append(f"{task.id}, which was added, needs {some(lost)}, and would run without that")
    return losses


def _another_plan(plan: Plan, known: Mapping[str, Known]) -> tuple[str, ...]:
    """Warns if the plan shares no task with its finished run: a new plan may have been saved under the old name."""
    is_finished = bool(known) and all(old.state in FINISHED for old in known.values())
    if not is_finished or not plan.tasks or any(task.id in known for task in plan.tasks):
        return ()
    return (
        f"this plan shares no task with the earlier run {plan.settings.name}, and its tasks join that run. "
        "For a new run, start with --fresh",
    )


def _edited(written: Task, old: Known) -> Task:
    """An edit changes only the keys that it changed, so the run's own revisions of the others stay."""
    return with_edit(old.current, old.source, written) if old.current and old.source else written


def _restarts(edited: Task, known: Mapping[str, Known], redo: Collection[str]) -> bool:
    old = known[edited.id]
    if edited.once and edited.id in redo and old.state in _AT_REST:
        return False  # --from is the operator's word already, so they are not asked as well
    if old.state is State.SKIPPED:
        return not _same_work(old.source, edited)
    return old.state is not State.COMPLETE


def _now_served(plan: Plan, known: Mapping[str, Known], before: Settings) -> list[str]:
    """The tasks whose question, that no agent has what they require, the new settings have answered."""
    return [
        task.id
        for task in plan.tasks
        if task.requires and task.id in known and known[task.id].state is State.AWAITING_OPERATOR
        if not agents.for_task(task, before) and agents.for_task(task, plan.settings)
    ]


def _news_of_ticks(plan: Plan, known: Mapping[str, Known], redo: Collection[str]) -> dict[str, TaskEvent]:
    events: dict[str, TaskEvent] = {}
    for task in plan.tasks:
        old = known.get(task.id) or Known(None, State.PENDING)
        complete = old.state is State.COMPLETE
        if task.id in plan.done and not old.ticked and not complete:
            events[task.id] = Settled("complete", "ticked in the plan")
        elif task.id not in plan.done and old.ticked and complete and not old.ran and task.id not in redo:
            events[task.id] = Rewritten("it was unticked in the plan", True)
    return events


def _complete_but_unticked(plan: Plan, known: Mapping[str, Known], redo: Collection[str]) -> tuple[str, ...]:
    """Names the complete tasks whose box is empty. They do not run again, since the branch may only be unmerged."""
    unticked = [
        task_id
        for task_id in plan.origins
        if task_id in known and known[task_id].state is State.COMPLETE and known[task_id].ran
        if task_id not in plan.done and task_id not in redo
    ]
    if not unticked:
        return ()
    unticked.sort(key=lambda task_id: not known[task_id].ticked)  # first those whose tick was seen to go
    cure = f"To run one again, start with --from {shlex.quote(unticked[0])}"
    return (f"complete in this run, though not ticked in {plan.path.name}: {some(unticked)}. {cure}",)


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
