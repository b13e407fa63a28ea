"""What the formats with fields share: forgiving access to values, and edits to JSON that touch nothing else."""

import math
import re
from collections.abc import Mapping
from typing import Any

from conductor.plan.formats import Source, paragraphs
from conductor.plan.problems import Location, Problems
from conductor.plan.syntax import Document
from conductor.plan.syntax.json import parse_json, spans

Record = dict[str, Any]

PRIORITIES = {"critical": 0, "high": 1, "medium": 2, "low": 3}


def json_of(source: Source) -> Document:
    return parse_json(source.text, source.shown, Problems())


def records(document: Document, location: Location) -> list[Record]:
    """The tasks at a place in a document. Refuses any that has no id."""
    found = document.data
    for step in location:
        found = found.get(step) if isinstance(found, dict) else None
    found = found if isinstance(found, list) else []
    for index, record in enumerate(found):
        if not isinstance(record, dict) or not words(record.get("id")):
            document.report((*location, index), f"task {index + 1} has no id; give it one")
    document.problems.refuse()
    return list(found)


def words(value: object) -> str:
    """Any field as text. A list becomes bullets."""
    if isinstance(value, list):
        return "\n".join(f"- {words(each)}" for each in value)
    if isinstance(value, dict):
        return "; ".join(f"{key}: {words(each)}" for key, each in value.items())
    return "" if value is None else str(value).strip()


def ids(value: object) -> list[str]:
    return [name for each in (value if isinstance(value, list) else words(value).split(",")) if (name := words(each))]


def number(value: object, default: float) -> float:
    try:
        found = float(words(value).lstrip("Pp"))
    except ValueError:
        return default
    return found if math.isfinite(found) else default


def priority(value: object, default: float) -> float:
    """From a number, or a word such as "high". Lower comes first."""
    return PRIORITIES.get(words(value).lower(), number(value, default))


def labelled(record: Record, labels: Mapping[str, str]) -> str:
    """The fields that are filled in, each under its label."""
    return paragraphs(*(f"{label}:\n{words(record[key])}" for key, label in labels.items() if words(record.get(key))))


def with_values(text: str, values: Mapping[Location, str]) -> str:
    """JSON with these scalars set, each given as JSON text. A key that is absent is added to its object."""
    holders = {location[:-1] for location in values}
    found = {span.location: span for span in spans(text) if span.location in values or span.location in holders}
    edits = []
    for location, value in values.items():
        if (span := found.get(location)) and text[span.start] not in "[{":
            edits.append((span.start, span.end, value))
        elif not span and (holder := found.get(location[:-1])):
            gap = re.compile(r"\s*").match(text, holder.end)
            space = gap[0] if gap else ""
            edits.append((holder.end, holder.end, f'{space}"{location[-1]}":{space and " "}{value},'))
    for start, end, value in sorted(edits, reverse=True):
        text = text[:start] + value + text[end:]
    return text
