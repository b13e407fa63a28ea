"""Shows a diff as git would."""

import os
import subprocess
import sys

from conductor.views.terminal import drawing

_STYLES = (("diff ", "bold"), ("+++ ", "bold"), ("--- ", "bold"), ("@@", "cyan"), ("+", "green"), ("-", "red"))


def page_diff(diff: str) -> None:
    """On a terminal it goes through git's pager. A pipe gets it as it is."""
    if not drawing.is_terminal():
        sys.stdout.buffer.write(diff.encode())
        sys.stdout.buffer.flush()
    elif diff:
        text = drawing.for_output([_painted(line) for line in diff.removesuffix("\n").split("\n")])
        # This is the one git command that has to see the user's own environment.
        pager = subprocess.run(["git", "var", "GIT_PAGER"], capture_output=True, text=True).stdout.strip()
        subprocess.run(pager or "cat", shell=True, input=text.encode(), env={"LESS": "FRX", **os.environ})


def _painted(line: str) -> str:
    return drawing.paint(line, next((style for start, style in _STYLES if line.startswith(start)), ""))
