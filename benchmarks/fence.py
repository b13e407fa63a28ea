"""What the fence adds to a launch. The target is under 2 ms.

A built-in agent whose program does nothing is launched with `confine: true` and with `confine: false`, by turns. Each
figure is the median time from laying the session out until all of it has ended. The home folder has every tool's cache.
"""

import os
import shutil
import statistics
import time
from contextlib import closing
from pathlib import Path

import anyio

from benchmarks.timing import scratch
from conductor.plan.model import Plan, Settings
from conductor.policy.facts import Session
from conductor.sessions.host import Leash
from conductor.sessions.jobs import Job, lay_out
from conductor.sessions.local import LocalHost

LAUNCHES = 300
CACHES = (".npm", ".local/share/pnpm", ".local/share/uv", ".cargo", ".rustup", "go/pkg", ".m2", ".gradle")


async def _launches(project) -> dict[bool, list[float]]:
    seconds: dict[bool, list[float]] = {True: [], False: []}
    job = Job("musician", project.root, agent="claude")
    with closing(LocalHost(project.out, project.env)) as host:
        for number in range(2 * LAUNCHES):
            confine = bool(number % 2)
            plan = Plan(project.root / "plan.yaml", project.root, "native", Settings(confine=confine), ())
            session = Session(f"s{number}", "task", "musician")
            began = time.perf_counter()
            exit = await host.run(job, lay_out(job, session, project.out / session.id, plan, None), Leash(1))
            seconds[confine].append(time.perf_counter() - began)
            assert (exit.status, exit.confined) == (0, confine), exit
    return seconds


def measure() -> dict[str, float]:
    with scratch() as project:
        for cache in CACHES:
            (project.home / cache).mkdir(parents=True)
        Path(project.root.parent, "bin/claude").symlink_to(shutil.which("true"))
        path, os.environ["PATH"] = os.environ["PATH"], project.env["PATH"]  # sessions get this process's
        try:
            seconds = anyio.run(_launches, project)
        finally:
            os.environ["PATH"] = path
    fenced, free = (1000 * statistics.median(seconds[confine]) for confine in (True, False))
    return {"a launch, ms": free, "a launch inside the fence, ms": fenced, "the fence adds, ms": fenced - free}
