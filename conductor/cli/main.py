"""The `conductor` command."""

import importlib
import os
import sys

import click

from conductor.installation import DISTRIBUTION
from conductor.refusal import Refusal, as_refusals, require_storable
from conductor.words import plain

# Each command and its module, in the order of the help.
COMMANDS = {
    "init": "init",
    "plan": "plan",
    "start": "start",
    **dict.fromkeys(("status", "watch", "show", "logs", "errors", "report", "web"), "look"),
    **dict.fromkeys(("answer", "retry", "skip", "tell", "revert", "pause", "resume", "stop", "amend"), "steer"),
    **dict.fromkeys(("runs", "diff", "revise", "add", "sync"), "morning"),
    "ship": "ship",
    **dict.fromkeys(("pr", "serve"), "forge"),
    **dict.fromkeys(("mcp", "skill"), "connect"),
    "clean": "clean",
    "doctor": "doctor",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"conductor.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name=DISTRIBUTION)
def conductor() -> None:
    """Start a plan, walk away, and come back to a verified branch or to one precise question.

    Example: conductor init && conductor start plan.yaml
    """


def main() -> None:
    try:
        with as_refusals():
            require_storable(_here(), *sys.argv[1:])
            conductor(prog_name="conductor", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(130)
    except Refusal as refusal:
        click.echo(plain(str(refusal)), err=True)
        sys.exit(refusal.status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail as well


def _here() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise Refusal("The current folder no longer exists. Go to the project's, and run the command again.") from None
