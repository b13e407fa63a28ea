"""JSON, and where in the text each value stands."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from conductor.plan.problems import Location, PlanError, Problems
from conductor.plan.syntax import (
    MAX_DEPTH,
    MAX_TASKS,
    TOO_DEEP,
    TOO_MANY_TASKS,
    Document,
    error_at,
    pasting_cure,
    too_deep,
    typed_twice,
)

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')  # one that never closes counts too, so none is scanned twice
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}\n]|[^\s\[\]{},:"]+')


class Span(NamedTuple):
    """A scalar, or the opening bracket of a list or object."""

    location: Location
    line: int
    start: int
    end: int


def spans(text: str) -> Iterator[Span]:
    """Every value of well-formed JSON, in order."""
    line = 1
    path: list[str | int | None] = []  # an index in a list; in an object its key, or None while that is awaited
    for token in _TOKEN.finditer(text):
        word = token[0]
        if word == "\n":
            line += 1
            continue
        if word in "]}":
            path.pop()
        elif path and path[-1] is None:
            path[-1] = json.loads(word, strict=False)
            continue
        else:
            yield Span(tuple(step for step in path if step is not None), line, *token.span())
            if word in "[{":
                path.append(0 if word == "[" else None)
                continue
        if path:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None


def refuse_huge_json(text: str, source: str) -> None:
    """Refuses a list that is longer than a plan may be, before any of it is built in memory."""
    if text.count(",") < MAX_TASKS:
        return
    commas = [0]  # in each list or object that is open
    for sign in re.finditer(r"[\[\]{},]", _STRING.sub("", text)):
        if sign[0] == ",":
            commas[-1] += 1
            if commas[-1] == MAX_TASKS:
                raise PlanError(f"{source}: {TOO_MANY_TASKS}")
        elif sign[0] in "[{":
            commas.append(0)
            if len(commas) > MAX_DEPTH + 1:
                return  # the parser says where
        elif len(commas) > 1:
            commas.pop()


def parse_json(text: str, source: str, problems: Problems, first_line: int = 1) -> Document:
    refuse_huge_json(text, source)
    repeats = False

    def to_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        keys = dict(pairs)
        repeats |= len(keys) < len(pairs)
        return keys

    try:
        data = json.loads(text, object_pairs_hook=to_dict, parse_int=str, parse_float=str, parse_constant=str)
        deep = text.count("[") + text.count("{") > MAX_DEPTH and too_deep(data)
    except json.JSONDecodeError as error:
        message = f"is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}{_cure(text, error.pos)}"
        raise error_at(source, first_line - 1 + error.lineno, message) from None
    except RecursionError:
        deep = True
    if deep:
        line = next(span.line for span in spans(text) if len(span.location) >= MAX_DEPTH)
        raise error_at(source, first_line - 1 + line, TOO_DEEP)
    if repeats:
        _report_repeats(text, source, problems, first_line - 1)
    return Document(source, data, problems, lambda: {span.location: first_line - 1 + span.line for span in spans(text)})


def _cure(text: str, offset: int) -> str:
    if not text.strip():
        return "; the file is empty"
    if text.startswith(("/", "#"), offset):
        return "; take out the comment"
    if text.startswith(("]", "}"), offset) and text[:offset].rstrip().endswith(","):
        return "; take out the comma before the bracket"
    return pasting_cure(text, offset)


def _report_repeats(text: str, source: str, problems: Problems, lines_before: int) -> None:
    keys_by_depth: list[dict[str | int, int]] = []
    for location, line, _, _ in spans(text):
        keys_by_depth[len(location) :] = [{}]
        if location:
            key, seen = location[-1], keys_by_depth[-2]
            if key in seen:
                problems.add(source, lines_before + line, typed_twice(str(key), lines_before + seen[key]))
            seen.setdefault(key, line)
