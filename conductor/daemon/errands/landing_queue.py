"""The order in which tasks land.

Each is checked on top of those ahead of it, on the bet that they will land. When one of them fails or is rebuilt, all
that stand behind it are outdated, and start again.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import anyio


class Place:
    def __init__(self, queue: "LandingQueue") -> None:
        self._queue = queue
        self._decided = False
        self._commit: str | None = None
        self._scope: anyio.CancelScope | None = None
        self.outdated = False

    async def base(self) -> str | None:
        """Begins an attempt. The commit to build on; None for the branch's tip."""
        self._withdraw(decided=False)
        while not all(place._decided for place in self._ahead()):
            await self._queue.change()
        self.outdated = False
        return next((place._commit for place in reversed(self._ahead()) if place._commit), None)

    def offer(self, commit: str | None) -> None:
        """What those behind should build on. With None, they leave this one out."""
        if not self.outdated:
            self._withdraw(decided=True)
            self._commit = commit

    @contextmanager
    def until_outdated(self) -> Iterator[None]:
        with anyio.CancelScope() as self._scope:
            if self.outdated:
                self._scope.cancel()
            yield

    async def turn(self) -> None:
        """Until all ahead have left, or it is outdated."""
        while self._ahead() and not self.outdated:
            await self._queue.change()

    def landed(self) -> None:
        """Its commit is the tip, so what was built on it stands."""
        self._commit = None

    def _ahead(self) -> list["Place"]:
        return self._queue.places[: self._queue.places.index(self)]

    def _withdraw(self, decided: bool) -> None:
        if self._commit:
            for place in self._queue.places[len(self._ahead()) + 1 :]:
                place._outdate()
        self._commit, self._decided = None, decided
        self._queue.announce()

    def _outdate(self) -> None:
        self._commit, self._decided, self.outdated = None, False, True
        if self._scope:
            self._scope.cancel()


class LandingQueue:
    def __init__(self) -> None:
        self.places: list[Place] = []
        self._changed = anyio.Event()

    @contextmanager
    def join(self) -> Iterator[Place]:
        place = Place(self)
        self.places.append(place)
        try:
            yield place
        finally:
            place._withdraw(decided=True)
            self.places.remove(place)

    async def change(self) -> None:
        await self._changed.wait()

    def announce(self) -> None:
        self._changed.set()
        self._changed = anyio.Event()
