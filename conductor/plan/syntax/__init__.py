"""YAML, JSON and TOML as plain data, with numbers as the text that was typed and a line for every value."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from conductor.plan.problems import Location, PlanError, Problems, quoted
from conductor.value import Value

MAX_DEPTH = 64
MAX_TASKS = 100_000
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep; flatten it"
TOO_MANY_TASKS = f"is over the limit of {MAX_TASKS:,} tasks; split the plan"
NO_BREAK_SPACES = "\xa0\u2007\u202f"
NO_BREAK_CURE = "replace the no-break space with a plain one"
FENCE_CURE = "take out the Markdown fence (```) and any text around it"

_FENCE = re.compile(r"^(```|~~~)", re.MULTILINE)


class Document(Value):
    source: str
    data: Any
    problems: Problems
    find_lines: Callable[[], Mapping[Location, int]] = dict  # only a bad plan pays for this

    @cached_property
    def _lines(self) -> Mapping[Location, int]:
        return self.find_lines()

    def line_of(self, location: Location) -> int:
        """The line of a value, or of the nearest thing around it."""
        while location and location not in self._lines:
            location = location[:-1]
        return self._lines.get(location, 0)

    def report(self, location: Location, message: str) -> None:
        self.problems.add(self.source, self.line_of(location), message)


def typed_twice(key: str, first_line: int) -> str:
    return f"the key {quoted(key)} is typed twice, first on line {first_line}; keep one"


def pasting_cure(text: str, offset: int) -> str:
    """For a syntax error at `offset`: what a chat or a word processor has left in the text, if anything."""
    if _FENCE.search(text):
        return f"; {FENCE_CURE}"
    sign = text[offset : offset + 1]
    if sign and sign in NO_BREAK_SPACES:
        return f"; {NO_BREAK_CURE}"
    if sign and sign in "\u201c\u201d\u201e\u2018\u2019":
        return '; replace the curly quotes with straight ones (")'
    return ""


def too_deep(data: object) -> bool:
    level = [data]
    for _ in range(MAX_DEPTH):
        level = [
            value
            for holder in level
            if isinstance(holder, dict | list)
            for value in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(value, dict | list)
        ]
    return bool(level)


def error_at(source: str, line: int, message: str) -> PlanError:
    return PlanError(f"{source}:{line}: {message}")
