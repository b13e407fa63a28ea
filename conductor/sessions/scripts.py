"""Runs the commands of a check or of `setup`, and reads from their output which line failed."""

import re
import shlex
from collections.abc import Sequence

from conductor.plan.bash.guards import PRELUDE, guarded
from conductor.plan.bash.outline import Unclear
from conductor.plan.bash.trial import NO_BASH

# `sh` looks for bash, since only the node or the container in which this runs can tell whether it has one.
_ONE_BY_ONE = f"""command -v bash >/dev/null || {{ echo {shlex.quote(NO_BASH)}; exit 127; }}
n=0; for script; do
  n=$((n + 1)); bash -c "$script" || {{ status=$?; printf '\\nconductor: command %s failed\\n' $n; exit $status; }}
done"""
_FAILED_COMMAND = re.compile(r"^conductor: command (\d+) failed$", re.MULTILINE)
_FAILED_LINE = re.compile(r"^conductor: line (\d+) failed$", re.MULTILINE)
_MARK = re.compile(r"\n?^conductor: (command|line) \d+ failed$\n?", re.MULTILINE)


def strict_shell(commands: Sequence[str]) -> tuple[str, ...]:
    return ("sh", "-c", _ONE_BY_ONE, "sh", *map(_script, commands))


def failed_line(commands: Sequence[str], output: str) -> str:
    """As much as is known: a time-out names no command, and the command's own `exit` names no line."""
    command = _last_named(_FAILED_COMMAND, output, commands)
    if not command:
        return " && ".join(commands)
    return _last_named(_FAILED_LINE, output, command.split("\n")) or command


def without_marks(output: str) -> str:
    """What the commands themselves wrote. A failure's message quotes the line that the marks give by number."""
    return _MARK.sub("", output)


def _last_named(pattern: re.Pattern[str], output: str, choices: Sequence[str]) -> str | None:
    numbers = pattern.findall(output)
    return choices[int(numbers[-1]) - 1] if numbers and 0 < int(numbers[-1]) <= len(choices) else None


def _script(command: str) -> str:
    try:
        return PRELUDE + guarded(command)
    except Unclear as error:  # an earlier version stored it, without trying it
        return f"echo {shlex.quote(f'This command cannot be run: {error}')}; exit 2"
