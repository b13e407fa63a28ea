"""Flags that several commands share."""

import functools
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conductor.plan.loading import Options, load_plan, project_root
from conductor.plan.problems import Prose
from conductor.refusal import Refusal
from conductor.store.files import PROJECT_POINTER, find_run
from musician.protocol import connect

if TYPE_CHECKING:
    from conductor.plan.model import Plan

Command = Callable[..., Any]
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
db_option = click.option("--db", type=click.Path(path_type=Path, dir_okay=False), help="The run's database.")


def project() -> Path:
    """Inside one of a run's worktrees, that is still the project which the run belongs to."""
    root = project_root(Path.cwd())
    pointer = root.parent / PROJECT_POINTER
    if root.parent.parent.name == "conductor" and pointer.is_file():
        return Path(os.fsdecode(pointer.read_bytes()))
    return root


def _task_ids(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    with suppress(Refusal, sqlite3.Error):
        files = find_run(project(), context.params.get("name"), context.params.get("db"))
        with closing(connect(files.db, mode="ro")) as db:
            return [id for (id,) in db.execute("SELECT task_id FROM definitions") if id.startswith(typed)]
    return []


task_argument = click.argument("task", shell_complete=_task_ids)


def run_options(command: Command) -> Command:
    """Passes `files`, for the run that is meant."""

    @click.option("--run", "name", metavar="NAME", help="The run, where the project has several.")
    @db_option
    @functools.wraps(command)
    def with_run(name: str | None, db: Path | None, **arguments: Any) -> Any:
        return command(files=find_run(project(), name, db), **arguments)

    return with_run


def plan_options(command: Command) -> Command:
    """Passes `options`."""

    @click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Override a setting. May be repeated.")
    @click.option("--format", metavar="NAME", help="The plan's format, if it is not to be found from the file.")
    @click.option("--tag", metavar="TAG", help="The tag to read, in a Task Master file.")
    @click.option("--group", type=click.Choice(["phase"]), help="Make one task of each section.")
    @functools.wraps(command)
    def with_options(
        overrides: tuple[str, ...], format: str | None, tag: str | None, group: str | None, **rest: Any
    ) -> Any:
        return command(options=Options(overrides, format, tag, group), **rest)

    return with_options


def read_plan(path: Path, options: Options) -> "Plan":
    """Prose goes to the Copyist, unless its tasks are already stored."""
    root = project()
    try:
        return load_plan(path, root, options)
    except Prose as prose:
        from conductor.copyist import copy_plan

        return copy_plan(path.resolve(), root, options, prose)
