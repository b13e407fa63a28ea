from dataclasses import replace

import pytest

from conductor.policy.actions import AddHold, Move, Record, Wake
from conductor.policy.events import Broke, Ended
from conductor.policy.facts import Failure, Outcome, Session
from conductor.policy.failures import classify, ladder, retry
from conductor.policy.step import step
from musician.spec import Exit
from musician.states import State
from tests.policy.scenes import all_of, facts_of, run_of, task_of, the

CRASH = Failure("SessionCrashed", "crash", "")
BUSY = classify.named("ResourceLocked")
CORRECTIONS = ["correct"] * 5


def climb(failure, run, spec=None):
    """The same failure again and again, until the ladder lets go of it."""
    task = facts_of(spec=spec)
    while not task.failures or task.failures[-1].response not in ("escalate", "ask", "halt"):
        task = replace(task, failures=(*task.failures, the(Record, ladder.record(task, failure, run)).failure))
    return task.failures


@pytest.mark.parametrize(
    ("failure", "responses"),
    [
        (classify.named("CommandFailed"), [*CORRECTIONS, "escalate"]),
        (CRASH, [*["relaunch"] * 2, *CORRECTIONS, "escalate"]),
        (BUSY, [*["retry"] * 3, *CORRECTIONS, "escalate"]),
        (classify.named("MergeConflict"), [*["resolve"] * 3, *CORRECTIONS, "escalate"]),
        (Failure("Handoff", "handoff", ""), [*["hand_off"] * 10, *["relaunch"] * 2, *CORRECTIONS, "escalate"]),
        (Failure("Rejected", "review", ""), [*["rework"] * 5, "escalate"]),
        (classify.named("NeedsOperator"), ["ask"]),
        (classify.named("OutOfMemoryError"), ["halt"]),
    ],
)
def test_each_kind_of_failure_climbs_its_own_rungs(failure, responses):
    assert [each.response for each in climb(failure, run_of())] == responses


def test_a_tasks_own_counts_outrank_the_plans_even_at_zero():
    assert [each.response for each in climb(BUSY, run_of(), task_of(retries=0, corrections=1))] == [
        "correct",
        "escalate",
    ]


def test_a_strict_run_halts_on_spent_relaunches_and_on_a_conflict():
    assert [each.response for each in climb(CRASH, run_of(strict=True))] == ["relaunch", "relaunch", "halt"]
    assert [each.response for each in climb(classify.named("MergeConflict"), run_of(strict=True))] == ["halt"]


@pytest.mark.parametrize(("failure", "waits"), [(BUSY, [2, 4, 8, 0]), (CRASH, [0, 2, 0])])
def test_waits_double_with_up_to_a_tenth_of_jitter(failure, waits):
    for each, wait in zip(climb(failure, run_of()), waits, strict=False):
        assert wait <= each.delay <= 1.1 * wait


def test_tasks_that_failed_together_do_not_return_together_and_none_waits_over_an_hour():
    assert len({retry.backoff(2, 0, f"task {number}") for number in range(20)}) == 20
    assert retry.backoff(2, 5000, "a") == 3600


def test_a_retry_is_proposed_only_once_its_wait_is_over():
    failure = climb(BUSY, run_of())[0]
    task = facts_of(failures=(failure,), age=1)
    assert step(task, None, run_of()) == [Wake(failure.delay - 1)]
    assert the(Move, step(replace(task, age=failure.delay), None, run_of())).state is State.FIX_PROPOSED


@pytest.mark.parametrize(
    ("report", "warned_before", "state"),
    [
        ("Context Usage: 74%\nSelf-Correction: NO\nDeviations: 0", False, State.REVIEW_APPROVED),
        ("Context Usage: 75%", False, State.FIX_PROPOSED),
        ("Context Usage: 79.5%", False, State.FIX_PROPOSED),
        ("Context Usage: 80%", False, State.REVIEW_FAILED),
        ("Context Usage: 50%\nSelf-Correction: YES", False, State.FIX_PROPOSED),
        ("Context Usage: 50%", True, State.FIX_PROPOSED),
        ("Context Usage: 50%\nDeviations: 2", True, State.REVIEW_FAILED),
        ("Context Usage: 50%\nSelf-Correction: YES\nDeviations: 1", False, State.REVIEW_FAILED),
        ("It feels crowded in here.", False, State.FIX_PROPOSED),
    ],
)
def test_a_context_warning_is_judged_by_its_share_and_its_flags(report, warned_before, state):
    task = facts_of(owner="s1", last_error=classify.CONTEXT_WARNING, report=report)
    warning = the(Record, step(task, None, run_of())).failure
    task = replace(task, failures=(warning,) * (1 + warned_before))
    assert the(Move, step(task, None, run_of())).state is state


@pytest.mark.parametrize(
    ("previous", "exit", "states"),
    [
        (State.NEEDS_REVIEW, Exit("exited", 0), [State.VERIFYING]),
        (State.NEEDS_REVIEW, Exit("exited", 1), [State.ERROR]),
        (State.NEEDS_REVIEW, Exit("stopped"), [State.EXIT_REQUESTED]),
        (State.ERROR, Exit("exited", 0), []),  # after a context warning it hands off
    ],
)
def test_a_musician_whose_review_was_approved_is_judged_by_how_it_ends(previous, exit, states):
    task = facts_of(State.REVIEW_APPROVED, previous=previous, owner="s1")
    actions = step(task, Ended(Outcome(Session("s1", "a", "musician"), exit)), run_of())
    assert [move.state for move in all_of(Move, actions)] == states


def test_a_task_whose_commit_is_recorded_keeps_it_when_git_keeps_failing():
    actions = step(facts_of(State.VERIFYING, recorded="abc"), Broke("git keeps failing"), run_of())
    assert all_of(Move, actions) == []
    assert the(AddHold, actions).hold.reason == "halt"
