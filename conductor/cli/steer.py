"""The commands that steer a run."""

import functools
import json
import signal
from collections.abc import Callable
from typing import Any

import click

from conductor.cli.options import Command, json_option, run_options, task_argument, task_ids
from conductor.run import Run, Steered
from conductor.words import plain

note_option = click.option("--note", help="Words for the musician, as its fix.")
start_option = click.option("--start", is_flag=True, help="Start the daemon, detached, if none is up.")


def steering(command: Callable[..., Steered]) -> Command:
    """Adds the flags that all of these take, and prints what came of the command."""

    @json_option
    @run_options
    @functools.wraps(command)
    def steer(as_json: bool, **arguments: Any) -> None:
        # With no daemon up this process does the work, and it then withdraws its request as it does for Ctrl-C.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        steered = command(**arguments)
        click.echo(json.dumps(steered) if as_json else plain(steered["result"]))

    return steer


@click.command()
@click.argument("which", metavar="[ID]", required=False)
@click.argument("choice", required=False)
@click.option("--note", help="The fix, for retry; the new work, for use_alternative; the new sum, for a budget.")
@click.option("--question", is_flag=True, help="ID is a question's number, where it could be a task's id too.")
@click.option("--task", is_flag=True, help="ID is a task's id, where it could be a question's number too.")
@start_option
@steering
def answer(
    run: Run, which: str | None, choice: str | None, note: str | None, question: bool, task: bool, start: bool
) -> Steered:
    """Answer a question, by its id or its task's. A note alone means retry. With no ID, go through the open ones.

    Example: conductor answer 3 retry --note "The key is in .env.test"
    """
    if which is None:
        from conductor.cli.questions import walk_through

        return walk_through(run, note, start)
    return run.answer(which, choice, note, question=question, task=task, start=start)


@click.command()
@task_argument
@note_option
@start_option
@steering
def retry(run: Run, task: str, note: str | None, start: bool) -> Steered:
    """Give a task fresh counts, and run it again.

    Example: conductor retry schema --note "Postgres is up again"
    """
    return run.retry(task, note, start=start)


@click.command()
@task_argument
@click.option("--note", help="Why, for the report.")
@steering
def skip(run: Run, task: str, note: str | None) -> Steered:
    """Go on without a task. Its work is kept.

    Example: conductor skip docs
    """
    return run.skip(task, note)


@click.command()
@click.argument("task", metavar="[TASK]", required=False, shell_complete=task_ids)
@click.argument("text", metavar="TEXT", required=False)
@click.option("--all", "everyone", is_flag=True, help="Interrupt nobody, and put the words into every later prompt.")
@steering
def tell(run: Run, task: str | None, text: str | None, everyone: bool) -> Steered:
    """Interrupt a musician, and resume it with your words. It spends no count.

    Example: conductor tell schema "Use UUIDs for the keys"
    """
    return run.tell(task, text, all=everyone)


@click.command()
@task_argument
@note_option
@steering
def revert(run: Run, task: str, note: str | None) -> Steered:
    """Land a checked revert of a task, and open the task again.

    Example: conductor revert schema --note "Keep the old column"
    """
    return run.revert(task, note)


@click.command()
@steering
def pause(run: Run) -> Steered:
    """Start nothing new until `conductor resume`. Running tasks go on.

    Example: conductor pause
    """
    return run.pause()


@click.command()
@steering
def resume(run: Run) -> Steered:
    """Lift a pause.

    Example: conductor resume
    """
    return run.resume()


@click.command()
@click.option("--drain", is_flag=True, help="Let running tasks finish first, and return at once.")
@steering
def stop(run: Run, drain: bool) -> Steered:
    """End the run's sessions and its daemon. Their work is kept.

    Example: conductor stop --drain
    """
    return run.stop(drain)


@click.command()
@click.option("--yes", is_flag=True, help="Accept a new goal, or a change to a running task.")
@steering
def amend(run: Run, yes: bool) -> Steered:
    """Take in the plan's file as it is now.

    Example: conductor amend --yes
    """
    return run.amend(yes)
