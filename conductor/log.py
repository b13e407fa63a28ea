"""The daemon's own log: a JSON object a line, in a file of the run's."""

import json
import logging.handlers
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import partialmethod
from pathlib import Path

LIMIT = 10_000_000  # bytes, after which the log moves to daemon.log.1


class _File(logging.handlers.RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written, as on a full disk, must not stop the run or fill the terminal."""


# A context variable, because one program may steer several runs at once, each with a log of its own.
_destination: ContextVar[tuple[_File | None, bool]] = ContextVar("destination", default=(None, False))


@contextmanager
def logging_to(path: Path, *, debug: bool) -> Iterator[None]:
    """With `debug` it says more, and to standard error as well."""
    file = _File(path, maxBytes=LIMIT, backupCount=1, delay=True)
    token = _destination.set((file, debug))
    try:
        yield
    finally:
        _destination.reset(token)
        with suppress(OSError):
            file.close()


class _Log:
    def _write(self, level: str, event: str, /, **facts: object) -> None:
        file, debug = _destination.get()
        if file is None or (level == "debug" and not debug):
            return
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        line = json.dumps({**facts, "event": event, "level": level, "timestamp": now}, default=repr)
        file.handle(logging.makeLogRecord({"msg": line}))
        if debug:
            with suppress(OSError):
                print(line, file=sys.stderr)

    debug = partialmethod(_write, "debug")
    info = partialmethod(_write, "info")
    warning = partialmethod(_write, "warning")
    error = partialmethod(_write, "error")


log = _Log()
