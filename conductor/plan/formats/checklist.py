"""Any Markdown with checkboxes. The outermost ones are the tasks."""

import re

from conductor.plan.formats import Mark, Reading, Source
from conductor.plan.formats.boxes import box_reading, tick_boxes
from conductor.plan.formats.markdown import Outline, outline_of

_CRITERIA = re.compile(r"criteria|definition of done", re.IGNORECASE)


def read(source: Source) -> Reading:
    outline = outline_of(source.text)
    reading = _read(outline)
    waiting = [box for box in outline.outermost if not box.done]
    if criteria := [box for box in waiting if box.heading and _CRITERIA.search(box.heading.text)]:
        reading.notes.append(f"From line {criteria[0].line + 1}, {len(criteria)} criteria are run as tasks too.")
    return reading


def tick(text: str, mark: Mark) -> str:
    outline = outline_of(text)
    return tick_boxes(text, outline, _read(outline), mark)


def _read(outline: Outline) -> Reading:
    return box_reading(outline, [(box, None, box.text) for box in outline.outermost])
