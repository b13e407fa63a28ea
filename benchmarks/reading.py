"""Whether reading a plan takes time in proportion to its size. Timed in this process, so without start-up."""

import json
from functools import partial
from statistics import median
from timeit import timeit

from benchmarks.timing import scratch
from conductor.plan.loading import load_plan

# Each writes a plan whose tasks have these numbers, and follow one another.
PLANS = {
    "plan.yaml": lambda ns: (
        "tasks:\n"
        + "".join(f"- id: t{n}\n  prompt: Do step {n}.\n  needs: [{f't{n - 1}' if n > 1 else ''}]\n" for n in ns)
    ),
    "TODO.md": lambda ns: "".join(f"- [ ] Do step {n}\n  - with care\n" for n in ns),
    "specs/001-x/tasks.md": lambda ns: (
        "## Phase 1: All\n\n" + "".join(f"- [ ] T{n:05} [P] Do step {n} in src/m{n}.py\n" for n in ns)
    ),
    ".taskmaster/tasks/tasks.json": lambda ns: json.dumps(
        {"tasks": [{"id": n, "title": f"Step {n}", "dependencies": [n - 1][: n - 1]} for n in ns]}, indent=2
    ),
}


def reading(path):
    """A machine's speed drifts. So the sizes take turns, and the small plan is read ten times in each of its own."""
    with scratch() as small, scratch() as large:
        read_small = partial(load_plan, small.write(path, PLANS[path](range(1, 1001))), small.root)
        read_large = partial(load_plan, large.write(path, PLANS[path](range(1, 10_001))), large.root)
        rounds = [(timeit(read_small, number=10) / 10, timeit(read_large, number=1)) for _ in range(5)]
        return map(median, zip(*rounds, strict=True))


def measure():
    figures = {}
    for path in PLANS:
        small, large = reading(path)
        figures |= {f"{path}: 10,000 tasks, s": large, f"{path}: against 1,000": large / small}
    return figures
