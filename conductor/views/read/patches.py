"""A diff as files and numbered lines, cut into pages of about equal size."""

import codecs
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from conductor.value import Value

# A page's size is reckoned in bytes of HTML: so many for a file's heading, for a line, and for each of its characters.
_PAGE, _HEADING, _LINE, _CHARACTER = 140_000, 1100, 150, 4
_WIDEST = 2000  # characters; a longer line goes on in the next row
_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_REMARKS = {"new file": "added", "deleted file": "deleted", "Binary files": "binary", "new mode": "mode changed"}

Sign = Literal["+", "-", " ", "@"]  # the last begins a hunk, or is git's remark on a line
_SIGNS: dict[str, Sign] = {"+": "+", "-": "-", " ": " "}


class Line(NamedTuple):
    sign: Sign
    old: int | None
    new: int | None
    text: str


class File(Value):
    number: int  # in the diff
    path: str
    remarks: list[str]  # such as "added"
    added: int
    deleted: int
    rows: list[str]  # as git has them; only those that are shown are made into lines

    def lines(self, start: int = 0, stop: int | None = None) -> list[Line]:
        return list(_lines(self.rows, start, len(self.rows) if stop is None else stop))


class Part(NamedTuple):
    """As much of a file as is on one page."""

    file: File
    start: int
    stop: int

    @property
    def lines(self) -> list[Line]:
        return self.file.lines(self.start, self.stop)


class Patch(Value):
    files: list[File]
    pages: list[list[Part]]
    first_pages: list[int]  # of each file, counting from 1
    added: int
    deleted: int


@lru_cache(maxsize=2)
def patch_of(diff: str) -> Patch:
    sections = f"\n{diff}".removesuffix("\n").split("\ndiff --git ")[1:]
    files = [_file(number, section) for number, section in enumerate(sections)]
    pages: list[list[Part]] = [[]]
    first_pages, room = [], _PAGE
    for file in files:
        sizes = [_LINE + _CHARACTER * len(row) for row in file.rows]
        whole = _HEADING + sum(sizes)
        # A file that fits on a page is not split, and no heading stands alone at the foot of one.
        if room < (whole if whole <= _PAGE else _PAGE // 4):
            pages.append([])
            room = _PAGE
        first_pages.append(len(pages))
        start, room = 0, room - _HEADING
        for index, size in enumerate(sizes):
            if size > room:
                pages[-1].append(Part(file, start, index))
                pages.append([])
                start, room = index, _PAGE - _HEADING
            room -= size
        pages[-1].append(Part(file, start, len(sizes)))
    return Patch(files, pages, first_pages, sum(file.added for file in files), sum(file.deleted for file in files))


def _file(number: int, section: str) -> File:
    head, found, body = section.partition("\n@@ ")
    names, *headers = head.split("\n")
    # Without a rename, the first line holds the same name twice.
    path = _unquoted(names[len(names) // 2 + 1 :]).removeprefix("b/")
    remarks = []
    for header in headers:
        remarks += [remark for opening, remark in _REMARKS.items() if header.startswith(opening)]
        if header.startswith("rename from "):
            remarks.append(f"moved from {_unquoted(header.removeprefix('rename from '))}")
        if header.startswith("rename to "):
            path = _unquoted(header.removeprefix("rename to "))
    rows = _rows(f"@@ {body}") if found else []
    return File(number, path, remarks, body.count("\n+"), body.count("\n-"), rows)


def _unquoted(name: str) -> str:
    """Git writes an odd name as a C string."""
    if not (name.startswith('"') and name.endswith('"')):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")


def _rows(hunks: str) -> list[str]:
    rows = hunks.split("\n")
    return rows if max(map(len, rows)) <= _WIDEST else [piece for row in rows for piece in _wrapped(row)]


def _wrapped(row: str) -> list[str]:
    """What goes on in another row has a line break for its first character, which no row of git's can have."""
    starts = range(1 + _WIDEST, len(row.removesuffix("\r")), _WIDEST)
    return [row[: 1 + _WIDEST], *(f"\n{row[0]}{row[start : start + _WIDEST]}" for start in starts)]


def _lines(rows: list[str], start: int, stop: int) -> Iterator[Line]:
    """The rows before `start` are only counted."""
    old = new = 0
    for index, row in enumerate(rows[:stop]):
        mark = row[:1]
        is_old, is_new = mark in ("-", " "), mark in ("+", " ")
        if index >= start:
            yield _line(row, old if is_old else None, new if is_new else None)
        old, new = old + is_old, new + is_new
        if mark == "@" and (hunk := _HUNK.match(row)):
            old, new = int(hunk[1]), int(hunk[2])


def _line(row: str, old: int | None, new: int | None) -> Line:
    row = row.removeprefix("\n")
    sign = _SIGNS.get(row[:1], "@")
    return Line(sign, old, new, row if sign == "@" else row[1:].removesuffix("\r"))
