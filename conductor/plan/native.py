"""Conductor's own format: settings and tasks in YAML, JSON or TOML."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from conductor.plan.consistency import check_tasks
from conductor.plan.files import default_name, relative, shown
from conductor.plan.keys import tasks_from
from conductor.plan.layers import Layers
from conductor.plan.model import Plan
from conductor.plan.problems import Location, Problems
from conductor.plan.syntax import error_at, parse


def native_plan(path: Path, text: str, root: Path, overrides: Sequence[str]) -> Plan:
    problems = Problems()
    document = parse(text, path.suffix.lower(), shown(path), problems)
    if not isinstance(document.data, dict):
        raise error_at(document.source, 1, "a plan is a mapping of keys; put its list of tasks under the key 'tasks'")

    def report(location: Location, message: str) -> None:
        document.report(("tasks", *location), message)

    keys = {key: value for key, value in document.data.items() if key not in ("tasks", "$schema")}
    layers = Layers(replace(document, data=keys), root, overrides, problems)
    entries = document.data.get("tasks") or []
    tasks = tasks_from(entries if isinstance(entries, list) else [entries], problems, report)
    settings = layers.settings(default_name(path, root), tasks.values())
    if not entries and not settings.task_pool:
        report((), "the plan has no tasks; list them under 'tasks', each with an id, and a prompt or run")
    check_tasks(tasks, layers.agent_names, problems, report)
    problems.refuse()
    names_agent = "agent" in layers.named_roles
    return Plan(path, root, "native", settings, tuple(tasks.values()), names_agent, sources=(relative(path, root),))
