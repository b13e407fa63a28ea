"""Saves any plan as a native one, to edit."""

import json
from pathlib import Path
from typing import Any

import yaml

from conductor.plan.model import Plan
from conductor.plan.problems import PlanError


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # YAML takes these three for line breaks, so they survive only as escapes.
        style = '"' if set(text) & set("\x85\u2028\u2029") else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def write_native(plan: Plan, path: Path) -> None:
    """Writes the tasks that are still to do, as YAML or JSON. Never replaces a file."""
    suffix = path.suffix.lower()
    if suffix not in (".yaml", ".yml", ".json"):
        raise PlanError(f"{path}: a plan is written as YAML or JSON; end its name in .yaml or .json")
    data = _native_keys(plan)
    if not data["tasks"] and not plan.settings.task_pool:
        raise PlanError(f"{path}: not written, since every task is done or left out")
    text = json.dumps(data, indent=2, ensure_ascii=False) + "\n" if suffix == ".json" else as_yaml(data)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise PlanError(f"{path}: cannot be written ({error.strerror}); choose another name") from None


def _native_keys(plan: Plan) -> dict[str, Any]:
    # What came from config files or the PATH stays there: it may be private, or true of this machine only.
    keys = plan.settings.model_dump(mode="json", include={"name"}) | dict(plan.own_keys)
    if plan.for_a_person:
        keys["for_a_person"] = [*plan.for_a_person, *keys.get("for_a_person", ())]
    if "copied" in keys:
        keys["copy"] = keys.pop("copied")
    tasks = [
        task.model_copy(update={"needs": tuple(need for need in task.needs if need not in plan.done)})
        for task in plan.tasks
        if task.id not in plan.done
    ]
    dumps = [task.model_dump(mode="json", exclude_defaults=True) for task in tasks]
    return keys | {"tasks": [{key: _whole(value) for key, value in dump.items()} for dump in dumps]}


def _whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value
