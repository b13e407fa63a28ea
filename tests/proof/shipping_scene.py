"""The sweep's second scene: `conductor ship` is killed as it replaces an earlier branch, on a base that has moved."""

import signal

from tests.harness import PATIENCE, Project, wait_for
from tests.proof.stage import BRANCH, PASSES, SABOTAGED

SHIPPED = "ship/plan"
WHOLE = ["README", "first", "moved", "second"]


def run(folder, point=None, again=None):
    """Returns the breaches, and the points that were passed."""
    project = Project(folder).init_git()
    tasks = [{"id": name, "run": f"touch {name}", "phase": n} for n, name in enumerate(("first", "spare", "second"))]
    project.plan(*tasks, workspace="worktree", check=PASSES)
    try:
        project.start()
        project.conductor("ship")
        project.write("moved", "")
        project.git("add", "moved")
        project.git("commit", "-qm", "Move on")
        tip, earlier = project.git("rev-parse", BRANCH, SHIPPED).split()
        (folder / "litter").mkdir()
        project.env["TMPDIR"] = str(folder / "litter")
        project.env |= {"SABOTAGE": "crash_daemon", "CRASH_AT": point or "", "CRASH_AGAIN": str(again)}
        found, status = [], -signal.SIGKILL
        while status == -signal.SIGKILL and len(list(project.out.glob("spawned-*"))) < 3:
            ship = project.spawn(*SABOTAGED[:3], "ship", "--without", "spare")
            status = ship.wait(2 * PATIENCE)
            if status == 0 or project.git("rev-parse", SHIPPED) != earlier:
                found += _flaws(project)
        if status:
            found.append(f"run_ends: status {status}: {ship.log.read_text()[-1500:]}")
        if project.git("rev-parse", BRANCH) != tip:
            found.append("the run's branch has moved")
        if project.sql("SELECT 1 FROM requests WHERE result IS NULL OR refused"):
            found.append(f"a request was not carried out: {project.sql('SELECT result FROM requests')}")
        wait_for(lambda: not project.processes(), "every process to end")
        return found, project.lines("points")
    finally:
        project.close()


def _flaws(project):
    """Of a branch that is no longer the earlier one."""
    passed = {line.split()[1] for line in project.lines("passed")}
    trees = project.git("log", "--format=%T", f"main..{SHIPPED}").split()
    files = project.git("ls-tree", "--name-only", SHIPPED).split()
    if len(trees) != 2 or files != WHOLE:
        return [f"the branch is half made: {len(trees)} commits, with {files}"]
    return [f"lands_verified: {tree} was shipped unchecked" for tree in trees if tree not in passed]
