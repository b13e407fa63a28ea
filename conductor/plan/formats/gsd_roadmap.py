"""GSD's ROADMAP.md. A phase is one task, though it may stand there three times: as a box, a section and a table row."""

import re
from dataclasses import dataclass, field

from conductor.plan.formats import Entry, Mark, Reading, Source, paragraphs
from conductor.plan.formats.boxes import note_other_boxes
from conductor.plan.formats.markdown import Box, Heading, Outline, outline_of, split_lines, with_boxes
from conductor.plan.formats.mentions import spans_of, stated_needs

_NUMBER = r"\d{1,9}(?:\.\d{1,9}){0,9}[A-Za-z]?\b"
PHASE = re.compile(rf"\W*+Phase\s++({_NUMBER})(?![-\u2013]\d)[\s:.*\u2013\u2014-]*+(.*)", re.IGNORECASE)
OWN_SIGNS = re.compile(r"^\*\*(?:Depends on|Plans):?\*\*", re.MULTILINE)
_ROW = re.compile(rf"\s*+\|[\s*]*+(?:Phase\s++)?({_NUMBER})(?![-\u2013]\d)")
_STATUS = re.compile(
    r"\|[^\w|]*+(?:(?P<done>complete|completed|done|shipped)|not started|in progress|planned|planning complete|pending)"
    r"(?=[^\w|]*+(?:[(\d][^|]*+)?\|)",
    re.IGNORECASE,
)
_DEPENDS = re.compile(r"^[ \t*-]*+Depends on.*", re.MULTILINE | re.IGNORECASE)
_PARKED = re.compile(r"999\b")  # GSD's numbers for ideas that are not yet planned


@dataclass
class _Phase:
    title: str
    line: int
    boxes: list[Box] = field(default_factory=list)
    section: Heading | None = None
    steps: list[Box] = field(default_factory=list)
    statuses: dict[int, re.Match[str]] = field(default_factory=dict)  # by the line of each table row

    @property
    def done(self) -> bool:
        if self.boxes or self.statuses:
            return any(box.done for box in self.boxes) or any(row["done"] for row in self.statuses.values())
        return bool(self.steps) and all(box.done for box in self.steps)


def read(source: Source) -> Reading:
    outline = outline_of(source.text)
    phases = _phases(outline)
    reading = Reading([], outline.text(0, min((phase.line for phase in phases.values()), default=0)))
    span, before = spans_of(list(phases)), ""
    for name, phase in phases.items():
        section = outline.text(phase.section.line, phase.section.end) if phase.section else ""
        text = paragraphs(*map(outline.item, phase.boxes[:1]), section)
        entry = Entry(name, phase.title, text, phase.done, line=phase.line + 1)
        stated = re.sub(r"(?<![\d.])0+(?=\d)|\bv[\d.]+|Phases? ", "", "\n".join(_DEPENDS.findall(section)))
        entry.needs = stated_needs(stated, _NUMBER, span) if stated else [before] if before else []
        entry.left_out = "backlog" if _PARKED.match(name) else ""
        reading.entries.append(entry)
        before = name
    own = {box.line for phase in phases.values() for box in (*phase.boxes, *phase.steps)}
    reading.notes += outline.notes
    note_other_boxes(reading, [box for box in outline.outermost if box.line not in own], "outside the phases")
    beside = sorted(source.path.parent.glob("*.md")) if source.path.parent.name == ".planning" else []
    reading.documents = [path for path in beside if path != source.path and path.is_file()]
    return reading


def tick(text: str, mark: Mark) -> str:
    """The table changes only where the boxes alone would not tell the truth."""
    phases = [phase for name, phase in _phases(outline_of(text)).items() if name in mark.ids]
    pieces = split_lines(text)
    for phase in phases:
        for line, status in phase.statuses.items():
            if bool(status["done"]) != mark.done and not (mark.done and phase.boxes):
                word = "Complete" if mark.done else "Not started"
                pieces[2 * line] = f"{status.string[: status.start()]}| {word}{status.string[status.end() :]}"
    boxes = [each for phase in phases for box in (*phase.boxes, *phase.steps) for each in box.with_descendants()]
    return with_boxes("".join(pieces), boxes, mark.done)


def _phases(outline: Outline) -> dict[str, _Phase]:
    """By number, in the order of their numbers."""
    phases: dict[str, _Phase] = {}

    def phase_of(found: re.Match[str], line: int) -> _Phase:
        title = re.split(r"\*\*|\s--?\s|\s\u2014\s", found[2])[0]
        return phases.setdefault(_plain(found[1]), _Phase(title, line))

    for box in outline.outermost:
        if found := PHASE.match(box.text):
            phase_of(found, box.line).boxes.append(box)
    for heading in outline.headings:
        if (found := PHASE.match(heading.text)) and not (phase := phase_of(found, heading.line)).section:
            phase.section = heading
            phase.steps = [box for box in outline.boxes_under(heading) if not PHASE.match(box.text)]
    for line, text in enumerate(outline.lines):
        if (row := _ROW.match(text)) and _plain(row[1]) in phases and (status := _STATUS.search(text, row.end())):
            phases[_plain(row[1])].statuses[line] = status
    return dict(sorted(phases.items(), key=lambda pair: [int(digits) for digits in re.findall(r"\d+", pair[0])]))


def _plain(number: str) -> str:
    return re.sub(r"^0+(?=\d)", "", number)
