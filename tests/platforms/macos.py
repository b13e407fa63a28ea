"""Makes psutil, SQLite and platformdirs behave on Linux as they do on macOS."""

import itertools
import os
import sqlite3
import urllib.parse

import platformdirs
import platformdirs.macos
import psutil

Process = psutil._psplatform.Process
_environ, _cpu_times, _ppid, _status = (getattr(Process, name) for name in ("environ", "cpu_times", "ppid", "status"))
_connect = sqlite3.connect
_SYSTEM_PROGRAMS = {"sh", "dash", "bash", "sleep", "nohup", "setsid"}


def now_and_then(error, function):
    """Every third call fails."""
    calls = itertools.count()

    def unreliable(*arguments):
        if next(calls) % 3 == 0:
            raise error
        return function(*arguments)

    return unreliable


def environ(process):
    return {} if process.name() in _SYSTEM_PROGRAMS else _environ(process)


def cpu_times(process):
    return _cpu_times(process)._replace(children_user=0.0, children_system=0.0)


def ppid(process):
    """An orphan's parent is always 1. On Linux it may be another collector, such as `systemd --user`."""
    parent = _ppid(process)
    try:
        ours = parent == int(os.environ["TEST_PID"]) or "TEST_PID" in _environ(Process(parent))
    except psutil.Error:
        ours = False
    return parent if ours else 1


def virtual_memory():
    raise RuntimeError("host_statistics64(HOST_VM_INFO64) syscall failed")


def connect(database, *arguments, **options):
    address = urllib.parse.urlsplit(str(database))
    if "mode=ro" in address.query and not os.path.exists(urllib.parse.unquote(address.path) + "-wal"):
        raise sqlite3.OperationalError("unable to open database file")
    return _connect(database, *arguments, **options)


Process.environ = now_and_then(SystemError("returned a result with an exception set"), environ)
Process.status = now_and_then(RuntimeError("proc_pidinfo() failed"), _status)
Process.cpu_times = cpu_times
Process.ppid = ppid
psutil.Process.__hash__ = lambda process: hash(process.pid)  # as from psutil 8 on
psutil.virtual_memory = virtual_memory
sqlite3.connect = connect
platformdirs.user_state_path = lambda name: platformdirs.macos.MacOS(name).user_state_path
