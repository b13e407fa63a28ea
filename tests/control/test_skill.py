"""The skill names only what the product has, and is installed without loss."""

import json
import re
import shlex
from pathlib import Path

import click
import yaml

from conductor.cli import connect
from conductor.cli.main import conductor
from conductor.plan.model import Settings, Task

SKILL = (Path(__file__).parents[2] / "conductor/SKILL.md").read_text()
PROSE = re.sub(r"(?ms)^```.*?^```", "", SKILL)


def test_its_head_is_one_that_agents_accept():
    head = yaml.safe_load(SKILL.split("---")[1])
    assert head["name"] == "conductor" and 0 < len(head["description"]) <= 1024


def test_each_command_that_it_names_takes_those_arguments():
    lines = re.findall(r"(?m)^conductor (.*)", SKILL) + re.findall(r"`conductor ([^`]*)`", PROSE)
    assert len(lines) > 10
    for line in lines:
        name, *arguments = shlex.split(line, comments=True)
        conductor.get_command(click.Context(conductor), name).make_context(name, arguments)


def test_each_key_that_it_names_is_a_plans():
    fields = Settings.model_fields | Task.model_fields
    keys = {field.validation_alias or name for name, field in fields.items()}
    named = set(re.findall(r"`([\w-]+)`", PROSE))
    assert "check" in named and named <= keys


def test_its_example_is_a_valid_plan(repo):
    repo.write("plan.yaml", re.search(r"(?ms)^```yaml\n(.*?)^```", SKILL)[1])
    assert "endpoint" in repo.conductor("plan", "plan.yaml").stdout


def test_an_older_copy_is_replaced_and_an_edited_one_is_not(repo):
    own, shared = (repo.root / folder / "skills/conductor/SKILL.md" for folder in (".claude", ".agents"))
    repo.write(own, connect._sealed("An older version.\n"))
    assert json.loads(repo.conductor("skill", "--json").stdout) == {"paths": [str(own), str(shared)]}
    assert own.read_text() == shared.read_text() and own.read_text().startswith(SKILL)
    shared.write_text(edited := shared.read_text().replace("Do not poll", "Poll"))
    assert "--force" in repo.conductor("skill", expect=2).stderr
    repo.conductor("skill", "--user")
    assert shared.read_text() == edited and (repo.home / ".agents/skills/conductor/SKILL.md").exists()
    repo.conductor("skill", "--force")
    assert shared.read_text() == own.read_text()
