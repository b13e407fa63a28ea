"""The one loop that tries something again. `policy/failures/retry.py` says whether and when."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio

from conductor.policy.failures.retry import Kind, Setback, pause_after

T = TypeVar("T")


async def persist(attempt: Callable[[], Awaitable[T | Setback]], relaunches: int, backoff: float) -> T | Setback:
    """Returns the first result, or the setback at which the policy gave up."""
    counts: Counter[Kind] = Counter()
    while True:
        result = await attempt()
        if not isinstance(result, Setback):
            return result
        counts[result.kind] += 1
        pause = pause_after(result, counts, relaunches, backoff)
        if pause is None:
            return result
        await anyio.sleep(pause)
