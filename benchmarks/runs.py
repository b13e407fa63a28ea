"""How long `conductor runs` takes in a project with 100 runs. The target is 0.3 s.

The runs are copies of one that ended with a question. The figure is the median of whole commands, start-up included.
"""

import os
import shutil
import statistics
import time

from benchmarks.timing import scratch

RUNS = 100
ROUNDS = 21


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure() -> dict[str, float]:
    with scratch() as project:
        done = ({"id": f"t{n}", "run": "true"} for n in range(20))
        project.plan(*done, {"id": "stuck", "run": "false", "corrections": 0})
        project.start(expect=1)
        for number in range(1, RUNS):
            shutil.copytree(project.db.parent, project.db.parent.with_name(f"run-{number}"))
        seconds, cpu_before = [], _cpu_of_children()
        for _ in range(ROUNDS):
            began = time.perf_counter()
            said = project.conductor("runs").stdout
            seconds.append(time.perf_counter() - began)
            assert said.count("an answer to 1 question") == RUNS, said
        cpu = (_cpu_of_children() - cpu_before) / ROUNDS
    return {f"runs with {RUNS} runs, s": statistics.median(seconds), "its CPU time, mean, s": cpu}
