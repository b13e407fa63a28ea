"""Kills the daemon, or a session's process, at each commit and side effect of a small run, and again as it recovers."""

import argparse
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.harness import PATIENCE, Project, agent, answers
from tests.proof import shipping_scene
from tests.proof.crash_points import KILLED
from tests.proof.stage import PASSES, SABOTAGED, judge, musician

VICTIMS = ("daemon", "musician", "ship")
RECOVERY_POINTS = 10  # the second kill falls on one of this many points after the first
# `first` lands. `second` began before that, so it meets a conflict; then it fails until its prompt is revised.
SCRIPT = """
if [ "$task" = first ]; then
    until grep -q second "$OUT/strokes"; do stroke; sleep 0.1; done
else
    until has_landed first; do stroke; sleep 0.2; done
    if grep -q Revised "$CONDUCTOR_PROMPT"; then rm -f broken; else touch broken; fi
fi
echo "$me" > shared.txt
stroke
"""
STORY = [("MergeConflict", "resolve"), ("CheckFailed", "correct"), ("CheckFailed", "escalate")]
MUSICIANS = 5


def run(folder, victim, point=None, again=None):
    """Returns the breaches of the invariants, and the points that were passed."""
    if victim == "ship":
        return shipping_scene.run(folder, point, again)
    project = Project(folder).init_git()
    revision = answers(verdict="revise", summary="Try anew", revise=[{"id": "second", "prompt": "Revised."}])
    project.plan(
        {"id": "first", "prompt": "Write."},
        {"id": "second", "prompt": "Write."},
        agent="player",
        repetiteur="planner",
        agents={"player": musician(SCRIPT), "planner": agent(revision)},
        check=f"test ! -e broken && {PASSES}",
        corrections=1,
    )
    (folder / "litter").mkdir()
    project.env["TMPDIR"] = str(folder / "litter")
    project.env |= {"SABOTAGE": f"crash_{victim}", "CRASH_AT": point or "", "CRASH_AGAIN": str(again)}
    try:
        status = -signal.SIGKILL
        while status == -signal.SIGKILL and len(list(project.out.glob("spawned-*"))) < 3:
            daemon = project.spawn(*SABOTAGED)
            try:
                status = daemon.wait(2 * PATIENCE)
            except subprocess.TimeoutExpired:
                status = None
        if status:
            return [f"run_ends: status {status}: {daemon.log.read_text()[-1500:]}"], project.lines("points")
        return judge(project, status) + _departures(project, victim), project.lines("points")
    finally:
        project.close()


def _departures(project, victim):
    """A dead daemon costs nothing at all. A dead session costs a relaunch, and no more."""
    failures = project.sql("SELECT name, response FROM failures ORDER BY id")
    musicians = len(set(project.lines("strokes")))
    relaunches = failures.count(("SessionCrashed", "relaunch")) if victim == "musician" else 0
    story = [failure for failure in failures if not relaunches or failure[1] != "relaunch"]
    if story != STORY or not MUSICIANS <= musicians <= MUSICIANS + relaunches:
        return [f"runs_once: {musicians} musicians ran, and the failures were {failures}"]
    return []


def points_of(folder, victim):
    """Those of a run in which nothing is killed, such as `commit #7`."""
    found, passed = run(folder, victim)
    assert not found, found
    return [f"{name} #{number}" for name, times in Counter(passed).items() for number in range(1, times + 1)]


def main():
    parser = argparse.ArgumentParser(prog="scripts/crash-sweep", description=__doc__)
    parser.add_argument("--victim", choices=VICTIMS, help="default: all")
    parser.add_argument("--point", help="only this one, such as 'commit #7'")
    parser.add_argument("--seed", type=int, default=0, help="for the order, and for the second kill")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop after this long")
    args = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it ends its processes
    began, tally, cases = time.monotonic(), Counter(), []
    for victim in [args.victim] if args.victim else VICTIMS:
        with tempfile.TemporaryDirectory() as folder:
            points = [args.point] if args.point else points_of(Path(folder), victim)
        print(f"{victim}: {len(points)} points", flush=True)
        cases += [(victim, point) for point in points]
    random.Random(args.seed).shuffle(cases)
    for number, (victim, point) in enumerate(cases, 1):
        if time.monotonic() - began > 60 * args.minutes:
            break
        folder = Path(tempfile.mkdtemp(prefix="crash-sweep-"))
        found, passed = run(folder, victim, point, second_kill(args.seed, point))
        tally.update({f"{victim} points tried": 1, f"{victim} kills": passed.count(KILLED), "failed": int(bool(found))})
        tally["not reached"] += KILLED not in passed
        if found:
            print(f"{victim} at {point}, kept in {folder}:", *found, sep="\n  ", flush=True)
        else:
            shutil.rmtree(folder)
        if number % 20 == 0:
            print(_told(tally), flush=True)
    print(f"In all, {_told(tally)}")
    sys.exit(bool(tally["failed"]))


def _told(tally):
    return ", ".join(f"{what}: {count}" for what, count in sorted(tally.items()))


def second_kill(seed, point):
    return random.Random(f"{seed} {point}").randint(1, RECOVERY_POINTS)


if __name__ == "__main__":
    main()
