"""Whether reading a plan takes time in proportion to its size. Timed in this process, so without start-up."""

import json
import timeit
from functools import partial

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
    """The best of seven for each size. The sizes take turns, since a machine's speed drifts."""
    with scratch() as small, scratch() as large:
        plans = [
            (each.write(path, PLANS[path](range(1, n + 1))), each.root) for each, n in ((small, 1000), (large, 10_000))
        ]
        rounds = [[timeit.timeit(partial(load_plan, *plan), number=1) for plan in plans] for _ in range(7)]
        return map(min, zip(*rounds, strict=True))


def measure():
    figures = {}
    for path in PLANS:
        small, large = reading(path)
        figures |= {f"{path}: 10,000 tasks, s": large, f"{path}: against 1,000": large / small}
    return figures
