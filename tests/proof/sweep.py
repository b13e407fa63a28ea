"""Kills the daemon, or a session's process, at each commit and side effect of a small run, and again as it recovers."""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

from tests.harness import Project
from tests.proof.crash_points import KILLED
from tests.proof.scenes import morning, night, shipping, upgrade

SCENES = {
    "daemon": partial(night.play, victim="daemon"),
    "musician": partial(night.play, victim="musician"),
    "morning": morning.play,
    "ship": shipping.play,
    "upgrade": upgrade.play,
}
RECOVERY_POINTS = 10  # the second kill falls on one of this many points after the first


def run(folder, scene, point=None, again=None):
    """Returns the breaches of the invariants, and the points that were passed."""
    project = Project(folder)
    try:
        return SCENES[scene](project, point, again), project.lines("points")
    finally:
        project.close()


def points_of(folder, scene):
    """Those of a run in which nothing is killed, such as `commit #7`."""
    found, passed = run(folder, scene)
    assert not found, found
    return [f"{name} #{number}" for name, times in Counter(passed).items() for number in range(1, times + 1)]


def main():
    parser = argparse.ArgumentParser(prog="scripts/crash-sweep", description=__doc__)
    parser.add_argument("--scene", choices=SCENES, help="default: all")
    parser.add_argument("--point", help="only this one, such as 'commit #7'")
    parser.add_argument("--seed", type=int, default=0, help="for the order, and for the second kill")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop after this long")
    args = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it ends its processes
    began, tally, cases = time.monotonic(), Counter(), []
    for scene in [args.scene] if args.scene else SCENES:
        with tempfile.TemporaryDirectory() as folder:
            points = [args.point] if args.point else points_of(Path(folder), scene)
        print(f"{scene}: {len(points)} points", flush=True)
        cases += [(scene, point) for point in points]
    random.Random(args.seed).shuffle(cases)
    for number, (scene, point) in enumerate(cases, 1):
        if time.monotonic() - began > 60 * args.minutes:
            break
        folder = Path(tempfile.mkdtemp(prefix="crash-sweep-"))
        found, passed = run(folder, scene, point, second_kill(args.seed, point))
        tally.update({f"{scene} points tried": 1, f"{scene} kills": passed.count(KILLED), "failed": int(bool(found))})
        tally["not reached"] += KILLED not in passed
        if found:
            print(f"{scene} at {point}, kept in {folder}:", *found, sep="\n  ", flush=True)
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
