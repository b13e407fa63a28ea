"""`conductor clean`."""

import json
import sys

import click

from conductor.cli.options import json_option, run_options
from conductor.control.cleaning import Cleaned
from conductor.run import Run
from conductor.words import plain


@click.command()
@click.option("--yes", is_flag=True, help="Delete without asking.")
@click.option("--discard", is_flag=True, help="Also delete work that has not landed.")
@json_option
@run_options
def clean(run: Run, yes: bool, discard: bool, as_json: bool) -> None:
    """Delete a run's workspaces and logs, and the runs that --fresh set aside. Branches stay, and the run can go on.

    Example: conductor clean --yes
    """
    if as_json:
        click.echo(json.dumps(run.clean(yes, discard)))
        return

    def confirm(listed: Cleaned) -> bool:
        for heading, items in (("To delete:", listed["to_delete"]), ("To keep:", listed["kept"])):
            if items:
                click.echo(plain("\n  ".join([heading, *items])))
        return bool(listed["to_delete"]) and (yes or (sys.stdin.isatty() and click.confirm("Delete these?")))

    cleaned = run.clean(discard=discard, confirm=confirm)
    if not cleaned["to_delete"]:
        click.echo("There is nothing to delete.")
    else:
        click.echo("Deleted." if cleaned["deleted"] else "Nothing was deleted. Add --yes to delete these.")
