"""BMAD: one story a file. The outermost boxes under its Tasks heading are the tasks, and no others."""

import re

from conductor.plan.formats import Mark, Reading, Source, paragraphs
from conductor.plan.formats.boxes import box_reading, note_other_boxes, tick_boxes
from conductor.plan.formats.front_matter import page_of
from conductor.plan.formats.markdown import Box, Outline, outline_of
from conductor.plan.formats.records import words

_TITLE = re.compile(r"\W*+Story\b[\s:#-]*+[\w-]{0,12}\d", re.IGNORECASE)
_TASKS = re.compile(
    r"[\W\d]*+(?:Implementation |Technical )?Tasks(\s*+(?:/|&|and)\s*+Sub-?tasks)?\W*+(?:$|(?<=\().*)", re.IGNORECASE
)
_RECORDS = re.compile(r"\W*+(?:Status|Change ?Log|Dev Agent Record|QA Results|File List|Senior Dev)", re.IGNORECASE)
_STATUS = re.compile(r"^[ \t#*>|-]*+Status[*: \t|]*?(?:[:|\n])[\s*:]*+(.*)", re.IGNORECASE | re.MULTILINE)
_FINISHED = re.compile(r"\W*+(?:done|completed?)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"\**+Task\s++(\d{1,9}(?:\.\d{1,9}){0,9}[a-z]?)[.:*]++\s*+(.*)")


def is_story(outline: Outline) -> bool:
    has_subtasks = any((found := _TASKS.match(heading.text)) and found[1] for heading in outline.headings)
    return any(_TITLE.match(heading.text) for heading in outline.headings[:1]) or has_subtasks


def task_boxes(outline: Outline) -> list[Box]:
    section = next((heading for heading in outline.headings if _TASKS.match(heading.text)), None)
    return [box for box in outline.boxes_under(section) if not box.parent] if section else []


def read(source: Source) -> Reading:
    outline = outline_of(source.text)
    reading = _read(outline)
    # Only above the tasks, since notes below them may quote some other status.
    stated = _STATUS.search("\n".join(outline.lines[: min((entry.line for entry in reading.entries), default=0)]))
    story = _story(outline)
    reading.header = paragraphs(*story.split(stated[0], 1)) if stated else story
    if _FINISHED.match(words(page_of(source.path, source.text).keys.get("status")) or (stated[1] if stated else "")):
        reading.notes.append("The story is marked done, so all of its tasks count as done.")
        for entry in reading.entries:
            entry.done = True
    own = {entry.line - 1 for entry in reading.entries}
    note_other_boxes(reading, [box for box in outline.outermost if box.line not in own], "outside the Tasks section")
    return reading


def tick(text: str, mark: Mark) -> str:
    """Leaves the story's status alone, since in BMAD only a review sets it to done."""
    outline = outline_of(text)
    return tick_boxes(text, outline, _read(outline), mark)


def _read(outline: Outline) -> Reading:
    tasks = [(box, _NUMBERED.match(box.text)) for box in task_boxes(outline)]
    return box_reading(outline, [(box, task[1], task[2]) if task else (box, None, box.text) for box, task in tasks])


def _story(outline: Outline) -> str:
    """All but the tasks, and the records that are kept as the work goes on."""
    parts, start = [], 0
    for heading in outline.headings:
        if heading.line >= start and (_TASKS.match(heading.text) or _RECORDS.match(heading.text)):
            parts.append(outline.text(start, heading.line))
            start = heading.end
    return paragraphs(*parts, outline.text(start, len(outline.lines)))
