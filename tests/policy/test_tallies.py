"""summaries/ holds the output of the real runners on three passing tests and a skipped one; in `-red`, one fails.

They were pytest 9, Python 3.11, Jest 30, Vitest 3, Mocha 12, Node 20, Go 1.19 and Cargo 1.95. Go ran two packages,
each with a subtest as well.
"""

from pathlib import Path

import pytest

from conductor.policy.landing.tallies import GO_PACKAGES, Tally, declines, tallies_in
from conductor.words import plain

EXPECTED = {
    "pytest": Tally("pytest", 3, 1),
    "pytest-quiet": Tally("pytest", 3, 1),
    "pytest-colour": Tally("pytest", 3, 1),
    "pytest-red": Tally("pytest", 2, 1),
    "unittest": Tally("unittest", 3, 1),
    "unittest-red": Tally("unittest", 2, 1),
    "jest": Tally("Jest", 3, 1),
    "jest-red": Tally("Jest", 2, 1),
    "vitest": Tally("Vitest", 3, 1),
    "mocha": Tally("Mocha", 3, 1),
    "node-tap": Tally("node", 3, 1),
    "node-spec": Tally("node", 3, 1),
    "go": Tally(GO_PACKAGES, 2, 0),
    "go-verbose": Tally("go test", 8, 2),
    "cargo": Tally("cargo test", 3, 1),
    "cargo-quiet": Tally("cargo test", 3, 1),
}


def output_of(*names):
    texts = ((Path(__file__).parent / "summaries" / f"{name}.txt").read_text("utf-8") for name in names)
    return plain("".join(texts)).splitlines()


@pytest.mark.parametrize("name", EXPECTED)
def test_the_counts_are_read_from_a_real_runner(name):
    assert tallies_in(output_of(name)) == (EXPECTED[name],)


def test_runs_of_one_runner_add_up_and_runners_stay_apart():
    assert tallies_in(output_of("pytest", "jest", "pytest-quiet")) == (Tally("pytest", 6, 2), Tally("Jest", 3, 1))


def test_other_output_has_no_counts():
    assert tallies_in(["Resolved 12 packages in 3ms", "12 files checked in 0.3s", "OK", "3 passed"]) == ()


def test_only_fewer_passes_or_more_skips_of_the_same_runner_are_a_decline():
    before = [Tally("pytest", 3, 1)]
    for after in (Tally("pytest", 2, 1), Tally("pytest", 9, 2)):
        assert list(declines(before, [after])) == [(before[0], after)]
    for after in ([Tally("pytest", 3, 1)], [Tally("pytest", 4, 0)], [Tally("Jest", 0, 5)], []):
        assert not list(declines(before, after))
