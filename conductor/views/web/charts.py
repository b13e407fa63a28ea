"""Where each shape stands in the dependency graph and in the timeline."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from conductor.store.queries.history import SessionRow
from conductor.store.schema import seconds_of
from conductor.views.read.graph import columns_of

SPAN_COLOURS = {"musician": "cyan", "check": "green", "helper or hook": "magenta", "failed": "red", "stopped": "dim"}
_MOST_LABELLED, _MOST_EDGES = 60, 800


class Size(NamedTuple):
    """Of a node and the gaps around it, in pixels."""

    width: int
    height: int
    across: int
    down: int
    rows: int  # a taller column is folded into several


_ROOMY, _DENSE = Size(168, 50, 48, 14, 10), Size(16, 16, 24, 6, 20)


class Graph(NamedTuple):
    places: dict[str, tuple[int, int]]
    edges: list[str]  # as SVG paths
    edges_left_out: int
    node: Size
    labelled: bool
    width: int
    height: int


class Span(NamedTuple):
    session: SessionRow
    kind: str
    left: float  # in percent, as is the width
    width: float
    seconds: float


class Timeline(NamedTuple):
    lanes: dict[str, list[Span]]
    began: str
    seconds: float


def graph(needs: dict[str, list[str]], phases: dict[str, float | None]) -> Graph:
    size = _ROOMY if len(phases) <= _MOST_LABELLED else _DENSE
    numbers, columns = columns_of(needs, phases), defaultdict(list)
    for task_id in phases:
        columns[numbers.get(task_id, 0)].append(task_id)
    pitch, tallest = size.height + size.down, min(size.rows, max(map(len, columns.values()), default=0))
    places: dict[str, tuple[int, int]] = {}
    left = 2

    def pull(task_id: str) -> float:
        """A task stands near what it needs, so that few edges cross."""
        return fmean([places[other][1] for other in needs[task_id] if other in places] or [0])

    for _, column in sorted(columns.items()):
        rows = min(len(column), size.rows)
        top = 2 + (tallest - rows) * pitch // 2
        for index, task_id in enumerate(sorted(column, key=pull)):
            places[task_id] = (left + index // rows * (size.width + size.down), top + index % rows * pitch)
        left = max(places[task_id][0] for task_id in column) + size.width + size.across
    pairs = [(needed, task_id) for task_id in phases for needed in needs[task_id]]
    edges = [_edge(places[needed], places[task_id], size) for needed, task_id in pairs[:_MOST_EDGES]]
    width, height = left - size.across + 2, tallest * pitch - size.down + 4
    return Graph(places, edges, len(pairs) - len(edges), size, size is _ROOMY, width, height)


def _edge(source: tuple[int, int], target: tuple[int, int], size: Size) -> str:
    x, y = source[0] + size.width, source[1] + size.height // 2
    end_x, end_y = target[0], target[1] + size.height // 2
    bend = end_x - size.across // 2
    return f"M{x} {y}H{max(x, end_x - size.across)}C{bend} {y} {bend} {end_y} {end_x} {end_y}"


def timeline(sessions: Mapping[str, Sequence[SessionRow]], last_seen: str | None) -> Timeline:
    """`last_seen` is when the daemon ended, if it has. Open sessions are drawn up to then."""
    now = seconds_of(last_seen) if last_seen else time.time()

    def end_of(session: SessionRow) -> float:
        return seconds_of(session["ended_at"]) if session["ended_at"] else max(now, seconds_of(session["started_at"]))

    every = [session for own in sessions.values() for session in own]
    if not every:
        return Timeline({}, "", 0)
    began = min(session["started_at"] for session in every)
    whole = max(max(map(end_of, every)) - seconds_of(began), 0.001)

    def span(session: SessionRow) -> Span:
        start = seconds_of(session["started_at"])
        took = end_of(session) - start
        left = round(99.6 * (start - seconds_of(began)) / whole, 2)
        return Span(session, kind_of(session), left, round(max(99.6 * took / whole, 0.4), 2), took)

    return Timeline({task_id: [*map(span, own)] for task_id, own in sessions.items()}, began, whole)


def kind_of(session: SessionRow) -> str:
    if session["outcome"] == "stopped":
        return "stopped"
    if session["ended_at"] and session["exit_status"] != 0 and session["outcome"] != "lingered":
        return "failed"
    return session["role"] if session["role"] in SPAN_COLOURS else "helper or hook"
