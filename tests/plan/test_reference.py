"""The manual and the JSON Schema say what the model says."""

import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from conductor.plan.formats import FORMATS
from conductor.plan.keys import typed_keys
from conductor.plan.model import Agent, Alternative, FixRule, ForgeKeys, Settings, Task
from conductor.plan.schema import json_schema
from tests.plan.samples import load, write

DOCS = Path(__file__).parents[2] / "docs"
DURATIONS = {"backoff", "stale_after", "timeout", "grace", "operator_wait", "fallback_after", "poll"}


def default(key, field):
    value = field.default
    if field.is_required():
        return "required"
    if value in (None, "", (), {}):
        return ""
    if key in DURATIONS:
        size, unit = next(pair for pair in [(3600, "h"), (60, "m"), (1, "s")] if value % pair[0] == 0)
        value = f"{value // size}{unit}"
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def rows(model):
    fields = zip(typed_keys(model), model.model_fields.values(), strict=True)
    assert all(field.description for field in model.model_fields.values())
    return [f"| `{key}` | {default(key, field)} | {field.description} |" for key, field in fields]


def example():
    return re.search(r"```yaml\n(.*?)```", (DOCS / "plan.md").read_text(), re.DOTALL)[1]


@pytest.mark.parametrize(
    ("start", "end", "models"),
    [
        ("## Tasks", "## Settings", [Task, Alternative]),
        ("## Settings", "### Agents", [Settings]),
        ("### Agents", "### Forge", [Agent]),
        ("### Forge", "### Fixes", [ForgeKeys]),
        ("### Fixes", "## Where settings come from", [FixRule]),
    ],
)
def test_the_reference_has_each_key_with_its_default_and_meaning(start, end, models):
    section = (DOCS / "plan.md").read_text().partition(start)[2].partition(end)[0]
    assert sorted(re.findall(r"(?m)^\| `.*", section)) == sorted(row for model in models for row in rows(model))


def test_the_table_of_formats_has_each_reader():
    assert re.findall(r"(?m)^\| `(\w[\w-]*)`", (DOCS / "formats.md").read_text()) == list(FORMATS)


@pytest.mark.parametrize(
    "text",
    [
        example(),
        "copy: .env\ntimeout: never\nagents: {claude: {reserve: 20%, env: {A: 1}}}\ntasks: [{id: 1, run: true}]",
        "fixes: {match: x}\ntasks: [{id: a, external: true, stall_after: 1.5, alternatives: [{agent: codex}]}]",
    ],
)
def test_the_schema_takes_plans_as_people_type_them(text):
    write(".git/HEAD", "ref: refs/heads/main")
    assert load(text).tasks
    jsonschema.validate(yaml.safe_load(text), json_schema())


@pytest.mark.parametrize("text", ["job: 1", "timeout: soon", "check_at: noon", "tasks: [{run: x}]", "copied: x"])
def test_the_schema_refuses_slips(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), json_schema())
