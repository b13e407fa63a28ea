"""`conductor ship` replaces an earlier branch, on a base that has moved."""

from tests.harness import wait_for
from tests.proof.scenes.crashing import arm, see_through
from tests.proof.stage import BRANCH, PASSES

SHIPPED = "ship/plan"
WHOLE = ["README", "first", "moved", "second"]


def play(project, point, again):
    tasks = [{"id": name, "run": f"touch {name}", "phase": n} for n, name in enumerate(("first", "spare", "second"))]
    project.init_git().plan(*tasks, workspace="worktree", check=PASSES)
    project.start()
    project.conductor("ship")
    project.write("moved", "")
    project.git("add", "moved")
    project.git("commit", "-qm", "Move on")
    tip, earlier = project.git("rev-parse", BRANCH, SHIPPED).split()

    def flaws_if_replaced(status):
        return _flaws(project) if status == 0 or project.git("rev-parse", SHIPPED) != earlier else []

    arm(project, "daemon", point, again)
    found = see_through(project, "ship", "--without", "spare", after_each=flaws_if_replaced)
    if project.git("rev-parse", BRANCH) != tip:
        found.append("the run's branch has moved")
    if project.sql("SELECT 1 FROM requests WHERE result IS NULL OR refused"):
        found.append(f"a request was not carried out: {project.sql('SELECT result FROM requests')}")
    wait_for(lambda: not project.processes(), "every process to end")
    return found


def _flaws(project):
    """Of a branch that is no longer the earlier one."""
    passed = {line.split()[1] for line in project.lines("passed")}
    trees = project.git("log", "--format=%T", f"main..{SHIPPED}").split()
    files = project.git("ls-tree", "--name-only", SHIPPED).split()
    if len(trees) != 2 or files != WHOLE:
        return [f"the branch is half made: {len(trees)} commits, with {files}"]
    return [f"lands_verified: {tree} was shipped unchecked" for tree in trees if tree not in passed]
