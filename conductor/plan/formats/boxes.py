"""What the formats that are lists of checkboxes share."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from conductor.plan.formats import Entry, Mark, Reading, number_repeats
from conductor.plan.formats.front_matter import markdown_files
from conductor.plan.formats.markdown import Box, Outline, OutlineError, sections, trail, with_boxes
from conductor.plan.formats.mentions import is_test_first, named_files

_UNICODE_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_STRUCK_OUT = re.compile(r"(?:[\w.:\[\]*-]{1,12} ){0,3}~~[^~]++~~(?:\W*+$|\s++[(\u2013\u2014-])")
_PUT_OFF = re.compile(
    r"(?:^\W*+|[(\[*]|\s[\u2013\u2014-]+\s)(DEFERRED|SKIPPED|CANCELL?ED|WONTFIX)(?=[:)\]*,]|\s[(\u2013\u2014-]|$)"
)
_NOT_WANTED = re.compile(r"\W*+(?:out of scope|non-?goals|won'?t (?:do|fix)|not doing)\W*+(?:\(.*)?$", re.IGNORECASE)


def name_by_words(entry: Entry, salt: str = "") -> None:
    """Gives an id that stays the same wherever the line moves, and in whichever Unicode form it is saved."""
    forms = [[unicodedata.normalize(form, text) for text in (entry.title, salt)] for form in _UNICODE_FORMS]
    entry.id, *aliases = dict.fromkeys(_id_from(*form) for form in (*forms, [entry.title, salt]))
    entry.aliases = tuple(aliases)


def _id_from(text: str, salt: str) -> str:
    words = " ".join(text.split())
    start = "-".join(re.findall(r"[^\W_]+", words.lower())[:3])[:20].strip("-")
    digest = hashlib.sha256((words + salt).encode(errors="replace")).hexdigest()[:6]
    return f"{'' if start.startswith('fallback') else start}-{digest}".lstrip("-")


def box_reading(outline: Outline, found: list[tuple[Box, str | None, str]]) -> Reading:
    """A plan that runs in order, from each task's box, its id if it has one, and its title."""
    if outline.odd_boxes:
        raise OutlineError("has a checkbox of no known kind; write - [ ] or - [x]", outline.odd_boxes[0] + 1)
    entries = []
    unnamed: set[str] = set()
    for (box, name, title), section in zip(found, sections([box.heading for box, _, _ in found]), strict=True):
        text, context = outline.item(box), outline.context(box.heading)
        entry = Entry(name or "", title, text, box.done, left_out=_why_not_wanted(box))
        words = unicodedata.normalize("NFC", title)
        if not name:
            name_by_words(entry, section if words in unnamed else "")
        entry.mentions, entry.expect_red = named_files(text), is_test_first(title, context)
        entry.section, entry.context, entry.line = section, context, box.line + 1
        entries.append(entry)
        unnamed.add(words)
    header = outline.header(found[0][0].line, found[0][0].heading) if found else ""
    return Reading(entries, header, in_order=True, notes=[*outline.notes, *number_repeats(entries)])


def _why_not_wanted(box: Box) -> str:
    if _STRUCK_OUT.match(box.text):
        return "struck out"
    if marked := _PUT_OFF.search(box.text):
        return marked[1].lower()
    return "out of scope" if any(_NOT_WANTED.match(heading.text) for heading in trail(box.heading)) else ""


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
