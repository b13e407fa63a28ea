"""Starts a run's daemon, as a process that outlives the caller."""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from conductor.control.requests import opened_to_steer
from conductor.refusal import Refusal, require_storable
from conductor.store.files import Owned, RunFiles
from conductor.store.queries import present
from conductor.store.queries.reading import reading
from conductor.views.read.commands import Commands
from conductor.views.read.moment import moment_of
from musician.processes import look_up

_POLL = 0.1  # seconds


def go_on(files: RunFiles, result: str, start: bool) -> str:
    """Adds to a request's result how the run goes on, if no daemon is up. With `start`, it starts one."""
    if _is_attended(files):
        return result
    if not start:
        with moment_of(files) as now:
            return f"{result}. No daemon is up. Go on with: {now.commands.go_on or 'conductor start PLAN'}"
    while files.is_owned() and not _is_attended(files):
        time.sleep(_POLL)
    try:
        last_line = start_detached(files)
    except Owned:  # someone else has just started one
        return result
    except Refusal as refusal:
        raise Refusal(f"{result}, but the daemon could not be started: {refusal}") from refusal
    if last_line["event"] == "detached":
        return f"{result}. The daemon is started, with pid {last_line['pid']}"
    return f"{result}. The daemon was started, and has ended: `conductor status` says how"


def _is_attended(files: RunFiles) -> bool:
    """A command such as `ship` holds the run's lock too while it works, but starts no task."""
    with reading(files) as db:
        daemon = present.daemon(db)
    return files.is_owned() and daemon.at_work and bool(daemon.pid and look_up(daemon.pid))


def start_detached(
    files: RunFiles, patience: float | None = None, redo: str | None = None, force: bool = False
) -> dict[str, Any]:
    """Returns the daemon's last line: that it is up or, if the run came to its end at once, how it ended."""
    with opened_to_steer(files) as db:
        commands = Commands.of(db, files)
    if not commands.start:
        raise Refusal(f"The run in {files.db} never began. Start it with `conductor start PLAN`.")
    require_storable(redo)
    flags = [*([f"--from={redo}"] if redo else []), *(["--force"] if force else [])]
    return _launch([*commands.start, "--db", str(files.db), *flags], commands.root, patience)


def begin(plan: Path, overrides: Sequence[str], flags: Sequence[str], patience: float | None) -> dict[str, Any]:
    require_storable(str(plan), *overrides)
    words = [str(plan.absolute()), *(f"--set={override}" for override in overrides), *flags]
    return _launch(["conductor", "start", *words], None, patience)


def _launch(command: Sequence[str], folder: Path | None, patience: float | None) -> dict[str, Any]:
    # Files, since a daemon that outlasts the caller's patience must not find a closed pipe.
    with TemporaryFile("w+", errors="replace") as output, TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", *command, "--detach", "--json"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        reaper = threading.Thread(target=process.wait, daemon=True)
        reaper.start()
        reaper.join(patience)
        if reaper.is_alive():
            return {"event": "starting"}
        output.seek(0)
        errors.seek(0)
        lines, complaint = output.read().splitlines(), errors.read().strip()
    if process.returncode == Owned.status:
        raise Owned(complaint)
    if process.returncode == Refusal.status or not lines:
        raise Refusal(complaint)
    return dict(json.loads(lines[-1]))
