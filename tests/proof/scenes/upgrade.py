"""The first start on a run that 0.1.0 left when it was killed, with unsaved work in its linked worktrees."""

from pathlib import Path

from tests.harness import wait_for
from tests.proof.scenes.crashing import arm, see_through
from tests.proof.stage import BRANCH
from tests.releases import recording

RECORDING = Path(__file__).parents[2] / "releases/0.1.0/killed"
ADDED = ["after", "before", "checking", "committed", "finished", "staged", "untracked"]


def play(project, point, again):
    recording.restore(project, RECORDING)
    old_tip = project.git("rev-parse", BRANCH)
    recording.start_session(project, RECORDING)
    project.wait_lines("alive")
    project.release()
    project.release("finish")
    wait_for(lambda: not project.processes(), "the old session to end")

    arm(project, "daemon", point, again)
    if found := see_through(project, "start", "plan.yaml"):
        return found
    wait_for(lambda: not project.processes(), "every process to end")
    added = project.git("diff", "--name-only", "--diff-filter=A", old_tip, BRANCH).split()
    seen_and_expected = {
        "runs_once": (project.lines("launches"), ["alive", "unsaved"]),
        "lands_once": (sorted(project.landings()), ["alive", "checking", "owed", "unsaved"]),
        "keeps_work": ((added, project.landed("README")), (ADDED, "hello\nedited")),
        "ignored files": (project.lines("found"), ["hours of work", "installed", "generated", "PORT=8080"]),
        "linked worktrees": (len(project.git("worktree", "list").splitlines()), 1),
        "the database": (project.column("PRAGMA integrity_check"), ["ok"]),
    }
    return [f"{name}: {seen}" for name, (seen, expected) in seen_and_expected.items() if seen != expected]
