"""Colour, width and redrawing. Text is made plain before it is painted, so the only escape sequences are ours."""

import os
import unicodedata
from contextlib import suppress

import click

from conductor.views.text import headline
from conductor.words import plain

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}


def paint(text: str, style: str = "") -> str:
    return f"\x1b[{_CODES[style]}m{plain(text)}\x1b[0m" if style and text else plain(text)


def for_output(lines: list[str], descriptor: int = 1) -> str:
    """Without colour where that is not wanted."""
    text = "".join(line + "\n" for line in lines)
    return text if is_terminal(descriptor) and not os.environ.get("NO_COLOR") else click.unstyle(text)


def is_terminal(descriptor: int = 1) -> bool:
    return os.isatty(descriptor) and os.environ.get("TERM") != "dumb"


def size() -> os.terminal_size:
    with suppress(OSError):
        if all(found := os.get_terminal_size(1)):
            return found
    return os.terminal_size((80, 24))


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def fit(text: str, width: int, *, pad: bool = False) -> str:
    """One line of at most that width."""
    line = headline(text, max(width, 1))
    while line[1:] and cells(line) > width:
        line = line[:-2] + "…"
    return line + " " * (width - cells(line)) if pad else line


def wrap(text: str, width: int, indent: str = "", most: int | None = None) -> list[str]:
    """Keeps the text's own lines. Past `most`, those in the middle are left out."""
    lines = [
        indent + piece if piece else ""
        for line in plain(text).expandtabs(4).strip("\n").split("\n")
        for piece in _pieces(line, max(width - len(indent), 20)) or [""]
    ]
    if most is not None and len(lines) > most + 1:
        return [*lines[: most // 2], f"{indent}… {len(lines) - most:,} more lines", *lines[most // 2 - most :]]
    return lines


def _pieces(line: str, width: int) -> list[str]:
    import textwrap

    if cells(line) > len(line):
        # textwrap counts characters, so each wide one gets a filler. A line may be broken between the two.
        line, width = "".join(c.ljust(cells(c), "\0") for c in line), width - 1
    return [piece.replace("\0", "") for piece in textwrap.wrap(line, width, break_on_hyphens=False) if piece != "\0"]


class Board:
    """Lines at the foot of a terminal that are drawn again and again. What scrolls by goes above them."""

    def __init__(self) -> None:
        self._shown: list[str] = []

    def redraw(self, lines: list[str], above: str = "") -> str:
        """Returns what to write. The cursor stays visible, since a process that is killed could not bring it back."""
        lines = lines[: size().lines - 1]
        if lines == self._shown and not above:
            return ""
        erase = f"\r\x1b[{len(self._shown)}A\x1b[J" if self._shown else ""
        self._shown = lines
        # With wrapping off, each line takes one row whatever the terminal makes of its width.
        return erase + above + (f"\x1b[?7l{for_output(lines)}\x1b[?7h" if lines else "")
