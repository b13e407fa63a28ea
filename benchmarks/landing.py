"""Whole runs in private workspaces, with an agent that writes one file."""

import resource
import shutil
from functools import partial

from benchmarks.timing import median, run_seconds, scratch, seconds
from tests.harness import agent

WRITES = "echo done > $CONDUCTOR_TASK_ID.txt"
COMMITS = f"{WRITES}; git add -A; git commit -qm Done"
WORKER = {"agents": {"w": agent(f"sleep 1; {WRITES}")}, "agent": "w", "jobs": 4}


def repository(files, project):
    project.git("config", "--global", "gc.autoDetach", "false")  # or git would still be packing during the run
    project.init_git({f"src/{number // 100}/{number}.py": f"value = {number}\n" * 20 for number in range(files)})


def tasks(count, chained=False):
    needs = [[f"t{number - 1}"] if chained and number else [] for number in range(count)]
    return [{"id": f"t{number}", "prompt": "Write a file.", "needs": needs[number]} for number in range(count)]


def run(tasks, files=50, times=3, **settings):
    return median(lambda: run_seconds(tasks, partial(repository, files), **WORKER, **settings), times)


def cost(files, count, script):
    """The CPU seconds of a chain of tasks with a check, and the git processes that Conductor starts for it."""
    with scratch() as project:
        repository(files, project)
        settings = {"agents": {"w": agent(script)}, "agent": "w", "check": "true"}
        project.plan(*tasks(count, chained=True), **settings)
        # Conductor drops git's own variables, so its calls are counted by a script of that name.
        counter = project.root.with_name("bin") / "git"
        counter.write_text(
            f'#!/bin/sh\n[ -n "$CONDUCTOR_ROLE" ] || echo >> "$OUT/git"\nexec {shutil.which("git")} "$@"\n'
        )
        counter.chmod(0o755)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds(project, "conductor", "start", "plan.yaml")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, len(project.lines("git"))


def costs(files, more, label="", script=WRITES):
    """Of one more landing. Unlike the time on the clock, these hardly change with the machine's load."""
    short, long = cost(files, 2, script), cost(files, 2 + more, script)
    return {
        f"{files:,} files{label}: CPU for a landing, ms": (long[0] - short[0]) / more * 1000,
        f"{files:,} files{label}: git processes for a landing": (long[1] - short[1]) / more,
    }


def measure():
    short, long = (run(tasks(count, chained=True), 20_000, 1, check="true") for count in (2, 8))
    return {
        "12 independent tasks (floor 3 s), s": run(tasks(12)),
        "a chain of 6 (floor 6 s), s": run(tasks(6, chained=True)),
        "8 tasks and a check of 3 s (floor 10 s), s": run(tasks(8), check="sleep 3"),
        "20,000 files: one more task in a chain, less the agent's 1 s, s": (long - short) / 6 - 1,
        "20,000 files: start-up and two new workspaces, s": short - 2 * (long - short) / 6,
        **costs(50, 30),
        **costs(50, 30, ", an agent that commits", COMMITS),
        **costs(20_000, 20),
    }
