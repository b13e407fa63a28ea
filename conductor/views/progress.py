"""What `conductor start` prints as the run goes."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress

from conductor.store.files import RunFiles
from conductor.store.journal import Entry
from conductor.views.text import plain


class Progress:
    def __init__(self, files: RunFiles, *, as_json: bool, live: bool) -> None:
        self._as_json = as_json

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def show(self, entries: Sequence[Entry]) -> None:
        """Called on the daemon's loop after each turn."""
        for entry in entries:
            self._print(
                json.dumps(entry._asdict()) if self._as_json else f"{entry.task_id} {entry.event} {entry.detail}"
            )

    def detach(self, pid: int) -> None:
        """The last words before standard output is closed."""
        self._print(f"The daemon is up, with pid {pid}.")

    def end(self, status: int, why: str) -> None:
        print(plain(why), file=sys.stderr)

    def _print(self, line: str) -> None:
        with suppress(OSError):
            print(plain(line), flush=True)
