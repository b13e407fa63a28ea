"""What a session is asked to do, and the record that it leaves in its folder."""

import json
import math
import os
import signal
import time
from dataclasses import dataclass, field
from typing import Literal

from musician.processes import Identity

PROMPT, OUTPUT, ERRORS, RECORD = "prompt.md", "output.log", "errors.log", "record.json"
REPORT = "report.md"  # an agent's last words, which the daemon writes down
LOCKED_OUT = "locked-out"  # touched in place of a heartbeat that could not get the lock
_RECORD_SIZE = 2048
# Conductor asks a session to end with a signal of its own, since SIGTERM from anyone else is a crash.
STOP = signal.SIGUSR1

How = Literal[
    "exited",  # by itself, with a status
    "signalled",  # the command, or the session's own process
    "timeout",
    "stalled",
    "flooded",
    "lingered",  # past its final line
    "stopped",  # by Conductor
    "unclaimed",  # the command never ran: the task was not to be had
    "vanished",  # the session's process died and left no word
    "rebooted",
]


@dataclass(frozen=True)
class Spec:
    """All that a session's process needs. It is sent by pipe and never written to a file, since it may hold secrets."""

    session_id: str
    task_id: str
    db: str | None  # None for a session that has no row
    folder: str
    argv: list[str]
    workspace: str
    workdir: str = "."
    env: dict[str, str] = field(default_factory=dict)
    claim: bool = False  # claim the task for the command, and keep its heartbeat
    reports: bool = False  # the command may report on the task, and wait for answers
    converses: bool = False  # it gets the prompt on standard input, and its standard error is kept apart
    heartbeat_every: float = 30
    timeout: float = math.inf
    stall_after: float = math.inf
    grace: float = 5
    final_line: str | None = None
    idle_line: str | None = None
    wrap: str | None = None  # a shell command to put in front
    credentials: list[str] | None = None  # patterns for those that it inherits; None for all
    withheld: list[str] = field(default_factory=list)  # variables that it never inherits
    confined: bool = False
    # For a confined command:
    only_reads: bool = False  # it may not write in its workspace
    state: list[tuple[str, ...]] = field(default_factory=list)  # its agent's own folders, each a `Place`
    writable: list[str] = field(default_factory=list)  # the plan's


@dataclass(frozen=True)
class Exit:
    how: How
    status: int | None = None  # 128 + N for signal N, as in a shell
    seconds: float = 0
    disk_full: bool = False
    confined: bool = False
    no_workdir: bool = False  # so the command was never started


@dataclass(frozen=True)
class Record:
    task_id: str
    identity: Identity
    exit: Exit | None = None

    def write(self, folder: str) -> None:
        # Padded, and overwritten in place, so that the last write needs no room on a disk that has filled up.
        # Only one process gets to make the first.
        flags = os.O_WRONLY | os.O_CREAT | (0 if self.exit else os.O_EXCL)
        descriptor = os.open(os.path.join(folder, RECORD), flags, 0o600)
        try:
            os.write(descriptor, json.dumps(self, default=vars, ensure_ascii=False).encode().ljust(_RECORD_SIZE))
        finally:
            os.close(descriptor)

    @staticmethod
    def read(folder: str | os.PathLike[str]) -> "Record | None":
        try:
            with open(os.path.join(folder, RECORD), "rb") as file:
                data = json.load(file)
            return Record(data["task_id"], Identity(*data["identity"]), data["exit"] and Exit(**data["exit"]))
        except (OSError, ValueError):
            return None


def marker(session_id: str) -> str:
    """The name of a variable that all of a session's processes inherit. A run inside a run keeps it too."""
    return "CONDUCTOR_MARK_" + session_id.replace("-", "_")


def was_locked_out(folder: str | os.PathLike[str], within: float) -> bool:
    """Whether a session has lately tried to write its heartbeat, and failed."""
    try:
        return abs(time.time() - os.path.getmtime(os.path.join(folder, LOCKED_OUT))) < within
    except OSError:
        return False


def is_full(*folders: str | os.PathLike[str]) -> bool:
    disks = [os.statvfs(folder) for folder in folders if os.path.exists(folder)]
    return any(disk.f_bavail * disk.f_frsize < 64 * 1024 for disk in disks)
