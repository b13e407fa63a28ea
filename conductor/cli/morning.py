"""The commands for the morning after: look at the work, and ask for more."""

import json

import click

from conductor.cli.options import json_option, run_options, task_argument
from conductor.cli.steer import start_option, steering
from conductor.run import Run, TaskAdded
from conductor.views.terminal import drawing


@click.command()
@task_argument
@click.argument("text")
@start_option
@steering
def revise(run: Run, task: str, text: str, start: bool) -> TaskAdded:
    """Add a task that changes what a task has landed.

    Example: conductor revise schema "Call the column created_at" --start
    """
    return run.revise(task, text, start=start)


@click.command()
@click.argument("text")
@click.option("--id", "task_id", metavar="ID", help="The task's id. By default added-1, added-2 and so on.")
@click.option("--needs", multiple=True, metavar="TASK", help="A task that must finish first. May be repeated.")
@click.option("--check", multiple=True, metavar="COMMAND", help="Must exit 0 for it to land. May be repeated.")
@start_option
@steering
def add(
    run: Run, text: str, task_id: str | None, needs: tuple[str, ...], check: tuple[str, ...], start: bool
) -> TaskAdded:
    """Add a task for an agent.

    Example: conductor add "Describe the new column in the README" --needs schema
    """
    return run.add(text, task_id, needs, check, start=start)


@click.command()
@click.option("--base", metavar="BRANCH", help="What to merge, in place of the run's base.")
@start_option
@steering
def sync(run: Run, base: str | None, start: bool) -> TaskAdded:
    """Add a task that merges the base's new commits into the run's branch.

    Example: conductor sync --start
    """
    return run.sync(base, start=start)


@click.command()
@click.argument("task", required=False)
@json_option
@run_options
def diff(run: Run, task: str | None, as_json: bool) -> None:
    """Show what the run or a task has changed, landed or not.

    Example: conductor diff schema
    """
    from conductor.views.terminal.paging import page_diff

    found = run.diff(task)
    if as_json:
        click.echo(json.dumps(found))
    else:
        click.echo(drawing.paint(found["about"]), err=True)
        page_diff(found["diff"])


@click.command()
@json_option
def runs(as_json: bool) -> None:
    """List this project's runs, and what each needs.

    Example: conductor runs --json
    """
    found = Run.runs()
    if as_json:
        click.echo(json.dumps(found))
        return
    width = max((drawing.cells(run["name"]) for run in found["runs"]), default=0)
    for run in found["runs"]:
        name, progress = drawing.fit(run["name"], width, pad=True), f"{run['complete']}/{run['total']} done"
        needs = run["needs"] if run["state"] == "unreadable" or not run["needs"] else f"needs {run['needs']}"
        click.echo(drawing.paint(f"{name}  {run['state']:10}  {progress:12}  {needs}".rstrip()))
    if not found["runs"]:
        click.echo("This project has no run. Begin one with `conductor start PLAN`.")
