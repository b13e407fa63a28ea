"""The daemon's own log: a JSON object a line, in a file of the run's."""

import json
import os
import sys
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import partialmethod
from pathlib import Path

LIMIT = 10_000_000  # bytes, after which the log moves to daemon.log.1
# A context variable, because one program may steer several runs at once, each with a log of its own.
_destination: ContextVar[tuple[Path | None, bool]] = ContextVar("destination", default=(None, False))


def log_to(path: Path, *, debug: bool) -> None:
    """With `debug` it says more, and to standard error as well."""
    _destination.set((path, debug))


def _append(path: Path, line: str) -> None:
    """Not through `logging`, whose rotating handler took a twentieth of the daemon's time on short tasks."""
    with suppress(FileNotFoundError):
        if os.path.getsize(path) + len(line) > LIMIT:
            os.replace(path, f"{path}.1")
    with open(path, "ab") as file:
        file.write(f"{line}\n".encode())


class _Log:
    def _write(self, level: str, event: str, /, **facts: object) -> None:
        path, debug = _destination.get()
        if path is None or (level == "debug" and not debug):
            return
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        line = json.dumps({**facts, "event": event, "level": level, "timestamp": now}, default=repr)
        with suppress(OSError):  # a log that cannot be written, as on a full disk, must not stop the run
            _append(path, line)
        if debug:
            with suppress(OSError):
                print(line, file=sys.stderr)

    debug = partialmethod(_write, "debug")
    info = partialmethod(_write, "info")
    warning = partialmethod(_write, "warning")
    error = partialmethod(_write, "error")


log = _Log()
