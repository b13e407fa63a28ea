"""Following a run as it goes."""

import time
from collections.abc import Iterator

from conductor.store.files import RunFiles
from conductor.store.queries import history
from conductor.store.queries.history import EventRow
from conductor.views.read.moment import moment_of
from conductor.views.read.overview import Overview, overview

_REFRESH = 0.3  # seconds


class Feed:
    """Its events are those after it was made, however much later it is first read."""

    def __init__(self, files: RunFiles) -> None:
        self._files = files
        with moment_of(files) as now:
            self._cursor = history.newest_event(now.db)

    def updates(self, most: int) -> Iterator[tuple[Overview, list[EventRow]]]:
        """The run and its new events, again and again, until no daemon is up."""
        while True:
            with moment_of(self._files) as now:
                run, events = overview(now, most=most), history.events_after(now.db, self._cursor)
            if events:
                self._cursor = events[-1]["id"]
            yield run, events
            if run["state"] != "running":
                return
            time.sleep(_REFRESH)

    def events(self) -> Iterator[EventRow]:
        for _, events in self.updates(most=0):
            yield from events
