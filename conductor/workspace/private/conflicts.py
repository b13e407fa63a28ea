"""Lays out a conflict in a workspace, and tells whether it has been resolved.

A conflict is open until a save finds its file without markers and not equal to one side. From then on it is settled,
and whatever happens to that file is ordinary work. Text that only looks like markers is never a conflict.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from conductor.workspace import trees
from conductor.workspace.git import git_bytes
from conductor.workspace.private.folder import Folder

_MARKER = re.compile(rb"(?m)^(?:(?:<{7}|>{7}|\|{7})(?= |\r?$)|={7}(?=\r?$))")
_LARGEST_TEXT = 32 * 2**20


def lay_out(folder: Folder, sides: Mapping[str, list[str]]) -> None:
    """Gives the workspace an index in which these paths are unmerged, so that `git status` shows them."""
    lines = []
    for path, entries in sides.items():
        lines.append(f"0 {'0' * len(folder.record.base)}\t{path}\0")
        lines += [f"{entry} {stage}\t{path}\0" for stage, entry in zip(trees.STAGES, entries, strict=False) if entry]
    with folder.outside.draft() as draft:
        draft.git("update-index", "-z", "--index-info", feed="".join(lines))
        folder.give_index(draft.index)


def marked(
    folder: Folder, changed: Iterable[str], sides: Mapping[str, list[str]], labels: list[str], unmerged: Collection[str]
) -> list[str]:
    """The files that still hold the markers of a conflict.

    `labels` are the words on the markers that Conductor wrote, which are known wherever they were moved.
    `unmerged` are the files of a merge that the musician began itself.
    """
    labelled = re.compile(rf"(?m)^[<>]{{7,}} ({'|'.join(labels)})".encode())
    found = []
    for path in changed:
        if not labels and path not in sides and path not in unmerged:
            continue
        content = _text_of(folder.path / path)
        if path in sides:
            has_markers = bool(_markers_in(content) - _markers_of_both(folder, sides[path]))
        else:
            has_markers = path in unmerged and bool(_markers_in(content))
        if has_markers or (labels and labelled.search(content)):
            found.append(path)
    return found


def one_sided(root: Path, tree: str, sides: Mapping[str, list[str]]) -> list[str]:
    """The files of a conflict that are one side's alone."""
    entries = trees.entries_of(root, tree) if sides else {}
    return [path for path, both in sides.items() if any(both[:2]) and entries.get(path, trees.ABSENT) in both[:2]]


def _markers_of_both(folder: Folder, entries: list[str]) -> Counter[bytes]:
    """The lines like markers that the two sides bring with them, such as a heading's underline."""

    def count(entry: str) -> Counter[bytes]:
        is_file = entry.startswith("100")
        return _markers_in(git_bytes(folder.lender.root, "cat-file", "blob", entry[7:])) if is_file else Counter()

    branch, change, *ancestor = map(count, entries)  # the snapshots of 0.1.0 name no ancestor
    return branch | change | (branch + change - ancestor[0] if ancestor else Counter())


def _markers_in(content: bytes) -> Counter[bytes]:
    return Counter(_MARKER.findall(content))


def _text_of(path: Path) -> bytes:
    with contextlib.suppress(OSError):
        if not path.is_symlink() and path.stat().st_size <= _LARGEST_TEXT:
            content = path.read_bytes()
            return b"" if b"\0" in content[:8000] else content
    return b""
