"""A `once` task runs again only on the operator's word about that very task."""

import pytest

from conductor.policy.actions import Close, Move, Record
from conductor.policy.events import Rewritten
from conductor.policy.facts import RUN, Hold, Question
from conductor.policy.step import step
from musician.states import State
from tests.policy.scenes import all_of, facts_of, run_of, task_of, the

EDIT = Rewritten("the plan changed", by_operator=True)


def once(state, started=True, **facts):
    return facts_of(state, task_of(once=True), started=started, **facts)


@pytest.mark.parametrize("state", [State.WORKING, State.VERIFYING, State.COMPLETE, State.SKIPPED])
def test_an_edit_or_from_on_another_task_leads_to_a_question(state):
    actions = step(once(state), EDIT, run_of())
    assert (the(Move, actions).state, the(Record, actions).failure.response) == (State.ERROR, "ask")


def test_so_does_a_commit_that_is_missing_from_the_branch():
    assert the(Move, step(once(State.COMPLETE), Rewritten("its commit is gone"), run_of())).state is State.ERROR


@pytest.mark.parametrize(
    "task",
    [
        once(State.AWAITING_OPERATOR, question=Question(1, "failure")),
        once(State.SKIPPED, question=Question(1, "failure", "retry")),
        once(State.VERIFYING, recorded="abc"),
    ],
)
def test_an_edit_leaves_its_question_and_its_landing_as_they_are(task):
    assert all_of(Move | Close, step(task, EDIT, run_of())) == []


@pytest.mark.parametrize(
    ("task", "event"),
    [
        (once(State.WATCHING, started=False), EDIT),
        (once(State.PENDING), EDIT),
        (once(State.AWAITING_OPERATOR), Rewritten("the operator gave another way to do it")),
    ],
)
def test_it_goes_ahead_if_it_has_not_run_or_the_word_is_given(task, event):
    assert the(Move, step(task, event, run_of())).state is State.PENDING


def test_a_stop_does_not_hide_that_its_musician_left_without_hearing_an_answer():
    stopping = run_of(Hold(RUN, "stop", "", 0))
    task = once(State.REVIEW_APPROVED, previous=State.NEEDS_REVIEW)
    assert the(Move, step(task, None, stopping)).state is State.ERROR
