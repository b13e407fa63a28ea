"""A stretch of a log, found by its offset, so that a log of any size can be read from any place."""

import io
from pathlib import Path
from typing import BinaryIO, NamedTuple

from conductor.store.files import RunFiles
from conductor.store.queries.history import SessionRow
from conductor.value import Value
from conductor.views.read.transcript import ERRORS, LONGEST_LINE, output_of, remarks_in
from conductor.views.text import last_drawn

# Bytes. An agent's events are mostly markup, so a window on them is wider.
_TEXT_WIDTH, _EVENTS_WIDTH = 24_000, 96_000
_LONGEST_TEXT_LINE = 4000  # a longer one is cut between two windows
_LONGEST_REMARK = 12_000  # characters
_SEARCHED_AT_ONCE = 4_000_000


class Passage(NamedTuple):
    kind: str  # as in `Said`
    text: str
    goes_on_at: int | None = None  # the offset of its event, if the text is cut


class Window(Value):
    passages: list[Passage]
    at: int
    start: int
    stop: int
    size: int
    earlier: int | None
    later: int | None


class Log(Value):
    """One of the ways to read what a session wrote."""

    path: Path
    session: SessionRow
    narrated: bool

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def window(self, at: int | None, width: int | None = None) -> Window:
        """The lines that begin within one width of `at`. With none, the last of them."""
        width = width or (_EVENTS_WIDTH if self.narrated else _TEXT_WIDTH)
        with self._open() as file:
            size = file.seek(0, io.SEEK_END)
            at = max(0, size - width) if at is None else min(at, size)
            start, stop = self._boundary(file, at, size), self._boundary(file, at + width, size)
            file.seek(start)
            passages = self._passages(file.read(stop - start), start)
        return Window(
            passages, at, start, stop, size, max(0, at - width) if at else None, stop if stop < size else None
        )

    def find(self, words: str, after: int) -> int | None:
        """Where the words next stand."""
        sought = words.encode(errors="replace")
        with self._open() as file:
            for start in range(after, self.size, _SEARCHED_AT_ONCE):
                file.seek(start)
                if (index := file.read(_SEARCHED_AT_ONCE + len(sought)).find(sought)) >= 0:
                    return start + index
        return None

    def line_start(self, offset: int) -> int:
        with self._open() as file:
            start = file.seek(max(0, offset - self._longest_line))
            return start + file.read(offset - start).rfind(b"\n") + 1

    @property
    def _longest_line(self) -> int:
        return LONGEST_LINE if self.narrated else _LONGEST_TEXT_LINE

    def _open(self) -> BinaryIO:
        return self.path.open("rb") if self.path.exists() else io.BytesIO()

    def _boundary(self, file: BinaryIO, offset: int, size: int) -> int:
        """The first start of a line from the offset on or, inside a very long line, of a character."""
        if offset == 0 or offset >= size:
            return min(offset, size)
        file.seek(offset - 1)
        rest = file.readline(self._longest_line)
        if len(rest) < self._longest_line or rest.endswith(b"\n"):
            return file.tell()
        return offset + next((index for index, byte in enumerate(rest[1:5]) if byte & 0xC0 != 0x80), 0)

    def _passages(self, stretch: bytes, offset: int) -> list[Passage]:
        if not self.narrated:
            lines = stretch.decode(errors="replace").removesuffix("\n").split("\n")
            text = "\n".join(last_drawn(line) for line in lines)
            return [Passage("output", text)] if stretch else []
        passages = []
        for line in stretch.split(b"\n"):
            for kind, text in remarks_in(line.decode(errors="replace"), self.session):
                passages.append(Passage(kind, text[:_LONGEST_REMARK], offset if text[_LONGEST_REMARK:] else None))
            offset += len(line) + 1
        return passages


def logs_of(files: RunFiles, session: SessionRow) -> dict[str, Log]:
    """By name, the most readable first."""
    output = output_of(files, session)
    logs = {"output": Log(output, session, narrated=False)}
    if session["adapter"] not in (None, "command"):
        logs = {"conversation": Log(output, session, narrated=True), **logs}
    if (errors := Log(output.with_name(ERRORS), session, narrated=False)).size:
        logs["stderr"] = errors
    return logs
