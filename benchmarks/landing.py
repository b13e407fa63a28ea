"""Whole runs in worktrees, with an agent that takes 1 s and writes one file."""

from functools import partial

from benchmarks.timing import median, run_seconds
from tests.harness import agent

WORKER = {"agents": {"w": agent("sleep 1; echo done > $CONDUCTOR_TASK_ID.txt")}, "agent": "w", "jobs": 4}


def repository(files, project):
    project.init_git({f"src/{number // 100}/{number}.py": f"value = {number}\n" * 20 for number in range(files)})


def tasks(count, chained=False):
    needs = [[f"t{number - 1}"] if chained and number else [] for number in range(count)]
    return [{"id": f"t{number}", "prompt": "Write a file.", "needs": needs[number]} for number in range(count)]


def run(tasks, files=50, times=3, **settings):
    return median(lambda: run_seconds(tasks, partial(repository, files), **WORKER, **settings), times)


def measure():
    short, long = (run(tasks(count, chained=True), 20_000, 1, check="true") for count in (2, 8))
    return {
        "12 independent tasks (floor 3 s), s": run(tasks(12)),
        "a chain of 6 (floor 6 s), s": run(tasks(6, chained=True)),
        "8 tasks and a check of 3 s (floor 10 s), s": run(tasks(8), check="sleep 3"),
        "20,000 files: one more task in a chain, less the agent's 1 s, s": (long - short) / 6 - 1,
        "20,000 files: start-up and two new worktrees, s": short - 2 * (long - short) / 6,
    }
