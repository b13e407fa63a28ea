"""Superpowers and ralphex: one `### Task N: title` section a task, strictly in order."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from conductor.plan.formats import Entry, Mark, Reading, Source, number_repeats
from conductor.plan.formats.boxes import note_other_boxes
from conductor.plan.formats.markdown import Box, Heading, Outline, outline_of, sections, with_boxes
from conductor.plan.formats.mentions import is_test_first, listed_files, spans_of, stated_needs

_NUMBER = r"\d{1,9}(?:\.\d{1,9}){0,9}[a-zA-Z]?\b"
TASK = re.compile(rf"\W*+(?:Task|Iteration)\s++({_NUMBER})[\s:.*\u2013\u2014-]*+(.*)", re.IGNORECASE)
_FILES = re.compile(r"^[ \t*+-]*+(?:Files?|Create|Modify|Test|Delete)\**:(.*)", re.MULTILINE)
_PREREQUISITE = re.compile(r"^[ \t*_-]*+(?:Prerequisite|Depend|Requires|Blocked).*\bTasks? .*", re.MULTILINE)


def read(source: Source) -> Reading:
    outline = outline_of(source.text)
    tasks = _tasks(outline)
    reading = Reading([entry for entry, _ in tasks], in_order=True, notes=list(outline.notes))
    reading.notes += number_repeats(reading.entries)
    if first := next((heading for heading in outline.headings if TASK.match(heading.text)), None):
        reading.header = outline.header(first.line, first.parent)
    span = spans_of([entry.id for entry in reading.entries])
    for entry in reading.entries:
        entry.needs = stated_needs("\n".join(_PREREQUISITE.findall(entry.text)), _NUMBER, span)
    inside = {box.line for _, boxes in tasks for box in boxes}
    note_other_boxes(reading, [box for box in outline.boxes if box.line not in inside], "outside the Task sections")
    if bare := sum(not boxes for _, boxes in tasks):
        reading.notes.append(f"Tasks with no checkbox to tick: {bare}. Only the run records that they are done.")
    design = source.path.with_name(re.sub(r"(-implementation|-plan)*$", "", source.path.stem, count=1) + "-design.md")
    reading.documents = [design] if design.is_file() else []
    return reading


def tick(text: str, mark: Mark) -> str:
    tasks = _tasks(outline_of(text))
    number_repeats([entry for entry, _ in tasks])
    return with_boxes(text, [box for entry, boxes in tasks if entry.id in mark.ids for box in boxes], mark.done)


def _tasks(outline: Outline) -> list[tuple[Entry, list[Box]]]:
    extents = list(_extents(outline))
    box_lines = [box.line for box in outline.boxes]
    tasks = []
    for (heading, task, end), section in zip(extents, sections([each.parent for each, _, _ in extents]), strict=True):
        boxes = outline.boxes[bisect_left(box_lines, heading.line) : bisect_left(box_lines, end)]
        text = outline.text(heading.line, end)
        entry = Entry(task[1], task[2], text, bool(boxes) and all(box.done for box in boxes), line=heading.line + 1)
        entry.files, entry.mentions = listed_files(_FILES.findall(text))
        entry.expect_red = is_test_first(task[2])
        entry.section, entry.context = section, outline.context(heading.parent)
        tasks.append((entry, boxes))
    return tasks


def _extents(outline: Outline) -> Iterator[tuple[Heading, re.Match[str], int]]:
    """Each task's heading, and the line where the task ends."""
    headings = outline.headings
    found = {place: task for place, heading in enumerate(headings) if (task := TASK.match(heading.text))}
    fence_lines = [fence.line for fence in outline.fences]
    for place, following in pairwise([*found, len(headings)]):
        own = headings[place]
        limit = headings[following].line if following < len(headings) else len(outline.lines)
        fences = outline.fences[bisect_left(fence_lines, own.line) : bisect_left(fence_lines, limit)]
        # Headings leak out of fenced Markdown that has fences of its own, and must not end the task.
        leaks_from = next((fence.line for fence in fences if fence.language in ("md", "markdown")), limit)
        ends = (
            heading.line
            for heading in headings[place + 1 : following]
            if heading.level <= own.level and not (heading.line > leaks_from and heading.line < fences[-1].line)
        )
        yield own, found[place], next(ends, limit)
