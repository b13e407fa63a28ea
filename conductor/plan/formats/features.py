"""feature_list.json: features that each have a `description` and `passes`, to be done one at a time."""

import json
import math

from conductor.plan.formats import Entry, Mark, Reading, Source, number_repeats, paragraphs
from conductor.plan.formats.boxes import name_by_words
from conductor.plan.formats.mentions import named_files
from conductor.plan.formats.records import Record, ids, json_of, labelled, priority, with_values, words
from conductor.plan.problems import Location, Problems
from conductor.plan.syntax import Document
from conductor.plan.syntax.json import parse_json

_NEEDS = ("dependencies", "depends_on", "dependsOn")
_NOT_TEXT = ("id", "name", "title", "description", "steps", "passes", "priority", *_NEEDS)


def lists_in(data: object) -> dict[Location, list[object]]:
    """The lists of features: the whole document, or values of its keys."""
    places = {(key,): value for key, value in data.items()} if isinstance(data, dict) else {(): data}
    return {at: value for at, value in places.items() if isinstance(value, list) and any(map(_is_feature, value))}


def read(source: Source) -> Reading:
    document = json_of(source)
    entries = list(_entries(document).values())
    notes = number_repeats(entries)
    about = document.data if isinstance(document.data, dict) else {}
    header = paragraphs(words(about.get("project") or about.get("name")), words(about.get("description")))
    in_order = sorted(entries, key=lambda entry: entry.priority)
    for entry in entries:
        entry.priority = 0  # the order says it all
    return Reading(in_order, header, in_order=True, notes=notes)


def tick(text: str, mark: Mark) -> str:
    entries = _entries(parse_json(text, "", Problems()))
    number_repeats(list(entries.values()))
    return with_values(text, {(*at, "passes"): json.dumps(mark.done) for at in entries if entries[at].id in mark.ids})


def _is_feature(value: object) -> bool:
    return isinstance(value, dict) and "description" in value and isinstance(value.get("passes"), bool)


def _entries(document: Document) -> dict[Location, Entry]:
    entries = {}
    for at, features in lists_in(document.data).items():
        for index, feature in enumerate(features):
            if isinstance(feature, dict) and any(words(feature.get(key)) for key in ("name", "title", "description")):
                entries[*at, index] = _entry(feature)
            else:
                document.report((*at, index), f"feature {index + 1} has no description; give it one")
    document.problems.refuse()
    return entries


def _entry(feature: Record) -> Entry:
    name, description = words(feature.get("name") or feature.get("title")), words(feature.get("description"))
    steps = labelled(feature, {"steps": "Steps that must succeed"})
    text = paragraphs(
        name, description, steps, labelled(feature, {key: key for key in feature if key not in _NOT_TEXT})
    )
    entry = Entry(words(feature.get("id")), name or description, text, words(feature.get("passes")).lower() == "true")
    if not entry.id:
        name_by_words(entry)
    entry.needs = [need for key in _NEEDS for need in ids(feature.get(key))]
    entry.priority, entry.mentions = priority(feature.get("priority"), math.inf), named_files(text)
    return entry
