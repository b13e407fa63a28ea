"""Cuts a record down to a size, for a reader with little room. What is short stays whole, and each cut is named."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from conductor.words import storable

# Bytes as they travel. With the protocol's envelope, a reply stays under 20 kB.
LIMIT = 19_000
_SHORTEST_TEXT = 240  # so that ids and commands stay whole
_FOREMOST = ("questions", "findings", "accept")  # these get more room than other lists
_NEWEST_LAST = ("story", "timeline", "sessions", "logs", "errors")  # these lose their beginning
_MOST_KEYS = 60  # more than any record has; a larger mapping is data, and is cut as a list is


def as_text(record: object) -> str:
    return storable(json.dumps(record, ensure_ascii=False, separators=(",", ":")))


def fits(text: str) -> bool:
    return len(json.dumps(text, ensure_ascii=False).encode()) <= LIMIT


def bounded(record: Mapping[str, Any]) -> str:
    """As JSON. `omitted` counts the entries that each list has lost."""
    room = LIMIT
    while True:
        omitted: Counter[str] = Counter()
        kept = _cut(record, "", room, omitted)
        text = as_text(kept | {"omitted": omitted} if omitted else kept)
        if fits(text) or not room:
            return text
        room = room * 4 // 5


def shortened(text: str, length: int) -> str:
    """The middle goes, since output tends to open with what ran and to end with how it failed."""
    if len(text) <= length:
        return text
    half = length // 2
    return f"{text[:half]}\n[{len(text) - 2 * half} characters are left out]\n{text[-half:]}"


def _cut(value: Any, path: str, room: int, omitted: Counter[str]) -> Any:
    """`room` is for each text and each list by itself."""
    if isinstance(value, str):
        return shortened(value, max(room, _SHORTEST_TEXT))
    if isinstance(value, list | tuple):
        return _cut_list(list(value), path, room, omitted)
    if not isinstance(value, Mapping):
        return value
    if len(value) > _MOST_KEYS:
        return dict(_cut_list(list(value.items()), path, room, omitted, whole=True))
    return {key: _cut(inner, f"{path}.{key}".lstrip("."), room, omitted) for key, inner in value.items()}


def _cut_list(items: list[Any], path: str, room: int, omitted: Counter[str], whole: bool = False) -> list[Any]:
    direction = -1 if path in _NEWEST_LAST else 1
    left = room * 4 if path in _FOREMOST else room
    kept = []
    for item in items[::direction]:
        if left <= 0:
            break
        kept.append(item if whole else _cut(item, path, room, omitted))
        left -= len(as_text(kept[-1]))
    if len(kept) < len(items):
        omitted[path] += len(items) - len(kept)
    return kept[::direction]
