from collections import Counter

import pytest

from conductor.policy.failures.retry import Setback, pause_after


def pauses(*kinds, delay=0):
    """Rounded down, which takes off the jitter."""
    counts, found = Counter(), []
    for kind in kinds:
        counts[kind] += 1
        pause = pause_after(Setback(kind, "why", delay), counts, relaunches=3, first_backoff=2)
        found.append(pause and int(pause))
    return found


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        (["crash"] * 4, [0, 2, 4, None]),
        (["transient", "bad_answer", "transient"], [2, 0, None]),
        (["blameless"] * 5 + ["no_room"] * 5 + ["crash"], [0] * 5 + [1] * 5 + [0]),
        (["hopeless"], [None]),
    ],
)
def test_each_kind_of_setback_has_its_own_count(kinds, expected):
    assert pauses(*kinds) == expected


def test_a_delay_that_was_asked_for_is_kept_up_to_an_hour():
    assert (pauses("transient", delay=60), pauses("transient", delay=10**6)) == ([60], [3600])
