"""Running a command that is killed at a chosen point, again and again until it ends by itself."""

import signal
import subprocess

from tests.harness import PATIENCE
from tests.proof.stage import SABOTAGED

MOST_STARTS = 3  # two are killed


def arm(project, victim, point, again):
    litter = project.root.with_name("litter")
    litter.mkdir()
    project.env["TMPDIR"] = str(litter)
    project.env |= {"SABOTAGE": f"crash_{victim}", "CRASH_AT": point or "", "CRASH_AGAIN": str(again)}


def see_through(project, *arguments, after_each=lambda status: []):
    """Returns what `after_each` found, and a breach if the command did not end well."""
    found = []
    for _ in range(MOST_STARTS):
        process = project.spawn(*SABOTAGED, *arguments)
        try:
            status = process.wait(2 * PATIENCE)
        except subprocess.TimeoutExpired:
            status = None
        found += after_each(status)
        if status != -signal.SIGKILL:
            break
    return found if status == 0 else [*found, f"run_ends: status {status}: {process.log.read_text()[-1500:]}"]
