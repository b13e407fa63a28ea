from pathlib import Path

import pytest

from conductor.plan.copyist import plan_from_copy
from conductor.plan.options import Options
from conductor.plan.problems import PlanError


def copied(*tasks):
    return plan_from_copy(Path("idea.md"), Path.cwd(), Options(("jobs=2",)), {"tasks": list(tasks)})


def test_small_slips_are_mended_and_noted():
    plan = copied(
        {"id": 1, "title": "Dig", "prompt": "Dig a hole", "colour": "red", "needs": [1]},
        {"id": 1, "description": "Pour concrete", "depends_on": ["dig"]},
        {"title": "Build the walls", "needs": "task-2", "phase": None},
    )
    assert [(task.id, task.prompt, task.needs) for task in plan.tasks] == [
        ("1", "Dig a hole", ()),
        ("task-2", "Pour concrete", ("1",)),
        ("task-3", "Build the walls", ("task-2",)),
    ]
    assert (plan.settings.name, plan.settings.jobs, len(plan.notes)) == ("idea", 2, 6)


def test_a_step_for_a_person_is_no_task():
    answer = {"tasks": [{"prompt": "Dig"}], "for_a_person": ["Get a permit"]}
    plan = plan_from_copy(Path("idea.md"), Path.cwd(), Options(), answer)
    assert (len(plan.tasks), plan.settings.for_a_person) == (1, ("Get a permit",))


def test_no_shell_command_gets_through():
    [task] = copied({"id": "a", "prompt": "x", "run": "y", "check": "y", "alternatives": [{"run": "y"}]}).tasks
    assert (task.run, task.check, task.alternatives) == (None, (), ())


@pytest.mark.parametrize(
    ("tasks", "words"),
    [
        ([], "no tasks"),
        (["Dig"], "no tasks"),
        ([{"title": "a", "run": "make"}], "no shell command"),
        ([{"prompt": "x", "needs": ["ghost"]}], "unknown task 'ghost'"),
        ([{"id": "a", "prompt": "x", "needs": "b"}, {"id": "b", "prompt": "x", "needs": "a"}], "cycle"),
    ],
)
def test_larger_slips_are_sent_back(tasks, words):
    with pytest.raises(PlanError, match=words):
        copied(*tasks)
