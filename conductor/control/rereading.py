"""Reads a plan's file as its run has it, so that a better reader or another editor makes no new tasks of old ones."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from conductor.plan.files import default_name
from conductor.plan.loading import load_plan
from conductor.plan.model import Plan
from conductor.plan.options import Options
from conductor.plan.problems import PlanError, Prose
from conductor.plan.spelling import spelt_as_before
from conductor.plan.values import safe_name
from conductor.refusal import Refusal
from conductor.store import plans, schema
from conductor.store.files import RunFiles
from conductor.store.upgrade import bring_up_to_date


def read_to_resume(path: Path, root: Path, options: Options, db: Path | None) -> Plan:
    """For `start`, which may find a run of this file or none."""
    found = _load(path, root, options)
    # A run is named after its file, unless the reader that it began with knew better.
    names = dict.fromkeys((found.settings.name, safe_name(default_name(found.path, root))))
    runs = [RunFiles(db.resolve())] if db else [RunFiles.named(root, name) for name in names]
    earlier = next((each for each in map(_stored, runs) if each and each.path == found.path), None)
    return _copied(_as_begun(found, earlier, options) if earlier else found, root, options, may_ask=True)


def reread(plan: Plan, options: Options) -> Plan:
    """Prose that has changed is refused, since nobody has seen its new tasks."""
    found = _as_begun(_load(plan.path, plan.root, options), plan, options)
    again = _copied(found, plan.root, options, may_ask=False)
    if again.settings.name != plan.settings.name:
        raise Refusal(f"The plan's name is now {again.settings.name}, which would make it another run. Put it back.")
    return again


def _load(path: Path, root: Path, options: Options) -> Plan | Prose:
    try:
        return load_plan(path, root, options)
    except Prose as prose:
        return prose


def _copied(found: Plan | Prose, root: Path, options: Options, may_ask: bool) -> Plan:
    if isinstance(found, Plan):
        return found
    from conductor.copyist import copy_plan

    return copy_plan(found.path, root, options, found, may_ask=may_ask)


def _stored(files: RunFiles) -> Plan | None:
    """The run's plan, with the tasks as the file last had them. A damaged database is left for the daemon."""
    with suppress(schema.Damaged, sqlite3.Error):
        if files.db.exists():
            bring_up_to_date(files)
            with closing(schema.open_database(files.db)) as db:
                plan, known = plans.stored(db), plans.known(db)
            return plan and replace(plan, tasks=tuple(each.source for each in known.values() if each.source))
    return None


def _as_begun(found: Plan | Prose, earlier: Plan, options: Options) -> Plan | Prose:
    """Reads the file in the format that the run began with too, and takes the reading that keeps more tasks."""
    found = spelt_as_before(found, earlier) if isinstance(found, Plan) else found
    if options.format or earlier.format == "native":
        return found
    if isinstance(found, Plan) and found.format == earlier.format and not _leaves_out_a_task(found, earlier):
        return found
    try:
        own = _load(earlier.path, earlier.root, replace(options, format=earlier.format))
    except PlanError:
        return found
    if isinstance(own, Prose):
        return own if _has_been_copied(own, earlier.root) else found
    own = spelt_as_before(own, earlier)
    if _kept(own, earlier) <= _kept(found, earlier):
        return found
    note = f"This run goes on reading its plan as {own.format}, as it began. --fresh would read it anew."
    return replace(own, notes=(note, *own.notes))


def _leaves_out_a_task(plan: Plan, earlier: Plan) -> bool:
    """Whether this reading leaves out one of the run's tasks, as when it takes a checkbox for a criterion."""
    return not {task.id for task in earlier.tasks}.isdisjoint(task.id for task, _ in plan.left_out)


def _has_been_copied(prose: Prose, root: Path) -> bool:
    from conductor.copyist import StoredCopy, digest_of

    copy = StoredCopy.read(root, prose.settings.name)
    return bool(copy and copy.digest == digest_of(prose.text))


def _kept(plan: Plan | Prose, earlier: Plan) -> tuple[bool, int]:
    """Whether a reading has the run's goal, and how many of its tasks. A goal with no task counts for nothing."""
    if isinstance(plan, Prose):
        return False, 0
    shared = {task.id for task in plan.tasks} & {task.id for task in earlier.tasks}
    same = {(task.id, task.prompt) for task in plan.tasks} & {(task.id, task.prompt) for task in earlier.tasks}
    return bool(shared) and plan.settings.goal == earlier.settings.goal, len(same)
