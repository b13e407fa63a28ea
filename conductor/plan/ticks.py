"""Writes a finished task back into the plan that it came from, in that format's own way."""

from collections.abc import Callable
from pathlib import PurePosixPath

from conductor.plan.files import BOM, decode, encoding_of, read_bytes, with_newlines
from conductor.plan.formats import Mark, Source, format_named
from conductor.plan.model import Plan
from conductor.plan.problems import PlanError
from conductor.plan.secrets import secrets_of

Read = Callable[[str], bytes | None]


def tick(plan: Plan, task_id: str, read: Read, done: bool = True) -> dict[str, bytes | None]:
    """The files that change, by their path from the root: new bytes, or None to delete.

    `read` gives a file as it is in the tree that is about to land. The task is looked up there by its id, so its line
    may have moved. If it was added after the branch was cut, the user's own file is taken, with the branch's ticks.
    A plan that git does not track, or that can no longer be read, is left alone.
    """
    origins = plan.origins.get(task_id, ())
    if not origins or PurePosixPath(path := origins[0][0]).is_absolute():
        return {}
    if plan.format == "lattice":
        return _move(path, read, done)
    data, ids = read(path), frozenset(name for _, name in origins)
    try:
        if data is None:
            is_new_file = done and any(read(other) is not None for other in ticked_files(plan))
            ticked = _from_users_file(plan, path, None, ids) if is_new_file else None
        else:
            ticked = _marked(plan, path, data, ids, done)
            if done and ticked == data == _marked(plan, path, data, ids, False):
                ticked = _from_users_file(plan, path, data, ids)
    except PlanError:
        return {}
    return {path: ticked} if ticked not in (None, data) else {}


def _from_users_file(plan: Plan, path: str, landed: bytes | None, ids: frozenset[str]) -> bytes | None:
    """None where that would land a secret, or take a line off the branch, such as one that a sync brought in."""
    own = read_bytes(plan.root / path)
    text = decode(own, path)
    if _marked(plan, path, own, ids, True) == own or secrets_of(plan).masked(text) != text:
        return None
    if landed is None:
        return _marked(plan, path, own, ids, True)
    earlier = frozenset(_ticked_in(plan, path, landed))

    def lines_of(data: bytes) -> set[str]:
        """Ticks aside, and the comma that JSON needs before a new item."""
        return {line.rstrip(", \t") for line in decode(_marked(plan, path, data, earlier, False), path).splitlines()}

    return _marked(plan, path, own, ids | earlier, True) if lines_of(landed) - {""} <= lines_of(own) else None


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
