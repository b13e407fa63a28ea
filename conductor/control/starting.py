"""Starts a run's daemon again, as a process that outlives the caller."""

import json
import subprocess
import sys
from typing import Any

from conductor.control.requests import opened_to_steer
from conductor.refusal import Refusal
from conductor.store.files import Owned, RunFiles
from conductor.views.read.commands import Commands
from conductor.views.read.moment import moment_of


def go_on(files: RunFiles, result: str, start: bool) -> str:
    """Adds to a request's result how the run goes on, if no daemon is up. With `start`, it starts one."""
    if files.is_owned():
        return result
    if not start:
        with moment_of(files) as now:
            return f"{result}. No daemon is up. Go on with: {now.commands.go_on or 'conductor start PLAN'}"
    try:
        last_line = start_detached(files)
    except Owned:  # someone else has just started one
        return result
    except Refusal as refusal:
        raise Refusal(f"{result}, but the daemon could not be started: {refusal}") from refusal
    if last_line["event"] == "detached":
        return f"{result}. The daemon is started, with pid {last_line['pid']}"
    return f"{result}. The daemon was started, and has ended: `conductor status` says how"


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
