"""The plan.md of a track, as an extension of Gemini CLI writes it. A person verifies each phase."""

import re
from pathlib import Path

from conductor.plan.files import with_newlines
from conductor.plan.formats import Mark, Reading, Source
from conductor.plan.formats.boxes import box_reading, tick_boxes
from conductor.plan.formats.markdown import Box, Outline, outline_of

VERIFICATION = re.compile(r"[\W\d]*+(?:Task[\W\d]*+)?(?:Conductor\W*+)?User Manual Verification", re.IGNORECASE)
_LABEL = re.compile(r"^\**+Task(?: [\d.]++)?\**+:\**+\s*+")
# The tool adds a commit's hash to what is finished. A bare one may be the task's own word, so it stays in the prompt.
_HASH = re.compile(r" [\[(](?:(?:checkpoint|commit): ?\w++|[0-9a-f]{7,40})[\])][ \t]*+$", re.MULTILINE)
_BARE_HASH = re.compile(r" (?=\d*+[a-f])[0-9a-f]{7,40}$| \d{7}$")


def is_track(folder: Path) -> bool:
    return folder.parent.name in ("tracks", "archive") and folder.parent.parent.name == "conductor"


def read(source: Source) -> Reading:
    outline, verifications = _work_alone(source.text)
    reading = _read(outline)
    titles = [_LABEL.sub("", box.text).replace("**", "") for box in verifications if not box.done]
    reading.for_a_person = [re.sub(r"^Conductor\W*+| \(Protocol in .*", "", title) for title in titles]
    spec = source.path.with_name("spec.md")
    reading.documents = [spec] if spec.is_file() else []
    reading.name = source.path.parent.name if is_track(source.path.parent) else ""
    return reading


def tick(text: str, mark: Mark) -> str:
    outline, _ = _work_alone(text)
    return tick_boxes(text, outline, _read(outline), mark)


def _work_alone(text: str) -> tuple[Outline, list[Box]]:
    """The plan with blank lines in place of its manual verifications, and those."""
    whole = outline_of(_HASH.sub("", with_newlines(text)))
    verifications = [box for box in whole.boxes if VERIFICATION.match(box.text)]
    lines = list(whole.lines)
    for box in verifications:
        lines[box.line : box.end] = [""] * (box.end - box.line)
    return Outline("\n".join(lines)), verifications


def _read(outline: Outline) -> Reading:
    return box_reading(
        outline, [(box, None, _LABEL.sub("", _BARE_HASH.sub("", box.text))) for box in outline.outermost]
    )
