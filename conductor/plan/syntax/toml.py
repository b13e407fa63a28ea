"""TOML. tomllib keeps no positions, so a bad plan's text is scanned again for them."""

import re
import tomllib
from collections.abc import Iterator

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
)

_TOKEN = re.compile(
    r'"""(?>(?:[^"\\]++|\\.|"(?!""))*)"{3,5}'  # not *+, which early releases of 3.11 get wrong around a lookahead
    r"|'''.*?'{3,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"'
    r"|'[^'\n]*+'"
    r"|#[^\n]*+|[\[\]{}=,\n]"
    r"""|[^\s\[\]{}=,.#"']++""",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"^[ \t\[]*+(?:[\w-]++\.){{{MAX_DEPTH}}}", re.MULTILINE)  # tomllib is quadratic in these
_TASK_TABLE = re.compile(r"^[ \t]*+\[\[ *tasks *\]\]", re.MULTILINE)
_TASK_ARRAY = re.compile(r"^tasks *= *\[", re.MULTILINE)
_INLINE_TABLE = r"""\{(?:[^{}"']++|"(?:[^"\\]++|\\.)*+"|'[^']*+'|\{[^{}]*+\})*+\}"""
_TOO_LONG_AN_ARRAY = re.compile(rf"(?:\s*+{_INLINE_TABLE}\s*+,){{{MAX_TASKS + 1}}}+")


def parse_toml(text: str, source: str, problems: Problems) -> Document:
    if long_key := _LONG_KEY.search(text):
        raise error_at(source, text.count("\n", 0, long_key.start()) + 1, TOO_DEEP)
    if _has_too_many_tasks(text):
        raise PlanError(f"{source}: {TOO_MANY_TASKS}")
    try:
        data = tomllib.loads(text, parse_float=str)
        deep = too_deep(data)
    except ValueError as error:
        raise _syntax_error(str(error), text, source) from None
    except RecursionError:
        deep = True
    if deep:
        raise error_at(source, next((line for at, line in _lines(text) if len(at) >= MAX_DEPTH), 1), TOO_DEEP)
    return Document(source, data, problems, lambda: dict(reversed(list(_lines(text)))))


def _has_too_many_tasks(text: str) -> bool:
    """Found without tomllib, which would take many seconds over such a file."""
    if len(_TASK_TABLE.findall(text)) > MAX_TASKS:
        return True
    start = _TASK_ARRAY.search(text)
    return bool(start and _TOO_LONG_AN_ARRAY.match(text, start.end()))


def _syntax_error(complaint: str, text: str, source: str) -> PlanError:
    place = re.search(r"at line (\d+), column (\d+)", complaint)
    line = int(place[1]) if place else text.rstrip().count("\n") + 1
    if re.search("overwrite|twice|Duplicate", complaint):
        return error_at(source, line, "a key is typed twice; keep one")
    line_start = len(text) - len(text.split("\n", line - 1)[-1])
    offset = line_start + int(place[2]) - 1 if place else len(text)
    return error_at(source, line, f"is not valid TOML: {complaint}{pasting_cure(text, offset)}")


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.finditer(text):
        if token[0][0] != "#":
            yield token[0], line
        line += token[0].count("\n")


def _lines(text: str) -> Iterator[tuple[Location, int]]:
    yield (), 1
    table: Location = ()
    last_index: dict[Location, int] = {}  # of each [[array of tables]]
    inside: list[Location] = []  # each open bracket: an inline table, or an array's present item
    arrays: list[bool] = []
    key: Location = ()
    value: Location | None = None  # None while a key is being read
    brackets = 0
    for word, line in _tokens(text):
        if value is None and word == "[":
            brackets += 1
        elif value is None and word == "]":
            if brackets:
                table = ()
                for depth, part in enumerate(key, 1):
                    table += (part,)
                    yield table, line
                    if brackets == 2 and depth == len(key):
                        last_index[table] = last_index.get(table, -1) + 1
                    if table in last_index:
                        table += (last_index[table],)
                        yield table, line
            key, brackets = (), 0
        elif word == "=":
            value = inside[-1] if inside else table
            for part in key:
                value += (part,)
                yield value, line
            key = ()
        elif word == "\n":
            value = value if inside else None
        elif word == "," and inside:
            if arrays[-1]:
                inside[-1] = (*inside[-1][:-1], int(inside[-1][-1]) + 1)
            value = inside[-1] if arrays[-1] else None
        elif word in ("]", "}") and inside:
            arrays.pop()
            value = inside.pop()
        elif value is None:
            key += (word.strip("\"'"),)
        else:
            yield value, line
            if word in ("[", "{"):
                arrays.append(word == "[")
                inside.append((*value, 0) if word == "[" else value)
                value = inside[-1] if word == "[" else None
