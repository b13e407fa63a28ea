"""How long each view of the page takes to draw at 10,000 tasks, and its size. The targets are 200 ms and 200 kB.

Times are the server's CPU time, git's included, so that other load does not count: the median of seven requests, and
the first request, which compiles templates and asks git what is then kept.
"""

import statistics
import time

import psutil

from benchmarks.timing import commands, scratch
from conductor.views.web.server import VIEWS
from tests.harness import Project
from tests.views.browser import Site

TASKS, DIFF_LINES, LOG_BYTES = 10_000, 50_000, 99_999_000  # a session cuts a log that passes 100 MB
BIG = f"""seq -f 'total = max(total, price(%g, "EUR"))  # a line of code' {DIFF_LINES} > big.py
yes 'a line of a long log, of about the usual length for a test runner' | head -c {LOG_BYTES}; echo; echo needle"""
ROUNDS = 7


def _cpu(site: Site) -> float:
    return sum(psutil.Process(site.server.pid).cpu_times()[:4])


def _draw(site: Site, label: str, path: str, **query: object) -> dict[str, float]:
    took = []
    for _ in range(1 + ROUNDS):
        before = _cpu(site)
        document = site.get(path, **query)
        took.append(1000 * (_cpu(site) - before))
    return {
        f"{label}, first, ms": took[0],
        f"{label}, ms": statistics.median(took[1:]),
        f"{label}, kB": len(document.encode()) / 1000,
    }


def _every_view(site: Site, run: str, task: str) -> dict[str, float]:
    figures = {}
    for path in VIEWS:
        figures |= _draw(site, f"{run}: {path}", path, id=task)
    return figures


def _add_commits(project: Project) -> None:
    """As many as the tasks would land, which would itself take half an hour."""
    header = (
        f"commit refs/heads/conductor/plan\ncommitter Test <test@example.com> {int(time.time())} +0000\ndata 4\nWork\n"
    )
    stream = "".join(
        f"{header}{'' if n else 'from refs/heads/conductor/plan^0' + chr(10)}"
        f"M 644 inline src/{n // 100}/{n}.py\ndata <<END\nnumber = {n}\nEND\n\n"
        for n in range(TASKS)
    )
    assert project.run("git", "fast-import", "--quiet", stdin=stream).returncode == 0


def live() -> dict[str, float]:
    """One task has landed the long diff and left the long log, four are at work, and the rest wait."""
    with scratch() as project:
        needs = ["big"] * 4 + [f"t{n}" for n in range(TASKS - 5)]
        rest = ({"id": f"t{n}", "run": "echo at work; sleep 3600", "needs": each} for n, each in enumerate(needs))
        project.init_git().plan({"id": "big", "run": BIG}, *rest, workspace="worktree")
        project.launch()
        project.wait_state("t3", "working")
        site = Site(project)
        figures = _every_view(site, "live", "big")
        assert f"of {LOG_BYTES + 8:,}" in site.get("/task/log", id="big")
        figures |= _draw(site, "live: the diff's last page", "/task/diff", id="big", page=9999)
        figures |= _draw(site, "live: the log's middle", "/task/log", id="big", percent=50)
        figures |= _draw(site, "live: a word at the log's end", "/task/log", id="big", find="needle")
        _add_commits(project)
        for path in ("/", "/changes"):
            figures |= _draw(site, f"with 10,000 commits: {path}", path)
        return figures


def finished() -> dict[str, float]:
    with scratch() as project:
        project.plan(*commands(TASKS, "true"))
        assert project.spawn("conductor", "start", "plan.yaml").wait() == 0
        return _every_view(Site(project), "finished", "t5000")


def measure() -> dict[str, float]:
    return live() | finished()
