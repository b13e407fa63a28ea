"""Writes a finished task back into the plan that it came from, in that format's own way."""

from collections.abc import Callable
from pathlib import PurePosixPath

from conductor.plan.files import BOM, decode, encoding_of, read_bytes, with_newlines
from conductor.plan.formats import Mark, Source, format_named
from conductor.plan.model import Plan
from conductor.plan.problems import PlanError

Read = Callable[[str], bytes | None]


def tick(plan: Plan, task_id: str, read: Read, done: bool = True) -> dict[str, bytes | None]:
    """The files that change, by their path from the root: new bytes, or None to delete.

    `read` gives a file as it is in the tree that is about to land. The task is looked up there by its id, so its line
    may have moved. If it was added after the branch was cut, the user's own file is taken, with the branch's ticks.
    A file that is absent, or can no longer be read, is left alone.
    """
    origins = plan.origins.get(task_id, ())
    if not origins or PurePosixPath(path := origins[0][0]).is_absolute():
        return {}
    if plan.format == "lattice":
        return _move(path, read, done)
    if (data := read(path)) is None:
        return {}
    ids = frozenset(name for _, name in origins)
    try:
        ticked = _marked(plan, path, data, ids, done)
        is_missing = ticked == data == _marked(plan, path, data, ids, not done)
        if is_missing and done:
            newer = read_bytes(plan.root / path)
            if _marked(plan, path, newer, ids, True) != newer:
                ticked = _marked(plan, path, newer, ids | _ticked_in(plan, path, data), True)
    except PlanError:
        return {}
    return {path: ticked} if ticked != data else {}


def ticked_files(plan: Plan) -> set[str]:
    """All that `tick` may change."""
    paths = {origins[0][0] for origins in plan.origins.values() if origins}
    if plan.format != "lattice":
        return paths
    from conductor.plan.formats.lattice import path_when

    return {path_when(path, done) for path in paths for done in (True, False)}


def _marked(plan: Plan, path: str, data: bytes, ids: frozenset[str], done: bool) -> bytes:
    text = format_named(plan.format).tick(decode(data, path), Mark(ids, done, plan.tag, plan.statuses))
    encoding = encoding_of(data)
    start = BOM if data.startswith(BOM.encode(encoding)) else ""
    return (start + text).encode(encoding)


def _ticked_in(plan: Plan, path: str, data: bytes) -> set[str]:
    source = Source(plan.root / path, plan.root, with_newlines(decode(data, path)), plan.tag)
    return {entry.id for entry in format_named(plan.format).read(source).entries if entry.done}


def _move(path: str, read: Read, done: bool) -> dict[str, bytes | None]:
    from conductor.plan.formats.lattice import path_when

    old, new = path_when(path, not done), path_when(path, done)
    data = read(old)
    return {} if data is None or read(new) is not None else {old: None, new: data}
