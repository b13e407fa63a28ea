"""Starts a session's processes on a node, and sees to it that they never outlive its actor."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path

from conductor.folders import matching
from musician import processes, scratch
from musician.processes import Identity
from musician.spec import RECORD, STOP, Exit, Record, Spec, marker

_WRAP_UP = 2  # seconds beyond `grace` that a session's process gets to record its end
# In the background, because Ray kills the children of an actor that exits. `read` returns once the actor is gone.
_WATCH = 'exec 9<&0; (read -r _ <&9; exec "$@") &'


def _python(module: str, call: str) -> list[str]:
    return [sys.executable, "-P", "-c", f"from {module} import {call}; {call}()"]


def tie(folder: Path, grace: float, lock: int) -> None:
    """When this process dies, the folder's sessions end and it is deleted. Only then does the lock come free."""
    reader, _held_until_death = os.pipe()
    command = ["sh", "-c", _WATCH, "sh", *_python(__name__, "clear_up"), str(folder), str(grace)]
    with open(os.devnull, "wb") as nothing:
        subprocess.run(command, stdin=reader, stdout=lock, stderr=nothing, cwd="/", start_new_session=True, check=True)
    os.close(reader)


def clear_up() -> None:
    folder = Path(sys.argv[1])
    end_sessions(folder, float(sys.argv[2]))
    for session in (folder, folder / "setup"):
        scratch.remove(session)
    shutil.rmtree(folder, ignore_errors=True)


def spawn(spec: Spec) -> Identity | None:
    """None if it has already ended."""
    line = json.dumps(asdict(spec)) + "\n"
    server = _python("musician.forkserver", "serve")
    said = subprocess.run(server, input=line, stdout=subprocess.PIPE, text=True, cwd="/", check=True).stdout
    return Identity(*identity) if (identity := json.loads(said)) else None


def ask_to_end(session_id: str, identity: Identity, grace: float) -> None:
    """Returns once the session's own process is gone."""
    processes.send(identity, STOP, signal.SIGCONT)
    deadline = time.monotonic() + grace + _WRAP_UP
    while processes.is_alive(identity) and time.monotonic() < deadline:
        time.sleep(0.02)
    if processes.is_alive(identity):  # what it started goes too, while that can still be found as its descendants
        processes.end_all(lambda: processes.family(marker(session_id), identity.pid), 0)


def exit_of(spec: Spec, identity: Identity | None) -> Exit:
    """For a session whose process was just seen to end."""
    if (record := Record.read(spec.folder)) and record.exit:
        return record.exit
    processes.end_all(lambda: processes.family(marker(spec.session_id), identity.pid if identity else None), spec.grace)
    return Exit("vanished")


def end_sessions(folder: Path, grace: float) -> None:
    """The folder is named after a session. That of its `setup` is inside it."""
    for path in matching(folder, f"**/{RECORD}"):
        if (record := Record.read(path.parent)) and not record.exit:
            ask_to_end(folder.name, record.identity, grace)
    processes.end_all(lambda: processes.family(marker(folder.name), None), 0)
