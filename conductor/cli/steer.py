"""The commands that steer a run."""

import json
import time
from contextlib import closing

import click

from conductor.cli.carry_out import request
from conductor.cli.options import json_option, run_options, task_argument
from conductor.refusal import Refusal
from conductor.store import schema
from conductor.store.files import RunFiles
from conductor.store.upgrade import OlderDaemon, ask_older_daemon_to_stop, bring_up_to_date
from conductor.views.text import plain

_STOP_PATIENCE = 600
note_option = click.option("--note", help="Words for the musician, as its fix.")


def _say(result: str, as_json: bool) -> None:
    click.echo(json.dumps({"result": result}) if as_json else plain(result))


def _then_start(files: RunFiles) -> str:
    return "" if files.is_owned() else ". No daemon is up: `conductor start` goes on from there"


@click.command()
@click.argument("which", metavar="ID")
@click.argument("choice")
@click.option("--note", help="The fix, for retry; the new work, for use_alternative; the new sum, for a budget.")
@json_option
@run_options
def answer(files: RunFiles, which: str, choice: str, note: str | None, as_json: bool) -> None:
    """Answer a question, by its id or its task's.

    Example: conductor answer 3 retry --note "The key is in .env.test"
    """
    choice = {"skip_task": "skip"}.get(choice.lower(), choice.lower())
    bring_up_to_date(files)
    with closing(schema.open_database(files.db)) as db:
        unanswered = db.execute("SELECT * FROM interventions WHERE closed_at IS NULL").fetchall()
        matching = [row for row in unanswered if which in (str(row["id"]), row["task_id"])]
        if len(matching) != 1:
            listed = ", ".join(f"{row['id']} ({row['task_id']})" for row in matching or unanswered)
            problem = f"{which} could mean several questions" if matching else f"No open question is for {which}"
            if not (exact := [row for row in matching if str(row["id"]) == which]):
                raise Refusal(f"{problem}. " + (f"Give one of these ids: {listed}." if listed else "None is open."))
            matching = exact
        question, choices = matching[0], json.loads(matching[0]["choices"])
        if choice not in choices:
            raise Refusal(f"Question {question['id']} takes one of: {', '.join(choices)}.")
        if not (note or "").strip() and (
            choice == "use_alternative" or (choice == "approve" and question["subject"].startswith("budget"))
        ):
            raise Refusal(f"The answer {choice} needs --note, with the new {'sum' if choice == 'approve' else 'work'}.")
        db.execute("UPDATE interventions SET answer = ?, note = ? WHERE id = ?", (choice, note, question["id"]))
    _say(f"question {question['id']} is answered: {choice}{_then_start(files)}", as_json)


@click.command()
@task_argument
@note_option
@json_option
@run_options
def retry(files: RunFiles, task: str, note: str | None, as_json: bool) -> None:
    """Give a task fresh counts, and run it again.

    Example: conductor retry schema --note "Postgres is up again"
    """
    _say(request(files, "retry", task, note) + _then_start(files), as_json)


@click.command()
@task_argument
@json_option
@run_options
def skip(files: RunFiles, task: str, as_json: bool) -> None:
    """Go on without a task. Its work is kept.

    Example: conductor skip docs
    """
    _say(request(files, "skip", task) + _then_start(files), as_json)


@click.command()
@task_argument
@click.argument("text")
@json_option
@run_options
def tell(files: RunFiles, task: str, text: str, as_json: bool) -> None:
    """Interrupt a musician, and resume it with your words. It spends no count.

    Example: conductor tell schema "Use UUIDs for the keys"
    """
    _say(request(files, "tell", task, text) + _then_start(files), as_json)


@click.command()
@task_argument
@note_option
@json_option
@run_options
def revert(files: RunFiles, task: str, note: str | None, as_json: bool) -> None:
    """Land a checked revert of a task, and open the task again.

    Example: conductor revert schema --note "Keep the old column"
    """
    _say(request(files, "revert", task, note) + _then_start(files), as_json)


@click.command()
@json_option
@run_options
def pause(files: RunFiles, as_json: bool) -> None:
    """Start nothing new until `conductor resume`. Running tasks go on.

    Example: conductor pause
    """
    _say(request(files, "pause"), as_json)


@click.command()
@json_option
@run_options
def resume(files: RunFiles, as_json: bool) -> None:
    """Lift a pause.

    Example: conductor resume
    """
    _say(request(files, "resume") + _then_start(files), as_json)


@click.command()
@click.option("--drain", is_flag=True, help="Let running tasks finish first, and return at once.")
@json_option
@run_options
def stop(files: RunFiles, drain: bool, as_json: bool) -> None:
    """End the run's sessions and its daemon. Their work is kept.

    Example: conductor stop --drain
    """
    was_up = files.is_owned()
    try:
        result = request(files, "stop", argument="drain" if drain else None)
    except OlderDaemon:
        ask_older_daemon_to_stop(files, "drain" if drain else None)
        result = "draining: running tasks finish, and then the run stops"
    if drain:
        _say(result if was_up else "no daemon is up, so there is nothing to drain", as_json)
        return
    began = time.monotonic()
    while files.is_owned():
        if time.monotonic() - began > _STOP_PATIENCE:
            raise Refusal("The daemon is still stopping. `conductor status` shows what it waits for.")
        time.sleep(0.02)
    _say("stopped: no session is left, and all work is kept. `conductor start` goes on from there", as_json)


@click.command()
@click.option("--yes", is_flag=True, help="Accept a new goal, or a change to a running task.")
@json_option
@run_options
def amend(files: RunFiles, yes: bool, as_json: bool) -> None:
    """Take in the plan's file as it is now.

    Example: conductor amend --yes
    """
    _say(request(files, "amend", argument="yes" if yes else None) + _then_start(files), as_json)
