"""Turns plain data into the model, and says in plain words what does not fit."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from conductor.plan.model import Agent, Alternative, Criterion, FixRule, ForgeKeys, Keys, Settings, Task
from conductor.plan.problems import Location, Problems, Report, quoted
from conductor.plan.syntax import MAX_TASKS
from conductor.plan.values import AS_TYPED
from conductor.words import plain

K = TypeVar("K", bound=Keys)

TITLE_LENGTH = 72
_NESTED: dict[str | int, type[Keys]] = {
    "agents": Agent,
    "fixes": FixRule,
    "forge": ForgeKeys,
    "alternatives": Alternative,
    "accept": Criterion,
}
# Words from other tools, which spelling alone would not lead to ours.
SYNONYMS = {
    **dict.fromkeys(("depends_on", "dependsOn", "depends", "dependencies", "deps", "after"), "needs"),
    **dict.fromkeys(("command", "cmd", "script", "shell"), "run"),
    **dict.fromkeys(("parallel", "concurrency", "workers"), "jobs"),
    "description": "prompt",
    "name": "id",
    "steps": "tasks",
    "criteria": "accept",
}
_COMPLAINTS = {
    "string_type": "must be text; in YAML, put quotes around text that holds ': ' or starts with [ or {{",
    "bool": "must be true or false",
    "int": "must be a whole number",
    "float": "must be a number",
    "finite": "must be a number",
    "dict": "must be a mapping of keys to values",
    "model": "must be a mapping of keys to values",
    "missing": "is missing; add it",
    "literal_error": "must be {expected}",
    "greater_than": "must be more than {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than": "is too large",
    "value_error": "{error}",
}


def typed_keys(model: type[Keys]) -> list[str]:
    """A model's keys as people type them."""
    return [str(field.validation_alias or name) for name, field in model.model_fields.items()]


def sound_part(model: type[K], data: Mapping[str, Any], problems: Problems, report: Report) -> K | None:
    """Reports each key that does not fit, and gives the rest, so that later checks can go on."""
    # An unknown key with no value stays, to be reported: in YAML's {prompt: one, two}, it is the end of a sentence.
    keys = {key: value for key, value in data.items() if value is not None or key not in typed_keys(model)}
    try:
        return model.model_validate(keys, context=AS_TYPED)
    except ValidationError as failure:
        for error in failure.errors():
            if error["type"] != "too_short":
                report(error["loc"], _complaint(model, error, problems))
            keys.pop(str(error["loc"][0]) if error["loc"] else "", None)
    try:
        return model.model_validate(keys)
    except ValidationError:
        return None


def _complaint(model: type[Keys], error: ErrorDetails, problems: Problems) -> str:
    location = error["loc"]
    if error["type"] == "extra_forbidden":
        key = str(location[-1])
        holder = _NESTED[location[0]] if len(location) > 1 else model
        known = typed_keys(holder) + (["tasks"] if holder is Settings else [])
        if holder is Task and key in typed_keys(Settings) and key not in SYNONYMS:
            return f"{quoted(key)} is a setting of the whole plan; move it to the top"
        meant = SYNONYMS[key] if SYNONYMS.get(key) in known else key
        is_cut_text = error["input"] is None and " " in key
        cure = "put quotes around text that holds a comma" if is_cut_text else "remove it"
        return f"unknown key {quoted(key)}" + problems.suggestion(meant, known, cure)
    words = _COMPLAINTS.get(error["type"]) or _COMPLAINTS.get(error["type"].split("_")[0])
    name = ".".join(step for step in location if isinstance(step, str) and step != "[key]")
    return f"{quoted(name)} {words.format_map(error.get('ctx', {})) if words else error['msg']}"


def short_title(text: str) -> str:
    line = " ".join(plain(text.strip().partition("\n")[0]).lstrip("# ").split())
    if len(line) <= TITLE_LENGTH:
        return line
    start = line[: TITLE_LENGTH - 3]
    return (start.rpartition(" ")[0] if " " in start[TITLE_LENGTH // 2 :] else start) + "..."


def default_title(task: Task) -> str:
    return short_title(task.prompt or "") or task.id


def tasks_from(data: Sequence[object], problems: Problems, report: Report) -> dict[int, Task]:
    """The tasks by their index in `data`, with titles. One with problems is there as far as it is sound."""
    if len(data) > MAX_TASKS:
        report((), f"{len(data):,} tasks are over the limit of {MAX_TASKS:,}; split the plan")
        return {}
    tasks = {}
    for index, keys in enumerate(data):
        if not isinstance(keys, Mapping):
            report((index,), f"task {index + 1} must be a mapping with an id, and a prompt or run")
        elif task := _task_from(keys, index, problems, report):
            tasks[index] = task
    return tasks


def _task_from(keys: Mapping[str, Any], index: int, problems: Problems, report: Report) -> Task | None:
    def complain(location: Location, message: str) -> None:
        name = quoted(keys["id"]) if keys.get("id") and isinstance(keys["id"], str | int) else index + 1
        report((index, *location), f"task {name}: {message}")

    task = sound_part(Task, keys, problems, complain)
    work = [key for key in ("prompt", "run") if keys.get(key) is not None]
    if len(work) == 2:
        complain(("run",), "has both a prompt and run; keep one, or make the command its check")
    if not work and not (task.external if task else keys.get("external")):
        complain((), "has nothing to do; give it a prompt, a run command, or external: true")
    if task is None:
        return None
    for number, alternative in enumerate(task.alternatives):
        if (alternative.prompt and alternative.run) or alternative == Alternative():
            complain(("alternatives", number), "an alternative takes a prompt or run (not both), or an agent")
    title = " ".join(plain(task.title).split()) or default_title(task)
    return task if title == task.title else task.model_copy(update={"title": title})
