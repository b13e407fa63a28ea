"""OpenSpec: `- [ ] 1.2 text` under `## 1. Group`, in the order of the file."""

import re

from conductor.plan.formats import Mark, Reading, Source
from conductor.plan.formats.boxes import box_reading, documents_beside, tick_boxes
from conductor.plan.formats.markdown import Outline, outline_of

TASK = re.compile(r"\**+(\d{1,9}(?:\.\d{1,9}){1,9}[a-z]?|[A-Z]{1,9}-\d{1,9})[.:*]*+\s++(.*)")


def read(source: Source) -> Reading:
    reading = _read(outline_of(source.text))
    reading.documents = documents_beside(source.path, source.root)
    return reading


def tick(text: str, mark: Mark) -> str:
    outline = outline_of(text)
    return tick_boxes(text, outline, _read(outline), mark)


def _read(outline: Outline) -> Reading:
    tasks = [(box, TASK.match(box.text)) for box in outline.outermost]
    return box_reading(outline, [(box, task[1], task[2]) if task else (box, None, box.text) for box, task in tasks])
