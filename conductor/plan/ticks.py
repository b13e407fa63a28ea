"""Writes a finished task back into the plan that it came from, in that format's own way."""

from collections.abc import Callable
from pathlib import PurePosixPath

from conductor.plan.files import BOM, decode, encoding_of
from conductor.plan.formats import Mark, format_named
from conductor.plan.model import Plan
from conductor.plan.problems import PlanError

Read = Callable[[str], bytes | None]


def tick(plan: Plan, task_id: str, read: Read, done: bool = True) -> dict[str, bytes | None]:
    """The files that change, by their path from the root: new bytes, or None to delete.

    `read` gives a file as it is in the tree that is about to land. The task is looked up there by its id, so its line
    may have moved. A file that is absent, or can no longer be read, is left alone.
    """
    origins = plan.origins.get(task_id, ())
    if not origins or PurePosixPath(path := origins[0][0]).is_absolute():
        return {}
    if plan.format == "lattice":
        return _move(path, read, done)
    if (data := read(path)) is None:
        return {}
    try:
        text = decode(data, path)
        ticked = format_named(plan.format).tick(text, Mark(frozenset(name for _, name in origins), done, plan.tag))
    except PlanError:
        return {}
    encoding = encoding_of(data)
    start = BOM if data.startswith(BOM.encode(encoding)) else ""
    return {path: (start + ticked).encode(encoding)} if ticked != text else {}


def _move(path: str, read: Read, done: bool) -> dict[str, bytes | None]:
    from conductor.plan.formats.lattice import path_when

    old, new = path_when(path, not done), path_when(path, done)
    data = read(old)
    return {} if data is None or read(new) is not None else {old: None, new: data}
