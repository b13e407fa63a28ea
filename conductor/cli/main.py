"""The `conductor` command."""

import importlib
import os
import sys

import click

from conductor.installation import DISTRIBUTION
from conductor.refusal import Refusal, as_refusals, require_storable
from conductor.words import plain

# The sections of the help, by what the user is doing. Each has its commands, with the module that holds them.
_SECTIONS = {
    "From a goal to a branch": {"init": "init", "start": "start", "report": "look", "ship": "ship"},
    "Prepare": {"doctor": "doctor", "plan": "plan"},
    "Follow a run": {**dict.fromkeys(("status", "watch", "web", "show", "logs", "errors"), "look"), "runs": "morning"},
    "Steer a run": dict.fromkeys(("answer", "tell", "retry", "skip", "amend", "pause", "resume", "stop"), "steer"),
    "Review and change the work": {**dict.fromkeys(("diff", "revise", "add", "sync"), "morning"), "revert": "steer"},
    "Pull requests and issues": {"pr": "forge", "serve": "forge"},
    "Work from your own agent": {"skill": "connect", "mcp": "connect"},
    "Tidy up": {"clean": "clean"},
}
COMMANDS = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"conductor.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        column = max(map(len, COMMANDS))
        for heading, names in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(column), self._summary(ctx, name)) for name in names])

    def _summary(self, ctx: click.Context, name: str) -> str:
        command = self.get_command(ctx, name)
        assert command
        return command.get_short_help_str(limit=sys.maxsize)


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
