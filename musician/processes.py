"""Finding, identifying and ending processes: through /proc on Linux, and through psutil elsewhere."""

import os
import resource
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeVar

T = TypeVar("T")

# The variable lets Linux run the code that other systems depend on.
PORTABLE = sys.platform != "linux" or bool(os.environ.get("CONDUCTOR_PORTABLE"))
KILL_PATIENCE = 30  # seconds; only a process stuck in the kernel outlasts SIGKILL
_PSUTIL_TRIES = 4
_RLIMIT_LOCKS = 10  # Linux has not enforced this limit since version 2.4, but every child still inherits it


class Identity(NamedTuple):
    """Names one process for good. A pid alone does not, because pids are reused."""

    pid: int
    started: float  # stands for its start time, and serves only to be compared
    boot: str


class Process(NamedTuple):
    pid: int
    started: float
    parent: int
    session: int
    cpu: float  # seconds; /proc includes those of its reaped children, and macOS does not


@cache
def boot() -> str:
    """An id of this boot. The time of the boot would not do, since it moves when the clock is set."""
    if sys.platform == "linux":
        with open("/proc/sys/kernel/random/boot_id") as file:
            return file.read().strip()
    with os.popen("/usr/sbin/sysctl -n kern.bootsessionuuid 2>/dev/null") as said:
        return said.read().strip()


def look_up(pid: int) -> Process | None:
    """The process with this pid, unless it is gone or a zombie."""
    return _ask_psutil(lambda: _from_psutil(pid)) if PORTABLE else _from_proc(pid)


def identify(pid: int) -> Identity | None:
    process = look_up(pid)
    return process and Identity(pid, process.started, boot())


def is_alive(identity: Identity) -> bool:
    return identify(identity.pid) == identity


def send(target: Identity | Process, *signals: int) -> None:
    """Signal a process, unless its pid has passed to another."""
    present = look_up(target.pid)
    if present and present.started == target.started:
        with suppress(ProcessLookupError, PermissionError):
            for number in signals:
                os.kill(target.pid, number)


def mark_descendants(marker: str) -> None:
    """On Linux, puts the marker in an unused resource limit too, where it survives a cleared environment."""
    if not PORTABLE:
        with suppress(ValueError, OSError):
            resource.setrlimit(_RLIMIT_LOCKS, (_as_number(marker), resource.RLIM_INFINITY))


def family(marker: str, leader: int | None, also: Callable[[Process], bool] = lambda _: False) -> list[Process]:
    """Every process that a session started, apart from the caller.

    Those are the ones that carry its marker, those in its leader's process session, those that `also`
    picks, and all of their descendants.
    """
    everyone = [process for pid in pids() if (process := look_up(pid))]
    roots = [each for each in everyone if each.session == leader or also(each) or _carries(each.pid, marker)]
    return [process for process in with_descendants(roots, everyone) if process.pid != os.getpid()]


def with_descendants(roots: Iterable[Process], among: Iterable[Process]) -> list[Process]:
    children = defaultdict(list)
    for process in among:
        children[process.parent].append(process)
    found: dict[int, Process] = {}
    unvisited = list(roots)
    while unvisited:
        process = unvisited.pop()
        if process.pid not in found:
            found[process.pid] = process
            unvisited += children[process.pid]
    return list(found.values())


def end_all(find: Callable[[], list[Process]], grace: float) -> None:
    """Ask, wait, kill: until `find` finds nothing and all that it once found is gone."""
    began, pause = time.monotonic(), 0.002
    known: dict[tuple[int, float], Process] = {}
    while True:
        newcomers = [process for process in find() if process[:2] not in known]
        # One that has lost its parent may no longer be found, so each is remembered until it dies.
        known = {key: old for key, old in known.items() if (now := look_up(old.pid)) and now[:2] == key}
        known |= {process[:2]: process for process in newcomers}
        waited = time.monotonic() - began
        if not known or waited > grace + KILL_PATIENCE:
            return
        for process in known.values():
            if waited >= grace:
                send(process, signal.SIGKILL)
            elif process in newcomers:
                send(process, signal.SIGTERM, signal.SIGCONT)
        time.sleep(pause)
        pause = min(pause * 2, 0.1)


def pids() -> list[int]:
    if PORTABLE:
        import psutil

        return _ask_psutil(psutil.pids) or []
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def works_unseen_in(pid: int, folder: str) -> bool:
    """Whether a process works in this folder with no terminal, and with an environment that cannot be read."""
    import psutil

    process = _ask_psutil(lambda: psutil.Process(pid))
    if not process:
        return False
    environment, terminal = _ask_psutil(process.environ), _ask_psutil(process.terminal)
    if environment or terminal:
        return False
    return f"{_ask_psutil(process.cwd)}/".startswith(f"{os.path.realpath(folder)}/")


def _carries(pid: int, marker: str) -> bool:
    if PORTABLE:
        import psutil

        return bool(_ask_psutil(lambda: marker in psutil.Process(pid).environ()))
    with suppress(OSError), open(f"/proc/{pid}/limits", "rb") as file:
        if b" %d " % _as_number(marker) in file.read():
            return True
    with suppress(OSError), open(f"/proc/{pid}/environ", "rb") as file:
        return f"\0{marker}=".encode() in b"\0" + file.read()
    return False


def _as_number(marker: str) -> int:
    """The marker as a number far above any real limit. The modulus is a prime, so that every letter counts."""
    return 2**61 + int.from_bytes(marker.encode()) % (2**61 - 1)


def _from_proc(pid: int) -> Process | None:
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            # The name before these fields may hold anything, brackets too.
            fields = file.read(4096).rpartition(b")")[2].split()
    except OSError:
        return None
    # A zombie with threads left is a process whose first thread has ended.
    if not fields or (fields[0] in b"ZX" and int(fields[17]) <= 1):
        return None
    cpu = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return Process(pid, float(fields[19]), parent=int(fields[1]), session=int(fields[3]), cpu=cpu)


def _from_psutil(pid: int) -> Process | None:
    import psutil

    process = psutil.Process(pid)
    with process.oneshot():
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        cpu = sum((_ask_psutil(process.cpu_times) or ())[:2])
        # The public `create_time` moves when the clock is set. Only this private pair has a start time that does not.
        _, start_time = process._ident  # type: ignore[attr-defined]
        # Records on disk hold the start time in this form.
        started = float(hash((pid, start_time)) % 2**53)
        return Process(pid, started, process.ppid(), os.getsid(pid), cpu)


def _ask_psutil(call: Callable[[], T]) -> T | None:
    """None if the process is gone or is another user's, or if psutil keeps failing.

    On macOS a call fails now and then for no lasting reason. One such failure must not make a live process look dead.
    """
    import psutil

    for tries in range(_PSUTIL_TRIES):
        try:
            return call()
        except (psutil.Error, ProcessLookupError, PermissionError):
            break
        except (OSError, RuntimeError, SystemError):
            time.sleep(0.001 * tries)
    return None
