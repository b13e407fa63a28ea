from pathlib import Path

import pytest

from conductor.plan.model import Plan, Settings, Task
from conductor.policy.amendment import Known, amend
from conductor.refusal import Refusal
from musician.states import State

OLD = Task(id="a", run="old", check=["test"])


def edit(known, redo=(), **keys):
    plan = Plan(Path("plan.yaml"), Path(), "native", Settings(), (OLD.model_copy(update=keys),))
    return amend(plan, {"a": known}, Settings(), False, redo)


def test_the_file_may_catch_up_with_the_alternative_that_finished_a_task():
    known = Known(OLD, State.COMPLETE, current=Task(id="a", run="other"))
    assert edit(known, run="other").events == ()
    with pytest.raises(Refusal, match="--from a"):
        edit(known, run="a third")


def test_a_complete_tasks_new_check_is_not_taken_in_silently():
    known = Known(OLD, State.COMPLETE)
    assert edit(known, check=("test", "lint")).revision.summary.endswith("--from a")
    assert edit(known, check=()).revision.summary == "1 task changed"
    assert edit(known, ["a"], check=("lint",)).revision.summary == "1 task changed"


def test_a_once_task_that_from_names_is_not_also_asked_about():
    known = Known(OLD, State.AWAITING_OPERATOR)
    assert len(edit(known, once=True).events) == 1
    assert edit(known, ["a"], once=True).events == ()
