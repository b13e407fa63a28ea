import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

from conductor.cli.plan import plan
from conductor.plan.problems import PlanError
from tests.plan.samples import PATHS, reload, sample, write


def run(*words):
    return CliRunner().invoke(plan, words, catch_exceptions=False).stdout


def test_it_shows_the_order_and_creates_nothing():
    write("plan.yaml", "tasks: [{id: a, run: make}, {id: b, prompt: Test it, needs: a, optional: true}]")
    assert run("plan.yaml").splitlines() == [
        "plan (native): 2 tasks, 0 done",
        "",
        "  [ ] a  $ make",
        "  [ ] b  Test it",
        "         after a; optional",
        "",
        "Longest chain (2): a -> b",
    ]
    assert [path.name for path in Path().iterdir()] == ["plan.yaml"]


def test_any_text_fits_the_terminal_and_cannot_steer_it():
    name = "界" * 150 + "\x1b[2J\x07"
    write("plan.json", json.dumps({"tasks": [{"id": name, "run": "a\rb"}, {"id": "b", "prompt": name, "needs": name}]}))
    lines = run("plan.json").split("\n")
    assert all(line.isprintable() and cell_len(line) <= 80 for line in lines)


def test_json_lists_every_task_of_the_file():
    sample("taskmaster")
    shown = json.loads(run(PATHS["taskmaster"], "--json"))
    assert (shown["name"], shown["format"]) == ("master", "taskmaster")
    assert shown["tasks"][1] == {"id": "2", "title": "Look books up", "done": False, "needs": ["1"], "phase": None}
    assert shown["tasks"][3]["left_out"] == "cancelled"


@pytest.mark.parametrize("format", PATHS)
@pytest.mark.parametrize("name", ["out.yaml", "out.json"])
def test_a_written_plan_has_the_tasks_still_to_do(format, name):
    original = sample(format)
    run(PATHS[format], "--write", name)
    written = reload(name)
    settings = original.settings.model_copy(update={"for_a_person": original.for_a_person})
    assert (written.format, written.settings) == ("native", settings)
    assert [task.model_dump(exclude={"needs"}) for task in written.tasks] == [
        task.model_dump(exclude={"needs"}) for task in original.tasks if task.id not in original.done
    ]
    assert [set(task.needs) for task in written.tasks] == [
        set(task.needs) - original.done for task in original.tasks if task.id not in original.done
    ]


def test_writing_keeps_config_files_out_and_replaces_nothing():
    write("conductor.toml", "agents.claude.env.TOKEN = 'private'")
    write("plan.yaml", "copy: .env\ntimeout: never\ntasks: [{id: 010, prompt: x}]")
    run("plan.yaml", "--write", "out.yaml", "--set", "jobs=2")
    assert reload("out.yaml").settings == reload("plan.yaml", "jobs=2").settings
    assert "private" not in Path("out.yaml").read_text()
    with pytest.raises(PlanError, match="File exists"):
        run("out.yaml", "--write", "plan.yaml")


def test_the_schema_needs_no_plan():
    assert "tasks" in json.loads(run("--schema"))["properties"]
