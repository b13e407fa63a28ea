"""Ralph: the user stories of a prd.json, by priority, or by `dependsOn` where they have it."""

import json
import math

from conductor.plan.formats import Entry, Mark, Reading, Source, paragraphs
from conductor.plan.formats.mentions import is_test_first, named_files
from conductor.plan.formats.records import Record, ids, json_of, labelled, number, records, with_values, words
from conductor.plan.problems import Location, Problems
from conductor.plan.syntax.json import parse_json


def read(source: Source) -> Reading:
    document = json_of(source)
    stories = sorted(records(document, ("userStories",)), key=lambda story: number(story.get("priority"), math.inf))
    if not stories:
        return Reading([])
    prd = document.data
    entries = [_entry(story) for story in stories]
    project = words(prd.get("project") or prd.get("name"))
    return Reading(
        entries,
        header=paragraphs(project, words(prd.get("description"))),
        in_order=not any(entry.needs for entry in entries),
        name=words(prd.get("branchName")).rpartition("/")[2] or project,
    )


def tick(text: str, mark: Mark) -> str:
    stories = enumerate(records(parse_json(text, "", Problems()), ("userStories",)))
    places: list[Location] = [("userStories", at, "passes") for at, story in stories if words(story["id"]) in mark.ids]
    return with_values(text, dict.fromkeys(places, json.dumps(mark.done)))


def _entry(story: Record) -> Entry:
    title = words(story.get("title"))
    more = labelled(story, {"acceptanceCriteria": "Acceptance criteria", "notes": "Notes"})
    text = paragraphs(title, words(story.get("description")), more)
    entry = Entry(words(story["id"]), title, text, words(story.get("passes")).lower() == "true")
    entry.needs, entry.priority = ids(story.get("dependsOn")), number(story.get("priority"), 0)
    entry.mentions, entry.expect_red = named_files(text), is_test_first(title)
    return entry
