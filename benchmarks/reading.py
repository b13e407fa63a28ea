"""Whether reading a plan takes time in proportion to its size. Start-up is left out."""

import json
import multiprocessing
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


def seconds_to_read(path, count):
    with scratch() as project:
        load_plan(project.write(path, PLANS[path]([1])), project.root)  # so that the modules are loaded
        return timeit(partial(load_plan, project.write(path, PLANS[path](range(1, count + 1))), project.root), number=1)


def reading(path):
    """Each in a new process, which has no cache from the last. The sizes take turns, since a machine's speed drifts."""
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        rounds = [[pool.apply(seconds_to_read, (path, count)) for count in (1000, 10_000)] for _ in range(5)]
    return map(median, zip(*rounds, strict=True))


def measure():
    figures = {}
    for path in PLANS:
        small, large = reading(path)
        figures |= {f"{path}: 10,000 tasks, s": large, f"{path}: against 1,000": large / small}
    return figures
