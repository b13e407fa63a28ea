"""Signs that a command is at work: its output, its use of the CPU, and files that change."""

import math
import os
import re
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from musician.spec import Spec

OUTPUT_LIMIT = 1_000_000_000
# A program that waits on a dead connection still uses a percent or two of a core.
BUSY_SHARE = 0.05
IDLE_AFTER = 60
IDLE_CHECK = (
    "the check has been idle for a minute. If it is a test runner in watch mode, it will never end: "
    "turn that mode off, or put `CI=true` in front of the command"
)
_READ_LIMIT = 4_000_000
_PIPE_SIZE = 1 << 20  # the most that a pipe can hold
_NOT_WORK = {".conductor", ".git"}


class Output:
    """Copies one of a command's streams to its log file, and follows that.

    The command writes to a pipe. If it had the file itself, `echo > /dev/stderr` would open that anew and empty it.
    """

    def __init__(self, path: str, spec: Spec) -> None:
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
        self.size = 0
        self.final = False
        self._final_line, self._idle_line = spec.final_line, spec.idle_line
        self._partial = b""
        self._reader, self.pipe = os.pipe()
        os.set_blocking(self._reader, False)
        self._copying = threading.Lock()

    def keep_copying(self) -> None:
        """On a thread, so that the command is never held up while its session waits for something else."""

        def copy_for_ever() -> None:
            while select.select([self._reader], [], []):
                self.copy()

        threading.Thread(target=copy_for_ever, daemon=True).start()

    def copy(self) -> None:
        """Empties the pipe into the log. What a full disk has no room for is dropped."""
        with self._copying, suppress(OSError):
            os.write(self.descriptor, os.read(self._reader, _PIPE_SIZE))

    def remark(self, words: str) -> None:
        """Adds a line of the session's own, which is no sign of work."""
        with self._copying, suppress(OSError):
            self.size += os.write(self.descriptor, f"\nconductor: {words}\n".encode())

    def shows_work(self) -> bool:
        seen, self.size = self.size, os.fstat(self.descriptor).st_size
        if self.size <= seen or not (self._final_line or self._idle_line):
            return self.size > seen
        start = max(seen, self.size - _READ_LIMIT)
        *whole, rest = (self._partial + os.pread(self.descriptor, self.size - start, start)).split(b"\n")
        self._partial = rest[-_READ_LIMIT:]
        lines = [line.decode(errors="replace") for line in whole if line.strip()]
        if self._final_line:
            self.final |= any(re.search(self._final_line, line) for line in lines)
        return any(not (self._idle_line and re.search(self._idle_line, line)) for line in lines)

    def trim(self, limit: int = 100_000_000, keep: int = 4_000_000) -> None:
        """Cut the middle out of a huge log, so that a flood on each relaunch cannot fill the disk."""
        size = os.fstat(self.descriptor).st_size
        if size > limit:
            end = os.pread(self.descriptor, keep, size - keep)
            os.ftruncate(self.descriptor, keep)
            os.write(self.descriptor, b"\n[%d bytes of output were left out]\n" % (size - 2 * keep) + end)


class Stall:
    """Looks at the costlier signs only once the cheaper ones have been missing for a while."""

    def __init__(self, spec: Spec, limit: float, cpu_used: Callable[[], float]) -> None:
        self._spec = spec
        self._limit = limit
        self._cpu_used = cpu_used
        self._cpu, self._cpu_at = 0.0, 0.0
        self.saw_work(0)

    def saw_work(self, now: float) -> None:
        self._sign_at, self._sign_on_wall = now, time.time()

    def is_quiet(self, now: float) -> bool:
        return now - self._sign_at >= self._limit / 4

    def has_stalled(self, now: float) -> bool:
        limit = self._limit
        if math.isinf(limit):
            return False
        if now - self._cpu_at >= limit / 4:
            cpu = self._cpu_used()
            if cpu - self._cpu > max(BUSY_SHARE * (now - self._cpu_at), 0.02):
                self.saw_work(now)
            self._cpu, self._cpu_at = cpu, now
        if now - self._sign_at < limit:
            return False
        changed = self._newest_change()
        if changed <= self._sign_on_wall:
            return True
        self._sign_at, self._sign_on_wall = now - min(max(time.time() - changed, 0), limit * 0.9), changed
        return False

    def _newest_change(self) -> float:
        newest = 0.0
        for folder, subfolders, files in os.walk(self._spec.workspace):
            subfolders[:] = [name for name in subfolders if name not in _NOT_WORK]
            if self._spec.db and folder == os.path.dirname(self._spec.db):
                # A database that was put in the workspace, and its companions, change with every heartbeat.
                own = os.path.basename(self._spec.db)
                files = [name for name in files if not name.startswith(own)]
                subfolders[:] = [name for name in subfolders if not name.startswith(own)]
            for name in [".", *files]:
                with suppress(OSError):
                    newest = max(newest, os.lstat(os.path.join(folder, name)).st_ctime)
        return newest
