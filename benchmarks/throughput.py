"""What a task costs, beside make and two durable queues. Each runs `sh -c COMMAND`, four at a time."""

import sys
from pathlib import Path

from benchmarks.timing import commands, median, run_seconds, scratch, seconds

FEW, MANY = 100, 1100


def conductor(count, command):
    return run_seconds(commands(count, command), jobs=4)


def make(count, command):
    targets = " ".join(f"t{number}" for number in range(count))
    with scratch() as project:
        # Without the semicolon, make would not start a shell.
        (project.root / "Makefile").write_text(f"all: {targets}\n.PHONY: {targets}\n{targets}:\n\t@{command};\n")
        return seconds(project, "make", "-j4")


def queue(name):
    def run(count, command):
        with scratch() as project:
            return seconds(project, sys.executable, Path(__file__).with_name("queues.py"), name, str(count), command)

    return run


def marginal_ms(engine):
    return median(lambda: engine(MANY, "true") - engine(FEW, "true")) / (MANY - FEW) * 1000


def measure():
    ours, theirs = (median(lambda engine=engine: engine(40, "sleep 1")) for engine in (conductor, make))
    engines = {"Conductor": conductor, "make": make, "huey": queue("huey"), "DBOS": queue("dbos")}
    costs = {name: marginal_ms(engine) for name, engine in engines.items()}
    return {
        "a run of one no-op task, s": median(lambda: conductor(1, "true"), 21),
        "40 tasks of 1 s: Conductor, s": ours,
        "40 tasks of 1 s: make, s": theirs,
        "40 tasks of 1 s: times make": ours / theirs,
        **{f"one more no-op task: {name}, ms": cost for name, cost in costs.items()},
        "one more no-op task: times make": costs["Conductor"] / costs["make"],
    }
