from pathlib import Path

import pytest

from conductor.plan.added import Added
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


def test_an_edit_that_takes_an_added_tasks_id_or_what_it_needs_waits_for_a_yes():
    added = Known(None, State.PENDING, current=Task(id="later", prompt="Go on.", needs=["a"]), added=Added("add"))
    known = {"a": Known(OLD, State.PENDING), "later": added}
    plan = Plan(Path("plan.yaml"), Path(), "native", Settings(), (Task(id="b", run="new"),))
    with pytest.raises(Refusal, match="later, which was added, needs a,"):
        amend(plan, known, Settings(), False, ())
    assert amend(plan, known, Settings(), True, ()).revision.remove == ("a",)
    plan = Plan(Path("plan.yaml"), Path(), "native", Settings(), (OLD, Task(id="later", prompt="Other.")))
    with pytest.raises(Refusal, match="later was added with other words"):
        amend(plan, known, Settings(), False, ())
