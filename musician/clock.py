"""Time that counts against a limit."""

import time
from collections.abc import Callable


class AwakeClock:
    """Seconds for which its process was running. The process reads it at least once a `tick`.

    A longer gap means that the machine slept, the process was frozen or the database was locked. That is nobody's
    fault, so it counts as one tick.
    """

    def __init__(self, tick: float, source: Callable[[], float] = time.monotonic) -> None:
        self.tick = tick
        self._source = source
        self._last = source()
        self._awake = 0.0

    def now(self) -> float:
        reading = self._source()
        gap, self._last = reading - self._last, reading
        self._awake += gap if gap <= 2 * self.tick else self.tick
        return self._awake
