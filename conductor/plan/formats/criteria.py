"""Tells a checklist of work from a document whose checkboxes only check the work that its prose describes."""

import re
from collections.abc import Iterator

from conductor.plan.formats.markdown import Box, Heading, Outline
from conductor.words import some

_STEP = re.compile(r"\W*+(?:Phase|Step|Stage|Task|Track|Milestone|Sprint|Part)\W*+\d", re.IGNORECASE)
_CHECKS = re.compile(
    r"criteria|acceptance|success|verif|validat|definition of done|\b(?:test|testing|QA|review) checklist",
    re.IGNORECASE,
)
# Narrower, since "Input validation" may head real work, and work must never be taken for a criterion.
_CRITERIA = re.compile(r"[\W\d]*+(?:(?:\w++ ){0,2}criteria|definition of done)\W*+(?:$|(?<=\().*)", re.IGNORECASE)
_NAMES_WORK = re.compile(r"task|to.?do|step|phase|plan", re.IGNORECASE)
_LABEL = re.compile(r"\*\*[^*]{1,60}\*\*.{0,30}|[^\s*+-].{0,60}:")


class Survey:
    """Sorts a document's outermost boxes into work and checks, and its steps into those with work and bare ones."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        first = next(iter(outline.headings), None)
        is_one_of_several = sum(heading.level == 1 for heading in outline.headings) > 1
        is_title = first and first.level == 1 and not (is_one_of_several and _STEP.match(first.text))
        self._title = first if is_title else None
        self._labels = dict(_labels(outline))
        self.work = [box for box in outline.outermost if not any(map(_says_checks, self._words_above(box)))]
        self.steps = [heading for heading in outline.headings if self._is_step(heading)]
        self._work_lines = {box.line for box in self.work}

    def is_criterion(self, box: Box) -> bool:
        return any(map(_CRITERIA.match, self._words_above(box)))

    def scope_of(self, criterion: Box) -> Heading | None:
        """The section that a criterion is about, or None for the whole plan."""
        above = list(self._above(criterion.heading))
        own = [place for place, heading in enumerate(above, 1) if _CRITERIA.match(heading.text)]
        return next(iter(above[max(own, default=0) :]), None)

    def steps_without_work(self) -> list[Heading]:
        return [step for step in self.steps if not self._work_under(step)]

    def why_not_the_plan(self) -> str:
        """Empty if the boxes are the document's plan."""
        boxes, bare = self._outline.outermost, [step for step in self.steps if self._is_bare(step)]
        places = some(list({self._words_above(box)[0][:80]: None for box in boxes if self._words_above(box)}), 3)
        found = f"checkboxes ({len(boxes):,}, from line {boxes[0].line + 1}, under {places or 'no heading'})"
        lost = f"; these steps would be lost: {some([step.text[:80] for step in bare], 4)}" if bare else ""
        if not self.work:
            return f"has only criteria in its {found}{lost}"
        if len(self.steps) >= 2 and 2 * len(bare) >= len(self.steps):
            return f"has its work in prose, and not in its {found}{lost}"
        if self._is_an_aside():
            return f"is prose but for some {found}, too few to be its plan{lost}"
        return ""

    def _above(self, heading: Heading | None) -> Iterator[Heading]:
        while heading and heading is not self._title:
            yield heading
            heading = heading.parent

    def _words_above(self, box: Box) -> list[str]:
        """Its label and its headings, the nearest first."""
        return [*filter(None, [self._labels[box.line]]), *(heading.text for heading in self._above(box.heading))]

    def _is_step(self, heading: Heading) -> bool:
        is_inner = any(_STEP.match(each.text) or _CHECKS.search(each.text) for each in self._above(heading.parent))
        return bool(_STEP.match(heading.text)) and heading is not self._title and not is_inner

    def _work_under(self, heading: Heading) -> list[Box]:
        return [box for box in self._outline.boxes_under(heading) if box.line in self._work_lines]

    def _is_bare(self, step: Heading) -> bool:
        """Boxes in only the last of several subsections are closing criteria, in whatever language."""
        work = self._work_under(step)
        return not work or (len(step.children) > 1 and work[0].line > step.children[-1].line)

    def _is_an_aside(self) -> bool:
        above = list(self._above(self.work[0].heading))
        if not above or any(box.heading is not above[0] for box in self.work):
            return False
        lines = self._outline.lines
        filled = sum(bool(line.strip()) for box in self.work for line in lines[box.line : box.end])
        is_small = 10 * filled < sum(bool(line.strip()) for line in lines)
        return is_small and not any(map(_NAMES_WORK.search, self._words_above(self.work[0])))


def _says_checks(words: str) -> bool:
    return not _STEP.match(words) and bool(_CHECKS.search(words))


def _labels(outline: Outline) -> Iterator[tuple[int, str]]:
    """For each outermost box, a line such as `**Success criteria:**` that stands right above its list."""
    label, end = "", 0
    for box in outline.outermost:
        between = [line.strip() for line in outline.lines[end : box.line] if line.strip()]
        if between:
            is_label = _LABEL.fullmatch(between[-1]) and not between[-1].startswith("#")
            label = between[-1].replace("*", "").rstrip(":") if is_label else ""
        end = box.end
        yield box.line, label
