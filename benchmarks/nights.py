"""Large runs as a night leaves them, made in seconds."""

import shutil
import time

from tests.harness import Project


def with_landings(project: Project, count: int, *more: dict[str, object]) -> None:
    """Plans `count` tasks and puts their commits on the branch. The next start finds them, as after a lost database.

    Landing them one by one would take half an hour.
    """
    tasks = [{"id": f"t{n}", "run": f"echo {n} > {n}.py"} for n in range(count)]
    project.init_git().plan(tasks[0], workspace="worktree", check="true")
    project.start()
    stream = "".join(_commit(n) for n in range(1, count))
    assert project.run("git", "fast-import", "--quiet", stdin=stream).returncode == 0
    shutil.rmtree(project.db.parent)
    project.plan(*tasks, *more, workspace="worktree", check="true")


def _commit(n: int) -> str:
    return (
        f"commit refs/heads/conductor/plan\ncommitter Test <test@example.com> {int(time.time())} +0000\n"
        f"data <<END\nDo job {n}\n\nConductor-Task: t{n}\nConductor-Run: plan\nEND\n"
        + ("from refs/heads/conductor/plan^0\n" if n == 1 else "")
        + f"M 644 inline src/{n // 100}/{n}.py\ndata <<END\nnumber = {n}\nEND\n\n"
    )
