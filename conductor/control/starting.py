"""Starts a run's daemon again, as a process that outlives the caller."""

import json
import subprocess
import sys
from typing import Any

from conductor.control.requests import opened_to_steer
from conductor.refusal import Refusal
from conductor.store.files import Owned, RunFiles
from conductor.views.read.commands import Commands


def start_detached(files: RunFiles) -> dict[str, Any]:
    """Returns the daemon's last line: that it is up or, if the run came to its end at once, how it ended."""
    with opened_to_steer(files) as db:
        commands = Commands.of(db, files)
    if not commands.start:
        raise Refusal(f"The run in {files.db} never began. Start it with `conductor start PLAN`.")
    done = subprocess.run(
        [sys.executable, "-P", "-m", *commands.start, "--db", str(files.db), "--detach", "--json"],
        cwd=commands.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        start_new_session=True,
    )
    if done.returncode == Owned.status:
        raise Owned(done.stderr.strip())
    if done.returncode == Refusal.status or not done.stdout:
        raise Refusal(done.stderr.strip())
    return dict(json.loads(done.stdout.splitlines()[-1]))
