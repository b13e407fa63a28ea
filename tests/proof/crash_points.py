"""Kills the process that it is installed in, just before a chosen commit or side effect.

Every point that is passed goes into the file $OUT/points. $CRASH_AT holds a point's name and which passing of it is
fatal. So is the $CRASH_AGAIN-th point after that, which falls in the recovery.
It needs only the standard library, as does the `musician` process.
"""

import fcntl
import os
import re
import signal
import sqlite3
import sys
import threading

KILLED = "killed"
_ONLY_READS = re.compile(
    r"rev-parse|for-each-ref|check-ref-format|config|version|log|diff(-\w+)?|ls-\w+|cat-file|merge-base|status|list|grep"
    r"|rev-list"
)
# Descriptors that are already open, and files that no later process reads. The sweep's $TMPDIR is called `litter`.
_OF_NO_CONSEQUENCE = re.compile(r"^\d+$|__pycache__|/daemon\.log|/litter/|/draft-|/probe-")
# Each changes something only if its path exists, or only if it does not.
_CHANGES = {"os.rename": True, "os.remove": True, "os.rmdir": True, "os.mkdir": False}
_write, _lock = os.write, threading.Lock()
_points = None


def install():
    global _points
    _points = os.open(os.path.join(os.environ["OUT"], "points"), os.O_RDWR | os.O_CREAT | os.O_APPEND)
    connect = sqlite3.connect
    sqlite3.connect = lambda *args, **options: connect(*args, **options, factory=_Connection)
    sys.addaudithook(_audit)


def install_in_session():
    """Its record is made and filled in two steps."""
    install()
    fill = after_point("fill record.json", _write)
    os.write = lambda descriptor, data: (fill if data.startswith(b'{"task_id"') else _write)(descriptor, data)


def after_point(name, function):
    def passing(*args, **options):
        reach(name)
        return function(*args, **options)

    return passing


def reach(name):
    with _lock:
        fcntl.lockf(_points, fcntl.LOCK_EX)
        _write(_points, f"{name}\n".encode())
        passed = os.pread(_points, 10_000_000, 0).decode().splitlines()
        if KILLED in passed:
            fatal = str(len(passed) - 1 - passed.index(KILLED)) == os.environ.get("CRASH_AGAIN")
        else:
            fatal = f"{name} #{passed.count(name)}" == os.environ.get("CRASH_AT")
        if fatal:
            _write(_points, f"{KILLED}\n".encode())
            signal.raise_signal(signal.SIGKILL)
        fcntl.lockf(_points, fcntl.LOCK_UN)


class _Connection(sqlite3.Connection):
    _committed = 0

    def execute(self, sql, *values):
        alone = not self.in_transaction and sql.lstrip().startswith(("UPDATE", "INSERT", "DELETE"))
        if alone or (sql == "COMMIT" and self.total_changes != self._committed):
            self._committed = self.total_changes
            reach("commit")
        return super().execute(sql, *values)


def _audit(event, args):
    if event == "subprocess.Popen":
        program, *words = map(str, args[1])
        verbs = [word for word in words if re.fullmatch(r"[a-z][a-z-]*", word)]
        if not any(map(_ONLY_READS.fullmatch, verbs[:2])):
            reach(" ".join([os.path.basename(program), *verbs[:1]]))
    elif event == "open" and args[2] & os.O_CREAT and not _OF_NO_CONSEQUENCE.search(str(args[0])):
        reach(f"write {_kind_of(args[0])}")
    elif event in ("os.kill", "os.posix_spawn"):
        reach(event[3:])
    elif event in _CHANGES and _matters(str(args[0]), _CHANGES[event]):
        reach(f"{event[3:]} {_kind_of(args[0])}")


def _matters(path, if_it_exists):
    return not _OF_NO_CONSEQUENCE.search(path) and os.path.lexists(path) == if_it_exists


def _kind_of(path):
    """Its name, less the numbers and ids that differ from run to run."""
    return re.sub(r"[0-9a-f]{6,}|\d+", "N", os.path.basename(str(path)))
