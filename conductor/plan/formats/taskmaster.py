"""Task Master: tasks.json, with or without tags. Subtasks are steps of their task."""

import json
from pathlib import Path

from conductor.plan.formats import Entry, Mark, Reading, Source, paragraphs
from conductor.plan.formats.mentions import is_test_first, named_files
from conductor.plan.formats.records import PRIORITIES, Record, ids, json_of, labelled, records, with_values, words
from conductor.plan.problems import Location, Problems, quoted
from conductor.plan.syntax.json import parse_json
from conductor.words import some

_DONE = ("done", "completed")


def read(source: Source) -> Reading:
    document = json_of(source)
    data = document.data if isinstance(document.data, dict) else {}
    tags = [tag for tag, value in data.items() if isinstance(value, dict) and "tasks" in value]
    tag = _active_tag(source, tags) if tags else None
    if source.tag not in (None, tag, "master"):
        raise source.error("has no tags; drop --tag")
    tasks = records(document, _location(tag))
    cancelled = {words(task["id"]) for task in tasks if _status(task) == "cancelled"}
    reading = Reading([_entry(task, cancelled) for task in tasks], name=tag or "master", tag=tag)
    if tag and isinstance(metadata := data[tag].get("metadata"), dict):
        reading.header = words(metadata.get("description"))
    if others := [other for other in tags if other != tag]:
        reading.notes.append(f"This is the tag {tag}. --tag picks another: {some(others)}.")
    if waiting := [words(task["id"]) for task in tasks if _status(task) in ("blocked", "review")]:
        reading.notes.append(f"Marked blocked or in review, and run like any unfinished task: {some(waiting)}.")
    reading.documents = [file for file in sorted(source.path.parent.parent.glob("docs/*prd*")) if file.is_file()]
    return reading


def tick(text: str, mark: Mark) -> str:
    """As Task Master does, finishing a task finishes its subtasks."""
    values: dict[Location, str] = {}
    for index, task in enumerate(records(parse_json(text, "", Problems()), _location(mark.tag))):
        if words(task["id"]) in mark.ids:
            at = (*_location(mark.tag), index)
            for location, each in [(at, task), *(((*at, "subtasks", n), step) for n, step in _subtasks(task))]:
                if (_status(each) in _DONE) != mark.done and _status(each) not in ("cancelled", "deferred"):
                    values[*location, "status"] = '"done"' if mark.done else '"pending"'
    return with_values(text, values)


def _location(tag: str | None) -> Location:
    return ("tasks",) if tag is None else (tag, "tasks")


def _active_tag(source: Source, tags: list[str]) -> str:
    home = source.path.parent.parent
    current = _setting(home / "state.json", "currentTag") or _setting(home / "config.json", "global", "defaultTag")
    tag = source.tag or current or "master"
    if tag in tags:
        return tag
    if len(tags) == 1 and not source.tag:
        return tags[0]
    raise source.error(f"has no tag {quoted(tag)}; pick one with --tag: {some(tags)}")


def _setting(path: Path, *keys: str) -> str:
    try:
        value = json.loads(path.read_bytes())
        for key in keys:
            value = value[key]
    except (OSError, ValueError, KeyError, TypeError):
        return ""
    return words(value)


def _status(task: Record) -> str:
    return words(task.get("status")).lower()


def _subtasks(task: Record) -> list[tuple[int, Record]]:
    steps = task["subtasks"] if isinstance(task.get("subtasks"), list) else []
    return [(index, step) for index, step in enumerate(steps) if isinstance(step, dict) and step]


def _describe(task: Record, heading: str) -> str:
    details = labelled(
        task, {"details": "Details", "testStrategy": "How to test it", "acceptanceCriteria": "Acceptance criteria"}
    )
    return paragraphs(heading, words(task.get("description")), details)


def _entry(task: Record, cancelled: set[str]) -> Entry:
    name, title, status = words(task["id"]), words(task.get("title")), _status(task)
    needs = ids(task.get("dependencies"))
    steps = []
    for _, step in _subtasks(task):
        if _status(step) not in ("cancelled", "deferred"):
            after = ids(step.get("dependencies"))
            order = f" (after {', '.join(after)})" if after else ""
            steps.append(_describe(step, f"## Subtask {words(step.get('id'))}: {words(step.get('title'))}{order}"))
    text = paragraphs(_describe(task, title), *steps)
    entry = Entry(name, title, text, status in _DONE, mentions=named_files(text), expect_red=is_test_first(title))
    # A dotted number names a subtask, which is done when its task is.
    entry.needs = [
        need.split(".")[0] if need.replace(".", "").isdigit() and "." not in name else need for need in needs
    ]
    entry.needs = [need for need in entry.needs if need not in cancelled]
    entry.priority = PRIORITIES.get(words(task.get("priority")).lower(), 2)
    entry.left_out = status if status in ("cancelled", "deferred") else ""
    return entry
