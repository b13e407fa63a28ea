"""Flags that several commands share."""

import functools
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conductor.plan.loading import load_plan
from conductor.plan.options import Options
from conductor.plan.problems import Prose
from conductor.project import current_project
from conductor.refusal import Refusal

if TYPE_CHECKING:
    from conductor.plan.model import Plan

Command = Callable[..., Any]
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
db_option = click.option("--db", type=click.Path(path_type=Path, dir_okay=False), help="The run's database.")


def task_ids(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from conductor.run import Run
    from conductor.store.queries import present

    with suppress(Refusal), Run.open(context.params.get("name"), context.params.get("db")).moment() as now:
        return [id for id in present.task_ids(now.db) if id.startswith(typed)]
    return []


task_argument = click.argument("task", shell_complete=task_ids)


def run_options(command: Command) -> Command:
    """Passes `run`, the one that is meant."""

    @click.option("--run", "name", metavar="NAME", help="The run, where the project has several.")
    @db_option
    @functools.wraps(command)
    def with_run(name: str | None, db: Path | None, **arguments: Any) -> Any:
        from conductor.run import Run

        run = Run.open(name, db)
        run.on_slow = functools.partial(click.echo, err=True)
        return command(run=run, **arguments)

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
    root = current_project()
    try:
        return load_plan(path, root, options)
    except Prose as prose:
        from conductor.copyist import copy_plan

        return copy_plan(path.resolve(), root, options, prose)
