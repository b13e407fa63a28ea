import pytest

from conductor.policy import messages
from conductor.policy.facts import Failure
from conductor.policy.failures import history


def check(output):
    return Failure("CheckFailed", "recoverable", "`make test` exited with status 1", output)


@pytest.mark.parametrize(
    ("before", "after", "sequel", "times"),
    [
        ("3 failed in 1.2s", "1 failed, 2 passed in 1.9s", "smaller figures", 1),
        ("7 passed; 3 failed", "9 passed; 1 failed", "smaller figures", 1),
        ("9 failed\nline 1 failed", "4 failed\nline 1 failed", "smaller figures", 1),
        ("Found 2 errors", "Found 1 error", "smaller figures", 1),
        ("the bundle is 412 kB, over 300", "the bundle is 350 kB, over 300", "smaller figures", 1),
        ("3 failed in 1.9s", "3 failed in 1.2s", "the same way", 2),
        ("gave up after 900 ms at 0x7f90", "gave up after 800 ms at 0x7f10", "the same way", 2),
        ("3 failed", "5 failed", "the same way", 2),
        ("no module named a", "b is not defined", "with other output", 1),
    ],
)
def test_progress_is_told_from_repetition(before, after, sequel, times):
    failures = [check(before), check(after)]
    assert sequel in messages.tried(failures) and history.repeats(failures) == times


def conflict(cause):
    return Failure("MergeConflict", "recoverable", "in a.txt", cause=cause)


def test_a_conflict_is_a_try_only_until_the_work_gets_further():
    crash = Failure("SessionCrashed", "crash", "")
    unresolved = [conflict("collision"), crash, conflict("markers")]
    assert history.tries(unresolved) == unresolved
    assert history.tries([*unresolved, check("")]) == [crash, check("")]
    assert history.repeats([conflict("collision")] * 3) == 1


def test_tries_that_went_the_same_way_are_told_once():
    same, other = Failure("Broken", "recoverable", "x", fix="Mend it."), Failure("Worse", "recoverable", "y")
    assert messages.tried([same, same, same, same, other]).splitlines() == [
        "1 to 3. Broken: x -> Mend it.",
        "   Then: it failed in the same way.",
        "4. Broken: x -> Mend it.",
        "   Then: another failure.",
    ]
