"""Confinement: a confined command writes only where it was allowed to, and signals only what it started."""

import _thread
import os
import sys
from collections.abc import Callable, Mapping

from musician import places, seatbelt
from musician.spec import Spec

if sys.platform == "linux":
    from musician import landlock

Spawn = Callable[[list[str]], int]

# Terminals, shared memory, and the devices that tests of graphics and virtual machines open for writing.
_DEVICES = ("null", "zero", "full", "tty", "ptmx", "pts", "shm", "dri", "kfd", "kvm", "dxg")
_DARWIN_USER_TEMP_DIR = 65537


def obstacle() -> str | None:
    """Why this machine cannot confine a session, if it cannot. It tries the fence to find out."""
    if sys.platform == "linux" and (why := landlock.obstacle()):
        return why
    if sys.platform not in ("linux", "darwin"):
        return f"Conductor has no fence for {sys.platform}"
    try:
        pid = spawn(lambda argv: os.posix_spawn(argv[0], argv, {}), ["/bin/sh", "-c", ":"], [])
    except OSError as error:
        return f"the fence cannot be put up ({error})"
    failed = os.waitpid(pid, 0)[1]
    return "a command fails inside the fence, as it does in another sandbox" if failed else None


def writable(spec: Spec, env: Mapping[str, str]) -> list[str]:
    """All that a confined session may write. Folders that are missing are made."""
    paths = [env["TMPDIR"], os.path.dirname(env["TMPDIR"]), "/tmp", *_system(), *places.caches(env)]
    if spec.db:
        paths.append(os.path.dirname(spec.db))  # SQLite deletes its side files and makes them again
    if not spec.only_reads:
        paths.append(spec.workspace)
    own = [places.Place(*place).path(env) for place in spec.state]
    return paths + places.made([*own, *spec.writable], env)


def spawn(start: Spawn, argv: list[str], paths: list[str]) -> int:
    """Calls `start` so that the process which it makes is confined. Raises OSError if that cannot be done."""
    if sys.platform != "linux":
        return start([*seatbelt.in_front(paths), *argv])
    results: list[int | Exception] = []
    busy = _thread.allocate_lock()
    busy.acquire()

    def confined() -> None:
        try:
            landlock.restrict_this_thread(paths)
            results.append(start(argv))
        except Exception as error:
            results.append(error)
        finally:
            busy.release()

    # Landlock binds one thread, so the rest of this process stays free to keep its records and end the command.
    # `threading` would take half a millisecond longer.
    _thread.start_new_thread(confined, ())
    busy.acquire()
    if isinstance(results[0], Exception):
        raise results[0]
    return results[0]


def _system() -> list[str]:
    if sys.platform == "darwin":
        # The user's own folder of temporary files and caches, and the Keychain, where logins are renewed.
        own = os.path.dirname(os.path.normpath(os.confstr(_DARWIN_USER_TEMP_DIR) or "/tmp/T"))
        return [own, os.path.expanduser("~/Library/Keychains")]
    devices = [*_DEVICES]
    if os.access("/dev/nvidiactl", os.F_OK):
        devices += [name for name in os.listdir("/dev") if name.startswith("nvidia")]
    # A browser's own sandbox writes to /proc/self. For root, /proc would open the kernel's settings.
    return [f"/dev/{name}" for name in devices] + (["/proc"] if os.geteuid() else [])
