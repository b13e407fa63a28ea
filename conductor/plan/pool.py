"""Reads the tasks that a `task_pool` printed."""

import hashlib
import json
from typing import Any

from conductor.plan.model import Task
from conductor.plan.problems import Problems
from conductor.plan.revision import read_tasks
from conductor.plan.syntax.json import parse_json

_NOTHING: tuple[object, ...] = (None, "", [], {})


def pool_tasks(output: str) -> tuple[Task, ...]:
    """A task without an id gets one from its content, so the run knows it when the pool prints it again."""
    entries = []
    unnamed = set()
    for entry in _entries(output.removeprefix("\ufeff").strip()):
        if entry in _NOTHING:
            continue
        if isinstance(entry, dict) and entry.get("id") is None:
            task_id = _id_for(entry)
            if task_id in unnamed:
                continue
            unnamed.add(task_id)
            entry["id"] = task_id
        entries.append(entry)
    return read_tasks(entries, "task_pool")


def _entries(text: str) -> list[Any]:
    """The text is one JSON value, JSON Lines, or else a prompt."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        return []
    if _is_json_for_tasks(text):
        lines = [(1, text)]
    elif not text.startswith("{") and not _is_json_for_tasks(lines[0][1]):
        return [{"prompt": text}]
    problems = Problems()
    values = [parse_json(line, "task_pool", problems, number).data for number, line in lines]
    problems.refuse()
    return [entry for value in values for entry in (value if isinstance(value, list) else [value])]


def _is_json_for_tasks(text: str) -> bool:
    """A prompt may be valid JSON too, such as a ticket's number."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, list | dict) or value in _NOTHING


def _id_for(entry: dict[str, Any]) -> str:
    return "pool-" + hashlib.sha256(json.dumps(entry, sort_keys=True).encode()).hexdigest()[:12]
