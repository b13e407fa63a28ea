"""How long `conductor status` takes at 10 tasks and at 10,000. The target is at most 1.5 times as long.

Both runs are live: four tasks are complete, four at work, and the rest wait, each for the one four places before it.
Each figure is the median of whole commands, start-up included, and the two sizes take turns.
"""

import statistics
import time
from contextlib import ExitStack

from benchmarks import turns
from benchmarks.timing import scratch
from tests.harness import Project

SIZES = (10, 10_000)
ROUNDS = 21


def _launch(project: Project, size: int) -> None:
    first = ({"id": f"t{n}", "run": "true"} for n in range(4))
    rest = ({"id": f"t{n}", "run": "echo at work; sleep 600", "needs": f"t{n - 4}"} for n in range(4, size))
    project.plan(*first, *rest)
    project.launch()
    for n in range(4, 8):
        project.wait_state(f"t{n}", "working")


def measure() -> dict[str, float]:
    with ExitStack() as stack:
        projects = {size: stack.enter_context(scratch()) for size in SIZES}
        for size, project in projects.items():
            _launch(project, size)
        seconds: dict[int, list[float]] = {size: [] for size in SIZES}
        for _ in range(ROUNDS):
            turns.hand_over()
            for size, project in projects.items():
                began = time.perf_counter()
                said = project.conductor("status").stdout
                seconds[size].append(time.perf_counter() - began)
                assert f"4/{size:,} done" in said, said
    small, large = (statistics.median(seconds[size]) for size in SIZES)
    return {"status at 10 tasks, s": small, "status at 10,000 tasks, s": large, "10,000 against 10": large / small}
