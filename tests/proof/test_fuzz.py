import subprocess
import sys
from pathlib import Path

import pytest

from tests.proof.fuzz import TARGETS


def python(*words):
    """The fuzzer forks, which is not safe beside pytest's threads."""
    return subprocess.run([sys.executable, *words], cwd=Path(__file__).parents[2], capture_output=True, text=True)


@pytest.mark.parametrize("target", TARGETS)
def test_text_that_is_blown_up_is_read_or_refused_within_the_cap(target):
    done = python("-m", "tests.proof.fuzz", "--target", target, "--seeds", "40")
    assert done.stdout == "40 cases, 0 failed\n", done.stdout + done.stderr


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("re.search('(a*)*b', 'a' * 99)", "over 0.1 s of CPU"),
        pytest.param(
            "bytes(2 << 30)", "MemoryError", marks=pytest.mark.skipif(sys.platform != "linux", reason="no cap")
        ),
    ],
)
def test_the_cap_holds(case, said):
    code = (
        f"import re; from tests.proof import fuzz; fuzz.CPU_SECONDS = 0.1; print(fuzz.under_cap(lambda: {case}, '/'))"
    )
    assert said in python("-c", code).stdout
