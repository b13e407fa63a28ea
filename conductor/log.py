"""The daemon's own log: a JSON object a line, in a file beside the database."""

import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

# structlog loads rich, if it can, for tracebacks that this log never has. That is a tenth of a daemon's start-up.
_hides_rich = sys.modules.setdefault("rich", None) is None  # type: ignore[arg-type]
import structlog  # noqa: E402

if _hides_rich:
    del sys.modules["rich"]

log = structlog.get_logger()
LIMIT = 10_000_000  # bytes, after which the log moves to daemon.log.1


class _LogFile:
    """A log that cannot be written, as on a full disk, must not stop the run."""

    def __init__(self, path: Path, echo: bool) -> None:
        self._path, self._echo = path, echo

    def write(self, line: str) -> None:
        with suppress(OSError):
            with open(self._path, "ab", buffering=0) as file:
                file.write(line.encode() + b"\n")
                full = file.tell() > LIMIT
            if full:
                os.replace(self._path, f"{self._path}.1")
            if self._echo:
                print(line, file=sys.stderr)

    debug = info = warning = error = write


def log_to(path: Path, *, debug: bool) -> None:
    """With `debug` it says more, and to standard error as well."""
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.DEBUG if debug else logging.INFO),
        logger_factory=lambda *_: _LogFile(path, debug),
        cache_logger_on_first_use=True,
    )
