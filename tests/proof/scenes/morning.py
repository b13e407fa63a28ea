"""A finished run is synced with a base that conflicts, and gets one more task.

That task's check fails once by chance. It also breaks an earlier task's check, for the last proof to find.
"""

import json

from tests.proof.scenes.crashing import arm, see_through
from tests.proof.stage import BRANCH, PASSES, judge, musician

SCRIPT = """
case $task in
    first) echo first > README; touch needed;;
    breaker) rm needed; touch unlucky;;
    *) echo both > README;;
esac
"""
FLAKY = 'if [ -e unlucky ] && mkdir "$OUT/failed"; then exit 1; fi'
MUSICIANS = 3
FINDINGS = [("flaky", "breaker"), ("regressed", "breaker")]


def play(project, point, again):
    project.init_git().plan(
        {"id": "first", "prompt": "Write.", "check": "test -e needed"},
        agent="player",
        agents={"player": musician(SCRIPT)},
        setup="true",
        check=f"{FLAKY}; {PASSES}",
    )
    project.start()
    project.write("README", "moved\n")
    project.git("commit", "-qam", "Move on")
    sync = json.loads(project.conductor("sync", "--json").stdout)["task_id"]
    project.conductor("add", "Break it.", "--id", "breaker", "--needs", sync)

    arm(project, "daemon", point, again)
    return see_through(project, "start", "plan.yaml") or judge(project, 0) + _departures(project)


def _departures(project):
    found = []
    if project.run("git", "merge-base", "--is-ancestor", "main", BRANCH).returncode:
        found.append("the base was not merged")
    musicians, failures = len(set(project.lines("strokes"))), project.column("SELECT name FROM failures")
    if musicians != MUSICIANS or set(failures) - {"MergeConflict"}:
        found.append(f"runs_once: {musicians} musicians ran, and the failures were {failures}")
    report = json.loads(project.conductor("report", "--json").stdout)
    if (findings := sorted((each["kind"], each["task_id"]) for each in report["findings"])) != FINDINGS:
        found.append(f"the findings are {findings}")
    return found
