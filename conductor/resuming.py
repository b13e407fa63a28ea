"""Reads a plan as its run has it, so that a better reader or another editor never makes new tasks of old ones."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from conductor.copyist import StoredCopy, digest_of
from conductor.plan.files import default_name, read_text
from conductor.plan.loading import load_plan
from conductor.plan.model import Plan
from conductor.plan.options import Options
from conductor.plan.problems import PlanError, Prose
from conductor.plan.spelling import spelt_as_before
from conductor.plan.values import safe_name
from conductor.store import plans, schema
from conductor.store.files import RunFiles
from conductor.store.upgrade import bring_up_to_date


def read_to_resume(
    path: Path, root: Path, options: Options, db: Path | None, read: Callable[[Path, Options], Plan]
) -> Plan:
    """`read` may call the Copyist, so it is used only where that is needed."""
    plan: Plan | None
    try:
        plan = load_plan(path, root, options)
        name, path = plan.settings.name, plan.path
    except Prose as prose:
        plan, name, path = None, prose.settings.name, prose.path
    names = dict.fromkeys((name, safe_name(default_name(path, root))))
    runs = [RunFiles(db.resolve())] if db else [RunFiles.named(root, each) for each in names]
    earlier = next((each for each in map(_stored, runs) if each and each.path == path), None)
    if earlier and not options.format and (plan.format if plan else "prose") != earlier.format:
        plan = _in_its_format(earlier, options, read) or plan
    plan = plan or read(path, options)
    return spelt_as_before(plan, earlier) if earlier else plan


def _stored(files: RunFiles) -> Plan | None:
    """With the tasks as the file last had them. A damaged database is left for the daemon to recover."""
    with suppress(schema.Damaged, sqlite3.Error):
        if files.db.exists():
            bring_up_to_date(files)
            with closing(schema.open_database(files.db)) as db:
                plan, known = plans.stored(db), plans.known(db)
            return plan and replace(plan, tasks=tuple(each.source for each in known.values() if each.source))
    return None


def _in_its_format(earlier: Plan, options: Options, read: Callable[[Path, Options], Plan]) -> Plan | None:
    """None if the file has been written anew, so that the run's format finds none of the run's tasks in it."""
    with suppress(PlanError):
        if earlier.format == "prose":
            copy = StoredCopy.read(earlier.root, earlier.settings.name)
            if not copy or copy.digest != digest_of(read_text(earlier.path)):
                return None
        plan = spelt_as_before(read(earlier.path, replace(options, format=earlier.format)), earlier)
        if {task.id for task in plan.tasks} & {task.id for task in earlier.tasks}:
            note = f"This run goes on reading its plan as {plan.format}. With --fresh, it would be read another way."
            return replace(plan, notes=(note, *plan.notes))
    return None
