"""Reading an agent's output, which may be huge, cut short or of a shape that no adapter expects."""

import json
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any

from conductor.agents.adapter import Usage
from conductor.value import Value
from conductor.words import plain, storable

# Too low loses an answer that holds a whole plan; too high lets one line fill the daemon's memory.
LONGEST_LINE = 8 * 1024 * 1024
# No count, price or time is this large, and everything below it fits a SQLite integer.
_LARGEST_NUMBER = 1e15


class Event(Value):
    """A JSON value in which whatever is missing, or of another type than was asked for, reads as empty."""

    value: Any = None

    @classmethod
    def parse(cls, line: str) -> "Event":
        try:
            return cls(json.loads(line))
        except (ValueError, RecursionError):
            return cls()

    def __getitem__(self, key: str) -> "Event":
        return Event(self.value.get(key) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Event"]:
        """The items of a list, or the values of an object."""
        items = self.value.values() if isinstance(self.value, dict) else self.value
        return map(Event, items if isinstance(self.value, dict | list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def text(self) -> str:
        # JSON can spell half of a surrogate pair, which neither SQLite nor a terminal takes.
        return storable(self.value) if isinstance(self.value, str) else ""

    @property
    def number(self) -> float | None:
        return self.value if type(self.value) in (int, float) and 0 <= self.value < _LARGEST_NUMBER else None

    @property
    def object(self) -> Mapping[str, Any] | None:
        return self.value if isinstance(self.value, dict) else None

    def total(self, *keys: str) -> int:
        return int(sum(self[key].number or 0 for key in keys))


def events_in(path: Path) -> Iterator[Event]:
    """Each line that holds a JSON object. A file that cannot be read holds none."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
            starts_a_line = True
            while piece := file.readline(LONGEST_LINE):
                if starts_a_line and piece.startswith("{") and (event := Event.parse(piece)):
                    yield event
                starts_a_line = piece.endswith("\n")
    except OSError:
        return


def end_of(path: Path, size: int = 16 * 1024) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - size))
            return file.read(size).decode("utf-8-sig", errors="replace").strip()
    except OSError:
        return ""


def written_last(path: Path, other: Path) -> bool:
    """For a program that shows its retries on standard error: whether no event has followed them."""
    try:
        return not other.exists() or path.stat().st_mtime >= other.stat().st_mtime
    except OSError:
        return False


def brief(text: str) -> str:
    """One line, short enough for a status table."""
    return " ".join(plain(text[:2000]).split())[:400].rstrip(".")


def spent_since(before: Usage, total: Usage) -> Usage:
    """One turn's share of a total that grows across resumes. A total that fell has started again from zero."""
    tokens = total.tokens - before.tokens if total.tokens >= before.tokens else total.tokens
    cost = total.cost_usd
    if cost is not None and before.cost_usd is not None and cost >= before.cost_usd:
        cost -= before.cost_usd
    return Usage(cost, tokens)


def fullest(windows: Iterable[tuple[float | None, float | None]]) -> tuple[float | None, float | None]:
    """Of a quota's windows, each a share used and when it resets, the one nearest its end."""
    return max((window for window in windows if window[0] is not None), key=itemgetter(0), default=(None, None))


def describe_call(tool: str, arguments: Event) -> str:
    """A tool's name and what it was aimed at."""
    aims = (arguments[key].text for key in ("command", "file_path", "filePath", "pattern", "path", "url", "query"))
    return f"{tool} {next(filter(None, aims), '')}".strip()
