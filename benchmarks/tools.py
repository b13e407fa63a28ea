"""Each MCP tool on a live run of 10,000 tasks, through the SDK's client. The targets are 2 s and 20 kB.

The plan is a `prd.json` of which half is done. Three tasks land, one asks a question, and the next four stay at work.
Each tool is called once, so its time includes whatever it has to import.
"""

import asyncio
import json
import time
from contextlib import suppress

import psutil

from benchmarks.nights import with_landings
from benchmarks.timing import scratch
from tests.harness import wait_for
from tests.mcp_client import served

SIZE = 10_000
AGENT = """case $CONDUCTOR_TASK_ID in
    *-500[012]*) seq 20000 > "$CONDUCTOR_TASK_ID" ;;
    *-5003*) musician error "NeedsOperator: Which?" ;;
    *) seq 20000; sleep 600 ;;
esac"""


def _cpu_used(project):
    """By the server, the daemon and all that they started."""
    total = 0
    for process in project.processes():
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


async def _call_each(project):
    figures = {}
    async with served(project) as call:

        async def timed(tool, **arguments):
            cpu, began = _cpu_used(project), time.perf_counter()
            reply = await call(tool, **arguments)
            figures[f"{tool}, s"], figures[f"{tool}, kB"] = time.perf_counter() - began, call.size / 1000
            if tool != "stop":  # the daemon takes its count with it
                figures[f"{tool}, CPU s"] = _cpu_used(project) - cpu
            return reply

        await timed("plan", plan="prd.json")
        await timed("start", plan="prd.json")
        landed, working = "job-5000", "job-5004"
        project.wait_state(landed, "complete")
        project.wait_state(working, "working")
        question = project.question("job-5003")[0]
        wait_for(lambda: project.task("job-5007") == "working")
        for tool in ("runs", "status", "report", "diff"):
            await timed(tool)
        await timed("show", task=landed)
        await timed("logs", task=working)
        await timed("answer", id=question, note="That one.")
        await timed("tell", task=working, text="Hurry.")
        await timed("revise", task=landed, text="Again.")
        await timed("add", text="More.")
        await timed("sync")
        await timed("skip", task="job-9999")
        await timed("retry", task="job-9999")
        await timed("stop")
    return figures


async def _look_at_landings(project):
    figures = {}
    async with served(project) as call:
        for label, tool in (("report", "report"), ("report again", "report"), ("status", "status"), ("diff", "diff")):
            cpu = _cpu_used(project)
            await call(tool)
            figures[f"all landed: {label}, CPU s"] = _cpu_used(project) - cpu
            figures[f"all landed: {label}, kB"] = call.size / 1000
    return figures


def landed():
    """Each task has landed a file. The secret is there so that every reply is searched for it."""
    with scratch() as project:
        project.env["SHOP_TOKEN"] = "an-invented-token-4711"
        with_landings(project, SIZE)
        project.start()
        return asyncio.run(_look_at_landings(project))


def measure():
    return live() | landed()


def live():
    with scratch() as project:
        project.init_git()
        stories = [
            {"id": f"job-{number}", "title": f"Do job {number}", "priority": number, "passes": number < SIZE // 2}
            for number in range(SIZE)
        ]
        stories[-1]["dependsOn"] = ["job-0"]  # without any, they would run one at a time
        project.write("prd.json", json.dumps({"userStories": stories}))
        project.write("conductor.toml", f'name = "plan"\nagent = "mine"\nagents.mine.command = {json.dumps(AGENT)}')
        return asyncio.run(_call_each(project))
