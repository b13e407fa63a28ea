"""Kiro and cc-sdd: numbered checkboxes, whose leaves are the tasks. The numbers give the hierarchy, not the indent."""

import json
import re

from conductor.plan.formats import Mark, Reading, Source, paragraphs
from conductor.plan.formats.boxes import box_reading, boxes_to_mark, documents_beside, note_other_boxes
from conductor.plan.formats.markdown import Box, Outline, outline_of, with_boxes
from conductor.plan.formats.mentions import spans_of, stated_needs
from conductor.words import some

_NUMBER = r"\d{1,9}(?:\.\d{1,9}){0,9}[a-z]?"
TASK = re.compile(rf"\**+({_NUMBER})\.?(\\?\*(?!\*))?[.:*]*+\s++(\(P\)\s*+)?(.*)")
OWN_SIGNS = re.compile(r'_Requirements:|_Depends:|_Boundary:|"waves"|\d \(P\)|\[[ xX]\]\\?\* ')

_Numbered = tuple[Box, re.Match[str]]


def read(source: Source) -> Reading:
    outline = outline_of(source.text)
    reading = _read(outline)
    reading.documents = documents_beside(source.path, source.root)
    _follow_waves(reading, outline, source)
    return reading


def tick(text: str, mark: Mark) -> str:
    """A parent's box follows its children's."""
    outline = outline_of(text)
    boxes = boxes_to_mark(outline, _read(outline), mark)
    marked = {box.line for box in boxes}
    leaves = _leaves(outline)
    waiting = {
        parent.line for (box, _), above in leaves if not box.done and box.line not in marked for parent, _ in above
    }
    parents = [parent for (box, _), above in leaves if box.line in marked for parent, _ in above]
    return with_boxes(text, boxes + [each for each in parents if not (mark.done and each.line in waiting)], mark.done)


def _leaves(outline: Outline) -> list[tuple[_Numbered, list[_Numbered]]]:
    """Each box with no numbered box under it, and the boxes above it."""
    leaves: list[tuple[_Numbered, list[_Numbered]]] = []
    above: list[_Numbered] = []
    for box in outline.boxes:
        if task := TASK.match(box.text):
            above = [parent for parent in above if task[1].startswith(parent[1][1] + ".")]
            if above and leaves[-1][0] is above[-1]:
                leaves.pop()
            numbered = box, task
            leaves.append((numbered, above))
            above = [*above, numbered]
    return leaves


def _read(outline: Outline) -> Reading:
    leaves = _leaves(outline)
    reading = box_reading(outline, [(box, task[1], task[4]) for (box, task), _ in leaves])
    if leaves and leaves[0][1]:
        first = leaves[0][1][0][0]
        reading.header = outline.header(first.line, first.heading)
    span = spans_of([entry.id for entry in reading.entries])
    groups: dict[str, list[str]] = {}
    for entry in reading.entries:
        groups.setdefault(entry.id.split(".")[0], []).append(entry.id)
    for entry, ((box, task), above) in zip(reading.entries, leaves, strict=True):
        entry.optional = any(each.starred or bool(numbered[2]) for each, numbered in (*above, (box, task)))
        entry.parallel = bool(task[3]) or task[4].endswith("(P)")
        entry.needs = [each for need in stated_needs(entry.text, _NUMBER, span) for each in groups.get(need, [need])]
        entry.context = paragraphs(entry.context, *(f"Part of {_own_text(outline, parent)}" for parent, _ in above))
        if above or not (box.heading and box.heading.text[:1].isdigit()):
            entry.section = (above[0][0] if above else box).text
    note_other_boxes(reading, [box for box in outline.outermost if not TASK.match(box.text)], "without a number")
    return reading


def _own_text(outline: Outline, parent: Box) -> str:
    end = parent.children[0].line if parent.children else parent.end
    return f"{parent.text}\n{outline.text(parent.line + 1, end)}"


def _follow_waves(reading: Reading, outline: Outline, source: Source) -> None:
    fence = next((each for each in reversed(outline.fences) if re.match(r'\s*\{\s*"waves"', each.content)), None)
    if fence is None:
        return
    try:
        waves = json.loads(fence.content, parse_float=str, parse_int=str)["waves"]
        phases = {str(name): number for number, wave in enumerate(waves, 1) for name in wave["tasks"]}
    except (ValueError, TypeError, KeyError, RecursionError):
        message = 'the waves cannot be read; write {"waves": [{"id": 0, "tasks": ["1.1"]}]}, or remove them'
        raise source.error(message, fence.line + 1) from None
    last: list[str] = []
    for entry in reading.entries:
        entry.phase = phases.get(entry.id) or phases.get(entry.id.split(".")[0])
        if entry.phase is None:
            last.append(entry.id)
            entry.phase = len(waves) + len(last)
    reading.in_order = False
    if last:
        reading.notes.append(f"In no wave, so run last, one at a time: {some(last)}.")
