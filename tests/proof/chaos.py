"""Runs real plans amid kills and freezes, with a locked database, a full disk and a clock that jumps."""

import argparse
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

import psutil

from tests.harness import PATIENCE, Project
from tests.proof.stage import PASSES, START, add_commit, judge, musician

TASKS = 8
STALE_AFTER = 3
SCRIPT = """
for step in 1 2 3 4 5; do sleep 0.2; stroke; done
case $task in t1|t2|t3) echo "$me" > shared.txt;; esac
case $task in t2|t5) musician done "It is done."; stroke;; esac
"""
BLOWS = [
    "kill_daemon",
    "kill_session",
    "kill_command",
    "freeze_daemon",
    "freeze_session",
    "freeze_command",
    "freeze_all",
]
FAULTS = [*BLOWS, "lock_database", "move_branch"]


class NoMount(Exception):
    pass


@contextmanager
def small_disk(folder):
    if not shutil.which("mount"):
        raise NoMount("a tmpfs cannot be mounted here: `mount` is not on the PATH")
    folder.mkdir()
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder], capture_output=True, text=True)
    if mount.returncode:
        raise NoMount(f"a tmpfs cannot be mounted here: {' '.join(mount.stderr.split())}")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def faketime_library():
    places = ("lib/*/faketime", "lib*/faketime", "local/lib/faketime")
    return next((path for place in places for path in Path("/usr").glob(f"{place}/libfaketimeMT.so.1")), None)


def blows_in(struck):
    return sum(struck[fault] for fault in BLOWS)


class Chaos:
    """Each fault returns whether it found something to hit. Only processes of its own project are ever signalled."""

    def __init__(self, folder, seed, *, disk=None, clock=False):
        self.rng, self.disk, self.struck = random.Random(seed), disk, Counter()
        self.faults = FAULTS + ["fill_disk"] * bool(disk) + ["jump_clock"] * clock
        self.project = project = Project(disk or folder).init_git()
        project.out = folder / "witness"  # which a full disk must not silence
        project.out.mkdir()
        project.env["OUT"] = str(project.out)
        self._repairs = []  # (when, how) for each fault that lasts
        self._daemon = None
        project.plan(
            *(
                {"id": f"t{n}", "prompt": "Write.", "needs": [f"t{n - 4}"] if n > 5 else []}
                for n in range(1, TASKS + 1)
            ),
            agent="player",
            agents={"player": musician(SCRIPT)},
            check=f"sleep 0.2 && {PASSES}",
            jobs=3,
            stale_after=STALE_AFTER,
        )
        if clock:
            self._set_clock(0)
            project.env |= {
                "LD_PRELOAD": str(faketime_library()),
                "FAKETIME_TIMESTAMP_FILE": str(project.out / "clock"),
                "FAKETIME_NO_CACHE": "1",
                "FAKETIME_DISABLE_SHM": "1",
                "NO_FAKE_STAT": "1",
                # When a real clock is set, the monotonic one does not move.
                "FAKETIME_DONT_FAKE_MONOTONIC": "1",
                "FAKETIME_FORCE_MONOTONIC_FIX": "0",  # with which Python's threads would hang
                "SABOTAGE": "suit_faketime",
            }

    def rage(self, blows):
        """Until it has killed or frozen this often, or the run has ended in spite of it. Returns the breaches."""
        try:
            while blows_in(self.struck) < blows and self._keep_daemon_up():
                time.sleep(self.rng.uniform(0, 0.6))
                self._repair(time.monotonic())
                # The rarest first, so that a short run meets each kind.
                fault = min(self.rng.sample(self.faults, 4), key=self.struck.__getitem__)
                self.struck[fault] += bool(getattr(self, fault)())
            self._repair(float("inf"))
            return judge(self.project, self._let_it_end())
        finally:
            self.project.close()

    def _keep_daemon_up(self):
        if not self._daemon or self._daemon.poll() not in (None, 0):
            self._daemon = self.project.spawn(*START)
        return self._daemon.poll() is None

    def _let_it_end(self):
        """The last blow may have killed a daemon, and the next may inherit spent counts. The third has no excuse."""
        with suppress(subprocess.TimeoutExpired):
            for _ in range(2):
                if self._daemon.wait(3 * PATIENCE):
                    self._keep_daemon_up()
            return self._daemon.wait(3 * PATIENCE)
        return None

    def _later(self, longest, repair):
        self._repairs.append((time.monotonic() + longest * self.rng.random() ** 2, repair))
        return True

    def _repair(self, now):
        due = [entry for entry in self._repairs if entry[0] <= now]
        self._repairs = [entry for entry in self._repairs if entry[0] > now]
        for _, repair in due:
            repair()

    # Victims

    def _daemons(self):
        """One that is still importing its modules has done nothing yet, so it is mostly left to get further."""
        with suppress(psutil.Error):
            daemon = psutil.Process(self._daemon.pid)
            if self._daemon.poll() is None and daemon.children() and self.rng.random() < 0.5:
                return [daemon]
        return []

    def _others(self, *, sessions):
        """Commands are all the rest: agents, checks, git, and the server that starts sessions."""
        found = []
        for process in self.project.processes():
            with suppress(psutil.Error):
                idle = process.pid == self._daemon.pid or process.cmdline() == ["sleep", "600"]
                if not idle and (process.name() == "musician") == sessions:
                    found.append(process)
        return self.rng.sample(found, min(len(found), 1))

    def _signal(self, victims, number):
        hit = False
        for victim in victims:
            with suppress(psutil.Error):  # psutil makes sure that the pid has not passed to another
                victim.send_signal(number)
                hit = True
        return hit

    def _freeze(self, victims):
        thaw = lambda: self._signal(victims, signal.SIGCONT)  # noqa: E731
        return self._signal(victims, signal.SIGSTOP) and self._later(2 * STALE_AFTER, thaw)

    # Faults

    def kill_daemon(self):
        return self._signal(self._daemons(), signal.SIGKILL)

    def freeze_daemon(self):
        return self._freeze(self._daemons())

    def kill_session(self):
        return self._signal(self._others(sessions=True), self.rng.choice([signal.SIGKILL, signal.SIGTERM]))

    def freeze_session(self):
        return self._freeze(self._others(sessions=True))

    def kill_command(self):
        return self._signal(self._others(sessions=False), signal.SIGKILL)

    def freeze_command(self):
        return self._freeze(self._others(sessions=False))

    def freeze_all(self):
        return self._daemons() and self._freeze(self.project.processes())

    def lock_database(self):
        with suppress(sqlite3.Error):
            db = sqlite3.connect(f"file:{self.project.db}?mode=rw", uri=True, timeout=0.2, isolation_level=None)
            try:
                db.execute("BEGIN IMMEDIATE")
            except sqlite3.Error:
                db.close()
                raise
            return self._later(2, db.close)
        return False

    def move_branch(self):
        return add_commit(self.project, f"colleague-{self.struck['move_branch']}")

    def fill_disk(self):
        ballast = self.disk / "ballast"
        if ballast.exists() or not self._daemons():
            return False
        assert os.path.ismount(self.disk)
        with closing(ballast.open("wb", buffering=0)) as file, suppress(OSError):
            for _ in range(40):
                file.write(bytes(1 << 20))
        return self._later(2, ballast.unlink)

    def jump_clock(self):
        self._set_clock(self.rng.choice([-30 * 86400, -3600, -5, 5, 3600, 30 * 86400]))
        return True

    def _set_clock(self, offset):
        draft = self.project.out / "clock.new"
        draft.write_text(f"{offset:+}\n")
        draft.rename(self.project.out / "clock")


def main():
    parser = argparse.ArgumentParser(prog="scripts/chaos", description=__doc__)
    parser.add_argument("--blows", type=int, default=1000, help="how many kills and freezes (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of the first run; timing differs all the same")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="begin no run after this long")
    args = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it ends its processes and unmounts its disk
    began, struck, runs, failed, may_mount = time.monotonic(), Counter(), 0, 0, True
    if not (clock := bool(faketime_library())):
        print("The clock will not jump: libfaketime is not installed.")
    while blows_in(struck) < args.blows and time.monotonic() - began < 60 * args.minutes:
        folder, seed = Path(tempfile.mkdtemp(prefix="chaos-")), args.seed + runs
        try:
            with small_disk(folder / "disk") if may_mount else nullcontext() as disk:
                chaos = Chaos(folder, seed, disk=disk, clock=clock)
                found = chaos.rage(min(100, args.blows - blows_in(struck)))
                if found and disk:
                    shutil.copytree(disk, folder / "copy", symlinks=True)
        except NoMount as reason:
            print(f"The disk will not fill: {reason}")
            may_mount = False
            continue
        runs, failed, struck = runs + 1, failed + bool(found), struck + chaos.struck
        print(f"seed {seed}: {blows_in(chaos.struck)} blows", *found, sep="\n  ", flush=True)
        print(f"  kept in {folder}") if found else shutil.rmtree(folder)
    print(f"{blows_in(struck)} kills and freezes in {runs} runs, {failed} failed: {dict(struck.most_common())}")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
