"""What a daemon knows of time. None of it is stored: time when no daemon was up counts against nobody."""

import heapq
import math


class Timers:
    def __init__(self) -> None:
        self._heap: list[tuple[float, str]] = []
        self._due: dict[str, float] = {}

    def set(self, key: str, when: float) -> None:
        """Keeps the earlier of two times. A task that is woken too early sets its timer again."""
        if when < self._due.get(key, math.inf):
            self._due[key] = when
            heapq.heappush(self._heap, (when, key))

    def drop(self, key: str) -> None:
        self._due.pop(key, None)
        if len(self._heap) > 2 * len(self._due) + 1000:
            self._heap = sorted((when, key) for key, when in self._due.items())

    def pop_due(self, now: float) -> list[str]:
        due = []
        while self._heap and self._heap[0][0] <= now:
            when, key = heapq.heappop(self._heap)
            if self._due.get(key) == when:
                del self._due[key]
                due.append(key)
        return due

    def next(self) -> float | None:
        return self._heap[0][0] if self._heap else None


class Stopwatches:
    """How long something has been seen to stay the same."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[object, float]] = {}

    def read(self, key: str, value: object, now: float) -> float:
        if key not in self._seen or self._seen[key][0] != value:
            self._seen[key] = (value, now)
        return now - self._seen[key][1]

    def drop(self, key: str) -> None:
        self._seen.pop(key, None)


class Clocks:
    def __init__(self) -> None:
        self.timers = Timers()
        self.ages = Stopwatches()  # of tasks in their state, and of the run's questions
        self.silences = Stopwatches()  # of tasks' heartbeats
        self.session_silences = Stopwatches()

    def drop(self, task_id: str) -> None:
        for clock in (self.timers, self.ages, self.silences):
            clock.drop(task_id)
