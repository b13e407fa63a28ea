"""The commands that look at a run. They work with or without a daemon."""

import json
import sys
from pathlib import Path

import click

from conductor.cli.options import json_option, run_options, task_argument
from conductor.run import Run
from conductor.views.read.status import status_of
from conductor.views.terminal import drawing, screens

_MOST_TASKS = 20


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def _print(lines: list[str]) -> None:
    _write(drawing.for_output(lines))


def _print_json(thing: object) -> None:
    _write(json.dumps(thing) + "\n")


@click.command()
@click.option("--all", "everything", is_flag=True, help="List every task, however many there are.")
@json_option
@run_options
def status(run: Run, everything: bool, as_json: bool) -> None:
    """Say what needs you, and how far the run is.

    Example: conductor status --json
    """
    if as_json:
        _print_json(run.status())
        return
    with run.moment() as now:
        found = status_of(now, most=None if everything else _MOST_TASKS)
        lines = screens.status(found, now.commands, drawing.size().columns, found["base_news"])
    _print(lines)


@click.command()
@json_option
@run_options
def watch(run: Run, as_json: bool) -> None:
    """Follow a run until it ends. Ctrl-C leaves it running.

    Example: conductor watch --run add-auth
    """
    from conductor.views.terminal.watching import follow

    if as_json:
        for event in run.watch():
            _print_json(event)
    else:
        for text in follow(run):
            _write(text)


@click.command()
@task_argument
@click.option("--full", is_flag=True, help="Leave out nothing of long messages.")
@json_option
@run_options
def show(run: Run, task: str, full: bool, as_json: bool) -> None:
    """Tell a task's story, in order.

    Example: conductor show schema
    """
    from conductor.views.terminal.accounts import story_lines

    told = run.show(task)
    if as_json:
        _print_json(told)
    else:
        _print(story_lines(told, drawing.size().columns, full))


@click.command()
@task_argument
@click.option("-f", "--follow", is_flag=True, help="Go on printing until the task has finished.")
@click.option("--full", is_flag=True, help="Leave out nothing of what an agent's tools returned.")
@json_option
@run_options
def logs(run: Run, task: str, follow: bool, full: bool, as_json: bool) -> None:
    """Print what a task's sessions wrote; an agent's events as a conversation.

    Example: conductor logs schema -f
    """
    from conductor.views.terminal.accounts import said_lines

    width, said = drawing.size().columns, None
    for said in run.logs(task, follow):
        if as_json:
            _print_json(said)
        else:
            _print(said_lines(said, width, full))
    if not said:
        click.echo("Conductor has run no session for this task.", err=True)


@click.command()
@json_option
@run_options
def errors(run: Run, as_json: bool) -> None:
    """List every failure, and what was done about it.

    Example: conductor errors --json
    """
    from conductor.views.terminal.accounts import error_lines

    found = run.errors()
    for error in found:
        if as_json:
            _print_json(error)
        else:
            _print(error_lines(error, drawing.size().columns))
    if not found and not as_json:
        _print(["Nothing has failed."])


@click.command()
@click.option("--html", metavar="FILE", type=click.Path(path_type=Path, dir_okay=False), help="Write one web page.")
@json_option
@run_options
def report(run: Run, html: Path | None, as_json: bool) -> None:
    """Print what landed, what was checked, what needs you and what it cost, as Markdown.

    Example: conductor report > pull-request.md
    """
    from conductor.views import markdown

    facts = run.report(html)
    if as_json:
        _print_json(facts)
    else:
        _print([drawing.paint(f"The report is in {html}" if html else markdown.as_markdown(facts))])


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, or with 0, any that is free.")
@json_option
@run_options
def web(run: Run, port: int, as_json: bool) -> None:
    """Serve a live page on 127.0.0.1, from which to watch, answer and steer.

    Example: conductor web --port 8400
    """
    from conductor.views.web.server import serve

    def announce(url: str) -> None:
        _write(json.dumps({"url": url}) + "\n" if as_json else f"{url}\nCtrl-C ends the page, not the run.\n")

    serve(run, port, announce)
