"""How many sessions sound tasks spend when the trouble is not theirs."""

import socket

from benchmarks.timing import scratch, seconds
from tests.harness import agent

WRITES = "echo done > $CONDUCTOR_TASK_ID.txt"
APPENDS = """if grep -q '^<<<<<<<' README; then grep -v '^[<=>|]' README > resolved; mv resolved README
             else echo "$CONDUCTOR_TASK_ID" >> README; fi"""
HOLDS_PORT = """python -c 'import socket, time; held = socket.create_server(("127.0.0.1", {port})); time.sleep(0.5)'"""
# It spares the base, where a failure would refuse the run.
FLAKY = """! ls *.txt || python -c 'import random, sys; sys.exit(random.random() < 0.1)'"""


def launches(count, script, **settings):
    with scratch() as project:
        project.init_git()
        tasks = [{"id": f"t{number}", "prompt": "Write."} for number in range(count)]
        project.plan(*tasks, agents={"w": agent(script)}, agent="w", jobs=4, **settings)
        seconds(project, "conductor", "start", "plan.yaml")
        assert project.column("SELECT count(*) FROM orchestration_tasks WHERE state = 'complete'")[0] >= count
        return project.column("SELECT count(*) FROM sessions WHERE role = 'musician'")[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def measure():
    flaky = [launches(20, WRITES, check=FLAKY) for _ in range(20)]
    return {
        "8 tasks whose check holds a fixed port: launches": launches(
            8, WRITES, check=HOLDS_PORT.format(port=free_port())
        ),
        "20 tasks, a check that fails 1 in 10: runs of 20 with 20 launches": flaky.count(20),
        "the same: most launches in a run": max(flaky),
        "24 tasks that append to one file: launches": launches(24, APPENDS),
    }
