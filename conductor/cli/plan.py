"""`conductor plan`: shows what would run, and starts nothing."""

import json
from pathlib import Path

import click

from conductor.cli.options import plan_options, read_plan
from conductor.plan.options import Options


@click.command(short_help="Show what a plan would run, and start nothing.")
@click.argument("path", metavar="PLAN", required=False, type=click.Path(path_type=Path))
@click.option("--write", metavar="FILE", type=click.Path(path_type=Path), help="Save it as a native plan to edit.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--schema", is_flag=True, help="Print the JSON Schema of plan files.")
@plan_options
def plan(path: Path | None, write: Path | None, as_json: bool, schema: bool, options: Options) -> None:
    """Check a plan and show its tasks, their order and the longest chain. Starts no task.

    \b
    Examples:
      conductor plan plan.yaml
      conductor plan specs/001-login/tasks.md --group phase --write login.yaml
    """
    if schema:
        from conductor.plan.schema import json_schema

        click.echo(json.dumps(json_schema(), indent=2))
        return
    if path is None:
        raise click.UsageError("Name the plan's file, as in: conductor plan plan.yaml")

    from conductor.plan.preview import preview_json, preview_lines
    from conductor.words import plain

    loaded = read_plan(path, options)
    if write:
        from conductor.plan.writing import write_native

        write_native(loaded, write)
    if as_json:
        click.echo(json.dumps(preview_json(loaded)))
    else:
        click.echo("\n".join(preview_lines(loaded, plain)))
    if write:
        click.echo(plain(f"Wrote the {len(loaded.tasks) - len(loaded.done)} tasks to do to {write}."), err=as_json)
