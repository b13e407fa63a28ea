"""A sample of `scripts/crash-sweep`: the points around which a run is likeliest to go wrong."""

import pytest

from tests.proof import sweep
from tests.proof.crash_points import KILLED

SAMPLE = [
    ("daemon", "rename comms.db-new #1"),
    ("daemon", "git read-tree #2"),
    ("daemon", "spawn #3"),
    ("daemon", "commit #10"),
    ("daemon", "git update-ref #3"),
    ("daemon", "git update-ref #4"),
    ("daemon", "write alternates #3"),
    ("daemon", "commit #20"),
    ("daemon", "rename record.json.new #15"),
    ("musician", "commit #3"),
    ("musician", "posix_spawn #5"),
    ("musician", "kill #2"),
    ("musician", "fill record.json #12"),
    ("morning", "git update-ref #4"),
    ("ship", "git update-ref #2"),
    ("upgrade", "remove .git #2"),
]


@pytest.mark.parametrize(("scene", "point"), SAMPLE)
def test_a_run_that_is_killed_and_killed_again_as_it_recovers_keeps_every_promise(tmp_path, scene, point):
    found, passed = sweep.run(tmp_path, scene, point, sweep.second_kill(0, point))
    assert found == []
    assert passed.count(KILLED) == 2, f"the run has changed: choose another point from {sorted(set(passed))}"
