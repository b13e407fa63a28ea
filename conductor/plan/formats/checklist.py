"""Any Markdown whose checkboxes are its plan. The outermost ones are the tasks."""

from conductor.plan.formats import Mark, Reading, Source, paragraphs
from conductor.plan.formats.boxes import box_reading, tick_boxes
from conductor.plan.formats.criteria import Survey
from conductor.plan.formats.markdown import Outline, outline_of, trail
from conductor.words import some

CRITERION = "a criterion"


def read(source: Source) -> Reading:
    outline = outline_of(source.text)
    reading, survey = _read(outline), Survey(outline)
    if not source.is_format_named:
        _hand_criteria_to_tasks(reading, outline, survey)
    if bare := [step.text for step in survey.steps_without_work()]:
        reading.notes.append(f"These steps have no checkbox of work, so nothing runs for them: {some(bare)}.")
    return reading


def tick(text: str, mark: Mark) -> str:
    outline = outline_of(text)
    return tick_boxes(text, outline, _read(outline), mark)


def _read(outline: Outline) -> Reading:
    return box_reading(outline, [(box, None, box.text) for box in outline.outermost])


def _hand_criteria_to_tasks(reading: Reading, outline: Outline, survey: Survey) -> None:
    """Those of a section go to its tasks. Those of the plan, or of a section with no task, go into the goal."""
    boxes = list(zip(reading.entries, outline.outermost, strict=True))
    tasks = [(entry, trail(box.heading)) for entry, box in boxes if not survey.is_criterion(box)]
    with_tasks = {heading.line for _, headings in tasks for heading in headings}
    criteria: dict[int | None, list[str]] = {}
    for entry, box in boxes:
        if survey.is_criterion(box):
            entry.left_out, scope = CRITERION, survey.scope_of(box)
            criteria.setdefault(scope.line if scope and scope.line in with_tasks else None, []).append(entry.text)
    texts = {line: "\n".join(f"- {text}" for text in each) for line, each in criteria.items()}
    if None in texts:
        reading.header = paragraphs(reading.header, "When the whole plan is done, these must hold:", texts[None])
    for entry, headings in tasks:
        for heading in (each for each in headings if each.line in texts):
            entry.text = paragraphs(
                entry.text, f'When all of "{heading.text}" is done, these must hold:', texts[heading.line]
            )
