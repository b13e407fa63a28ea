"""Cursor: the `todos` in a plan's front matter. Each is one line, so every task gets the body, which has the detail."""

import re

import yaml

from conductor.plan.formats import Entry, Mark, Reading, Source, number_repeats, paragraphs
from conductor.plan.formats.boxes import name_by_words
from conductor.plan.formats.front_matter import FRONT_MATTER, page_of
from conductor.plan.formats.mentions import is_test_first, named_files
from conductor.plan.formats.records import ids, words
from conductor.plan.problems import Problems
from conductor.plan.syntax import error_at
from conductor.plan.syntax.parsing import parse

_TODOS = re.compile(r"^todos:.*(?:\n(?![\w-]++:).*)*+", re.MULTILINE)


def read(source: Source) -> Reading:
    page = page_of(source.path, source.text)
    entries = _entries(_todos_alone(source.text), source.shown)
    notes = number_repeats(entries)
    cancelled = {entry.id for entry in entries if entry.left_out}
    for entry in entries:
        entry.needs = [need for need in entry.needs if need not in cancelled]
    header = paragraphs(words(page.keys.get("name")), words(page.keys.get("overview")), page.body)
    return Reading(entries, header, in_order=True, notes=notes)


def tick(text: str, mark: Mark) -> str:
    todos = _todos_alone(text)
    entries = _entries(todos, "")
    number_repeats(entries)
    status = "completed" if mark.done else "pending"
    tree = yaml.compose(todos, yaml.BaseLoader)
    nodes = tree.value[0][1].value if tree and entries else []
    for entry, todo in reversed(list(zip(entries, nodes, strict=True))):
        if entry.id in mark.ids and entry.done != mark.done:
            text = _with_status(text, todo, status)
    return text


def _todos_alone(text: str) -> str:
    """The text up to the end of the todos, with all before them blanked, so that each value keeps its position.

    Cursor does not always quote the other keys as YAML would have them.
    """
    front = FRONT_MATTER.match(text)
    todos = _TODOS.search(text, *front.span(1)) if front else None
    return re.sub(r"[^\r\n]", " ", text[: todos.start()]) + todos[0] if todos else ""


def _entries(text: str, source: str) -> list[Entry]:
    problems = Problems()
    document = parse(text, ".yaml", source, problems)
    problems.refuse()
    todos = document.data.get("todos") if isinstance(document.data, dict) else None
    entries = []
    for index, todo in enumerate(todos if isinstance(todos, list) else []):
        line = document.line_of(("todos", index))
        if not isinstance(todo, dict) or not todo:
            raise error_at(source, line, "a todo is a mapping, with an id, content and a status")
        content, status = words(todo.get("content")), words(todo.get("status")).lower()
        entry = Entry(words(todo.get("id")), content, content, status in ("completed", "complete", "done"), line=line)
        if not entry.id:
            name_by_words(entry)
        entry.needs, entry.mentions = ids(todo.get("dependencies")), named_files(content)
        entry.expect_red = is_test_first(content)
        entry.left_out = status if status in ("cancelled", "canceled") else "" if content else "empty"
        entries.append(entry)
    return entries


def _with_status(text: str, todo: yaml.Node, status: str) -> str:
    if not isinstance(todo, yaml.MappingNode):
        return text
    for key, value in todo.value:
        if key.value == "status":
            quote = value.style if isinstance(value, yaml.ScalarNode) and value.style in ("'", '"') else ""
            return f"{text[: key.end_mark.index]}: {quote}{status}{quote}{text[value.end_mark.index :]}"
    first = todo.value[0][0].start_mark
    newline = "\r\n" if "\r\n" in text else "\n"
    separator = ", " if todo.flow_style else newline + " " * first.column
    return f"{text[: first.index]}status: {status}{separator}{text[first.index :]}"
