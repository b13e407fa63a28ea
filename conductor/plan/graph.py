"""How tasks stand to each other: what waits for what, and which touch the same files. Nothing here recurses."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from graphlib import TopologicalSorter
from itertools import pairwise

from conductor.plan.model import Task

Node = str | float  # a task's id, or the start of the phase with that number


def chain_lengths(tasks: Iterable[Task]) -> dict[str, int]:
    """The longest chain of tasks that wait behind each through `needs`: 0 if none waits for it."""
    needs = {task.id: task.needs for task in tasks}
    lengths = dict.fromkeys(needs, 0)
    for task_id in reversed(list(TopologicalSorter(needs).static_order())):
        for need in needs.get(task_id, ()):
            if need in lengths:
                lengths[need] = max(lengths[need], lengths[task_id] + 1)
    return lengths


def waits(tasks: Iterable[Task]) -> dict[Node, list[Node]]:
    """What each task waits for. A phase is a node of its own, which keeps the graph linear in size."""
    graph: dict[Node, list[Node]] = {}
    phases: dict[float, list[Node]] = {}
    for task in tasks:
        graph[task.id] = list(task.needs)
        if task.phase is not None:
            graph[task.id].append(task.phase)
            phases.setdefault(task.phase, []).append(task.id)
    graph.update({later: phases[earlier] for earlier, later in pairwise(sorted(phases))})
    return graph


def cycles(graph: Mapping[Node, Sequence[Node]]) -> Iterator[list[Node]]:
    """Paths whose last node waits for their first. Without that last step of each, the graph has no cycle."""
    finished: set[Node] = set()
    for start in graph:
        if start in finished:
            continue
        path, depths, ahead = [start], {start: 0}, [iter(graph[start])]
        while path:
            node = next(ahead[-1], None)
            if node is None:
                ahead.pop()
                finished.add(path[-1])
                del depths[path.pop()]
            elif node in depths:
                yield path[depths[node] :]
            elif node in graph and node not in finished:
                depths[node] = len(path)
                path.append(node)
                ahead.append(iter(graph[node]))


def longest_chain(tasks: Iterable[Task]) -> list[str]:
    """The most tasks that have to run one after another, through needs and phases, first to last."""
    graph = waits(tasks)
    lengths: dict[Node, int] = {}
    for node in TopologicalSorter(graph).static_order():
        own = isinstance(node, str) and node in graph
        lengths[node] = own + max((lengths[need] for need in graph.get(node, ())), default=0)
    chain = []
    choices: Sequence[Node] = list(graph)
    while choices:
        node = max(choices, key=lengths.__getitem__)
        if isinstance(node, str) and node in graph:
            chain.append(node)
        choices = graph.get(node, ())
    return chain[::-1]


def matches(globs: Sequence[str], path: str) -> bool:
    """Whether a glob names the path or a folder above it. Globs start at the root; `**` is any number of folders."""
    return any(_covers(_parts(glob), _parts(path)) for glob in globs)


def overlap(a: Sequence[str], b: Sequence[str]) -> bool:
    """Whether two `files` lists might name the same file. In doubt, they do."""
    return any(_might_meet(_parts(one), _parts(other)) for one in a for other in b)


@lru_cache(maxsize=4096)
def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in posixpath.normpath(path).split("/") if part not in ("", "."))


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)  # equal first, for a file called `[id].tsx`


def _covers(glob: tuple[str, ...], path: tuple[str, ...]) -> bool:
    reached = {0}
    for pattern in glob:
        if pattern == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {depth + 1 for depth in reached if depth < len(path) and _fits(path[depth], pattern)}
        if not reached:
            return False
    return True


def _might_meet(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    for left, right in zip(one, other, strict=False):
        if "**" in (left, right):
            return True
        if not _names_might_meet(left, right):
            return False
    return True


@lru_cache(maxsize=4096)
def _fixed_ends(pattern: str) -> tuple[str, str] | None:
    """The text before a pattern's first wildcard and after its last, or None for a plain name."""
    signs = [index for index, character in enumerate(pattern) if character in "*?[]"]
    return (pattern[: signs[0]], pattern[signs[-1] + 1 :]) if signs else None


def _names_might_meet(left: str, right: str) -> bool:
    ours, theirs = _fixed_ends(left), _fixed_ends(right)
    if ours and theirs:
        starts_agree = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
        return starts_agree and (ours[1].endswith(theirs[1]) or theirs[1].endswith(ours[1]))
    if ours or theirs:
        return _fits(right, left) if ours else _fits(left, right)
    return left == right
