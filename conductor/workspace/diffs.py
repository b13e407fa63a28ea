"""Fits a change of any size into a prompt, so that no long file crowds the others out."""

import re
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path

from conductor.value import Value
from conductor.workspace.git import fields, git, git_bytes, readable

_GENERATED = (
    *("*.lock", "*.lockb", "*.lockfile", "*-lock.json", "*.lock.json", "*-lock.yaml", "*shrinkwrap.json", "go.sum"),
    *("*.min.js", "*.min.css", "*.map", "*.snap", "*.pb.go", "*_pb2.py", "*.generated.*"),
)
_CUT = "\n[The rest of this file's diff is cut.]\n"


class Diff(Value):
    files: tuple[str, ...] = ()  # each with the size of its change; generated ones come last
    shown: str = ""
    whole: str = ""  # empty if all of it is shown


class _File(Value):
    path: str
    size: str
    patch: str

    @property
    def generated(self) -> bool:
        return any(fnmatchcase(self.path.rpartition("/")[2], pattern) for pattern in _GENERATED)


def fitted(folder: Path, base: str, commit: str, room: int) -> Diff:
    """`room` is in characters. Files that people write share it evenly, and generated ones get what is left."""
    files = _files(folder, base, commit)
    written, generated = [file for file in files if not file.generated], [file for file in files if file.generated]
    shown = _within(written, room)
    shown += _within(generated, room - len(shown))
    whole = "".join(file.patch for file in written + generated)
    names = tuple(f"{file.path} ({file.size})" for file in written + generated)
    return Diff(names, shown, "" if shown == whole else whole)


def _within(files: list[_File], room: int) -> str:
    """Short patches are served first, so that what they leave of their share goes to the long ones."""
    shown = {}
    for served, file in enumerate(sorted(files, key=lambda file: len(file.patch))):
        shown[file.path] = _start_of(file.patch, room // (len(files) - served))
        room -= len(shown[file.path])
    return "".join(shown[file.path] for file in files)


def _start_of(patch: str, room: int) -> str:
    if len(patch) <= room:
        return patch
    lines = patch[: max(0, room - len(_CUT))].rpartition("\n")[0]
    return lines + _CUT if lines else ""


def _files(folder: Path, base: str, commit: str) -> list[_File]:
    command, span = ("diff-tree", "-r", "-M"), ("--end-of-options", base, commit, "--")
    text = git_bytes(folder, *command, "--patch", *span).decode(errors="replace")
    sections = re.split(r"(?m)^(?=diff --git )", text)[1:]
    # A file that became a link has two sections, under the same first line.
    patches = ["".join(parts) for _, parts in groupby(sections, key=lambda section: section.partition("\n")[0])]
    items = iter(fields(git(folder, *command, "--numstat", "-z", *span)))
    files = []
    for patch in patches:
        added, deleted, path = next(items).split("\t", 2)
        size = "binary" if added == "-" else f"+{added} -{deleted}"
        if not path:
            size, path = f"{size}, moved from {next(items)}", next(items)
        files.append(_File(readable(path), readable(size), patch))
    return files
