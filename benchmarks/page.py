"""How long each view of the page takes to draw at 10,000 tasks, and its size. The targets are 200 ms and 200 kB.

Times are the server's CPU time, git's included, so that other load does not count: the median of seven requests, and
the first request, which asks git what is then kept.
"""

import statistics

import psutil

from benchmarks.nights import with_landings
from benchmarks.timing import scratch
from conductor.views.web.server import VIEWS
from tests.harness import Project
from tests.views.browser import Site

TASKS, DIFF_LINES, LOG_BYTES = 10_000, 50_000, 99_999_000  # a session cuts a log that passes 100 MB
BIG = f"""seq -f 'total = max(total, price(%g, "EUR"))  # a line of code' {DIFF_LINES} > big.py
yes 'a line of a long log, of about the usual length for a test runner' | head -c {LOG_BYTES}; echo; echo needle"""
ROUNDS = 7
BRANCH = "conductor/plan"
_ASK_OF_EACH = """INSERT INTO interventions (task_id, question, problem, choices)
                  SELECT task_id, 'Which?', 'Which?', '["retry", "skip"]' FROM definitions"""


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


def _serve(project: Project, run: str) -> tuple[Site, dict[str, float]]:
    site = Site(project)
    return site, {f"{run}: the server's start, ms": 1000 * _cpu(site)}


def live() -> dict[str, float]:
    """One task has landed the long diff and left the long log, four are at work, and the rest wait."""
    with scratch() as project:
        needs = ["big"] * 4 + [f"t{n}" for n in range(TASKS - 5)]
        rest = ({"id": f"t{n}", "run": "echo at work; sleep 3600", "needs": each} for n, each in enumerate(needs))
        project.init_git().plan({"id": "big", "run": BIG}, *rest, workspace="worktree")
        project.launch()
        project.wait_state("t3", "working")
        site, figures = _serve(project, "live")
        figures |= _every_view(site, "live", "big")
        assert f"of {LOG_BYTES + 8:,}" in site.get("/task/log", id="big")
        figures |= _draw(site, "live: the diff's last page", "/task/diff", id="big", page=9999)
        figures |= _draw(site, "live: the log's middle", "/task/log", id="big", percent=50)
        figures |= _draw(site, "live: a word at the log's end", "/task/log", id="big", find="needle")
        return figures


def landed() -> dict[str, float]:
    """Each task has landed a file. Before each view's first request, the branch gains a commit."""
    with scratch() as project:
        with_landings(project, TASKS)
        project.start()
        site, figures = _serve(project, "landed")
        for path in VIEWS:
            commit = project.git("commit-tree", "-p", BRANCH, "-m", "One more", f"{BRANCH}^{{tree}}")
            project.git("update-ref", f"refs/heads/{BRANCH}", commit)
            figures |= _draw(site, f"landed: {path}", path, id="t5000")
        project.sql(_ASK_OF_EACH)
        return figures | _every_view(site, "a question for each task", "t5000")


def measure() -> dict[str, float]:
    return live() | landed()
