"""The real engine, policy and schema on a virtual clock. `scripts/simulate --replay SEED` tells a failure's story."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.proof.simulation.night import simulate

BATCH = 100


@pytest.mark.parametrize("first", range(0, 4 * BATCH, BATCH))
def test_no_seed_breaks_an_invariant(first):
    assert {seed: found for seed in range(first, first + BATCH) if (found := simulate(seed))} == {}


def test_a_seed_tells_the_same_story_in_every_process():
    def story(hash_seed):
        code = "from tests.proof.simulation.night import simulate\nfor seed in range(10): simulate(seed, narrate=print)"
        env = {**os.environ, "PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2], env=env, text=True)

    told = story("1")
    assert "the daemon is killed" in told
    assert told == story("2")
