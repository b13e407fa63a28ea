"""Whether reading a plan takes time in proportion to its size: `conductor plan --json`, less its start-up."""

import json

from benchmarks.timing import median, scratch, seconds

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


def reading(path, count):
    with scratch() as project:
        project.write(path, PLANS[path](range(1, count + 1)))
        return median(lambda: seconds(project, "conductor", "plan", path, "--json"))


def measure():
    figures = {}
    for path in PLANS:
        start_up, small, large = (reading(path, count) for count in (1, 1000, 10_000))
        figures[f"{path}: 10,000 tasks, s"] = large
        figures[f"{path}: against 1,000"] = large / small
        figures[f"{path}: the same, less start-up"] = (large - start_up) / (small - start_up)
    return figures
