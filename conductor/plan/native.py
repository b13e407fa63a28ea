"""Conductor's own format: settings and tasks in YAML, JSON or TOML."""

import json
import re
from dataclasses import replace
from pathlib import Path

from conductor.plan.consistency import check_own_checks, check_tasks
from conductor.plan.files import shown
from conductor.plan.keys import tasks_from
from conductor.plan.layers import Layers
from conductor.plan.model import Plan
from conductor.plan.options import Options
from conductor.plan.problems import Location, PlanError, Problems
from conductor.plan.spelling import with_needs_as_spelt
from conductor.plan.syntax import error_at
from conductor.plan.syntax.json import refuse_huge_json
from conductor.plan.syntax.parsing import parse


def is_native(path: Path, text: str) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".json":
        refuse_huge_json(text, shown(path))
        return not _is_foreign_json(text)
    if suffix in (".md", ".markdown", ".jsonl"):
        return False
    return suffix in (".yaml", ".yml", ".toml") or bool(re.search(r"^(tasks|task_pool):", text, re.MULTILINE))


def _is_foreign_json(text: str) -> bool:
    """Other tools' plans are JSON too, and Task Master's also has a list of `tasks`."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return False
    if _has_features(data):
        return True
    if not isinstance(data, dict):
        return False
    if not isinstance(data.get("tasks"), list):
        tagged = any(isinstance(tag, dict) and isinstance(tag.get("tasks"), list) for tag in data.values())
        return tagged or "userStories" in data
    keys = {key for task in data["tasks"] if isinstance(task, dict) for key in task}
    theirs = {"status", "dependencies", "details", "subtasks", "testStrategy"}
    return bool(keys & theirs) and not keys & {"prompt", "run", "external"}


def _has_features(data: object) -> bool:
    lists = [each for each in (data.values() if isinstance(data, dict) else [data]) if isinstance(each, list)]
    return any(
        isinstance(entry, dict) and {"description", "passes"} <= entry.keys() for each in lists for entry in each
    )


def native_plan(path: Path, text: str, root: Path, options: Options) -> Plan:
    if options.tag or options.group:
        raise PlanError(f"{shown(path)}: is a native plan, which has no tags or sections; drop --tag and --group")
    problems = Problems()
    document = parse(text, path.suffix.lower(), shown(path), problems)
    if not isinstance(document.data, dict):
        raise error_at(document.source, 1, "a plan is a mapping of keys; put its list of tasks under the key 'tasks'")

    def report(location: Location, message: str) -> None:
        document.report(("tasks", *location), message)

    keys = {key: value for key, value in document.data.items() if key not in ("tasks", "$schema")}
    layers = Layers(replace(document, data=keys), root, options.overrides, problems)
    entries = document.data.get("tasks") or []
    tasks = tasks_from(entries if isinstance(entries, list) else [entries], problems, report)
    tasks = with_needs_as_spelt(tasks)
    if not entries and not layers.sets("task_pool"):
        report((), "the plan has no tasks; list them under 'tasks', each with an id, and a prompt or run")
    check_tasks(tasks, layers.agent_names, problems, report)
    check_own_checks(tasks, report)
    return layers.plan(path, "native", tasks.values())
