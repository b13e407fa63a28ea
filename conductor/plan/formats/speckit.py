"""Spec Kit: `- [ ] T001 [P] [US1] text`, under one heading a phase."""

import re

from conductor.plan.formats import Mark, Reading, Source
from conductor.plan.formats.boxes import box_reading, documents_beside, note_other_boxes, tick_boxes
from conductor.plan.formats.markdown import Outline, outline_of
from conductor.plan.formats.mentions import spans_of, stated_needs

_ID = r"(?<![A-Za-z0-9])T-?\d{1,9}(?:[a-zA-Z]\d*|(?:\.\d+)+|-[a-zA-Z](?![\w-]))?(?![A-Za-z0-9])"
TASK = re.compile(rf"[*_`\[~]*+({_ID})[*_`\]:.~]*+\s*+((?>(?:[*`]*+\[[^\]]{{1,30}}\][*`]*+(?!\()\s*+)*))(.*)")


def read(source: Source) -> Reading:
    reading = _read(outline_of(source.text))
    reading.documents = documents_beside(source.path, source.root, ["contracts"])
    return reading


def tick(text: str, mark: Mark) -> str:
    outline = outline_of(text)
    return tick_boxes(text, outline, _read(outline), mark, "X")


def _read(outline: Outline) -> Reading:
    found = [(box, task) for box in outline.boxes if (task := TASK.match(box.text))]
    reading = box_reading(outline, [(box, task[1], task[3]) for box, task in found])
    span = spans_of([entry.id for entry in reading.entries])
    for entry, (_, task) in zip(reading.entries, found, strict=True):
        entry.parallel = "[P]" in task[2].upper()
        entry.needs = stated_needs(entry.text, _ID, span)
    note_other_boxes(reading, [box for box in outline.outermost if not TASK.match(box.text)], "without a T id")
    return reading
