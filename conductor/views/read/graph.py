"""Where each task stands in a drawing of the plan."""

from collections import defaultdict
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise


def columns_of(needs: dict[str, list[str]], phases: dict[str, float | None]) -> dict[str | float, int]:
    """Each task stands to the right of all that it waits for. A phase is a node that takes no room."""
    earlier = {later: phase for phase, later in pairwise(sorted({p for p in phases.values() if p is not None}))}
    before: dict[str | float, list[str | float]] = defaultdict(list)
    for task_id, phase in phases.items():
        before[task_id] += [*needs[task_id], *([earlier[phase]] if phase in earlier else [])]
        if phase is not None:
            before[phase].append(task_id)
    columns: dict[str | float, int] = {}
    with suppress(CycleError):  # through removed tasks
        for node in TopologicalSorter(before).static_order():
            columns[node] = max((columns[other] for other in before.get(node, ())), default=-1) + isinstance(node, str)
    return columns
