"""The commands for a forge."""

import json
import signal
from contextlib import suppress

import click

from conductor.cli.options import json_option, run_options
from conductor.project import current_project
from conductor.run import Run
from conductor.words import plain


@click.command()
@click.option("--draft", is_flag=True, help="Open it as a draft.")
@json_option
@run_options
def pr(run: Run, draft: bool, as_json: bool) -> None:
    """Push the run's branch, and open or update its pull request.

    Example: conductor pr --draft
    """
    opened = run.pr(draft)
    click.echo(json.dumps(opened) if as_json else plain(f"Pull request {opened['number']}: {opened['url']}"))


@click.command()
@click.option("--label", required=True, metavar="NAME", help="The label that marks an issue as one to run.")
@click.option("--runs", type=click.IntRange(min=1), default=2, show_default=True, help="Runs at work at once.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Override a setting. May be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print what happens as JSON Lines.")
def serve(label: str, runs: int, overrides: tuple[str, ...], as_json: bool) -> None:
    """Run every open issue that has a label, and follow its pull request. The runs outlive this command.

    Example: conductor serve --label conductor --runs 3
    """
    from conductor.forge.serve import serve

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.echo(plain(f"Looking for open issues with the label {label}. Ctrl-C ends this, and not the runs."), err=True)
    with suppress(KeyboardInterrupt):
        for news in serve(current_project(), label, runs, overrides):
            about = f"issue {news['issue']}" if news["issue"] else "the forge"
            click.echo(json.dumps(news) if as_json else plain(f"{about}: {news['event']}: {news['detail']}"))
