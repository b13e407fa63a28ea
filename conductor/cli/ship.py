"""The command that builds the branch to publish."""

import json
import shlex
import signal
import sys

import click

from conductor.cli.options import json_option, run_options
from conductor.policy.shipping.shipped import Shipped
from conductor.run import Run
from conductor.words import counted, plain


@click.command()
@click.option(
    "--without", multiple=True, metavar="TASK", help="Leave out a task, and all that needs it. May be repeated."
)
@click.option("--branch", metavar="NAME", help="The new branch. By default ship/ and the run's name.")
@click.option("--base", metavar="BRANCH", help="What to build on, in place of the run's base.")
@click.option("--pr", is_flag=True, help="Push the branch, and open or update its pull request.")
@json_option
@run_options
def ship(run: Run, without: tuple[str, ...], branch: str | None, base: str | None, pr: bool, as_json: bool) -> None:
    """Build a branch to publish: one checked commit for each task, on the base's newest commit.

    Example: conductor ship --without docs
    """
    # SIGTERM withdraws the request, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.stderr.isatty():
        click.echo("Building the commits, and checking each that is new.", err=True)
    shipped = run.ship(without, branch, base, pr=pr)
    click.echo(json.dumps(shipped) if as_json else plain("\n".join(_lines(shipped))))


def _lines(shipped: Shipped) -> list[str]:
    lines = [f"{shipped['branch']} has {counted(len(shipped['commits']), 'commit')} on {shipped['base']}:"]
    for commit in shipped["commits"]:
        folded = f" (with {', '.join(commit['folded'])})" if commit["folded"] else ""
        lines.append(f"  {commit['commit'][:10]}  {commit['subject']}{folded}")
    if opened := shipped.get("pull_request"):
        return [*lines, *shipped["notes"], f"Pull request {opened['number']}: {opened['url']}"]
    return [*lines, *shipped["notes"], f"Publish it: git push -u origin {shlex.quote(shipped['branch'])}"]
