"""What the formats that are lists of checkboxes share."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from conductor.plan.formats import Entry, Mark, Reading, number_repeats
from conductor.plan.formats.front_matter import markdown_files
from conductor.plan.formats.markdown import Box, Outline, sections, with_boxes
from conductor.plan.formats.mentions import is_test_first, named_files


def id_from_words(text: str, salt: str = "") -> str:
    """An id that stays the same wherever its line moves."""
    words = " ".join(text.split())
    start = "-".join(re.findall(r"[^\W_]+", words.lower())[:3])[:20].strip("-")
    digest = hashlib.sha256((words + salt).encode(errors="replace")).hexdigest()[:6]
    return f"{'' if start.startswith('fallback') else start}-{digest}".lstrip("-")


def box_reading(outline: Outline, found: list[tuple[Box, str | None, str]]) -> Reading:
    """A plan that runs in order, from each task's box, its id if it has one, and its title."""
    entries = []
    unnamed: set[str] = set()
    for (box, name, title), section in zip(found, sections([box.heading for box, _, _ in found]), strict=True):
        text, context = outline.item(box), outline.context(box.heading)
        entry = Entry(name or id_from_words(title, section if title in unnamed else ""), title, text, box.done)
        entry.files, entry.expect_red = named_files(text), is_test_first(title, context)
        entry.section, entry.context, entry.line = section, context, box.line + 1
        entries.append(entry)
        unnamed.add(title)
    header = outline.header(found[0][0].line, found[0][0].heading) if found else ""
    return Reading(entries, header, in_order=True, notes=[*outline.notes, *number_repeats(entries)])


def note_other_boxes(reading: Reading, others: list[Box], why: str) -> None:
    if others:
        reading.notes.append(f"Checkboxes {why} are not tasks: {len(others)}, the first on line {others[0].line + 1}.")


def boxes_to_mark(outline: Outline, reading: Reading, mark: Mark) -> list[Box]:
    """The boxes of the marked tasks, with those under them that are steps and no tasks of their own."""
    ids = {entry.line - 1: entry.id for entry in reading.entries}
    boxes = [box for box in outline.boxes if ids.get(box.line) in mark.ids]
    return [each for box in boxes for each in box.with_descendants() if each is box or each.line not in ids]


def tick_boxes(text: str, outline: Outline, reading: Reading, mark: Mark, sign: str = "x") -> str:
    return with_boxes(text, boxes_to_mark(outline, reading, mark), mark.done, sign)


def documents_beside(path: Path, root: Path, more: Iterable[str] = ()) -> list[Path]:
    """For a plan that has a folder to itself, all the Markdown there and the files of `more` folders."""
    if path.stem.lower() != "tasks" or path.parent == root or not path.is_relative_to(root):
        return []
    files = [*markdown_files(path.parent), *(file for name in more for file in sorted(path.parent.glob(f"{name}/*")))]
    return [file for file in dict.fromkeys(files) if file != path and file.is_file()]
