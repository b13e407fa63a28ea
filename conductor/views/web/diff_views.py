"""The diff of a task or of the whole run, file by file, and the note on one of its lines."""

import re
from typing import NamedTuple

from markupsafe import Markup

from conductor.refusal import Refusal
from conductor.store.queries import present
from conductor.views.read.branch import author_of
from conductor.views.read.diffs import Diff, diff_of
from conductor.views.read.patches import Line, Part, patch_of
from conductor.views.read.story import Story
from conductor.views.web.highlighting import highlighted
from conductor.views.web.paging import Paging
from conductor.views.web.recall import diff_of_run
from conductor.views.web.task_views import task_of
from conductor.views.web.visit import Visit

_LISTED_AROUND = 30  # files, before and after those on the page
_LINE_KEY = re.compile(r"(\d+)\.(\d+)")  # a file's number, and the row in it


class Note(NamedTuple):
    key: str
    place: str  # in words, for the musician
    task: present.TaskRow | None  # whose line it is


def of_run(visit: Visit) -> str:
    return _draw(visit, None)


def of_task(visit: Visit) -> str:
    return _draw(visit, task_of(visit))


def _draw(visit: Visit, task: Story | None) -> str:
    try:
        diff = diff_of(visit.now, task["id"]) if task else diff_of_run(visit.now)
    except Refusal as refusal:
        diff = Diff(about=str(refusal), diff="")
    patch, query = patch_of(diff["diff"]), visit.address.query
    sought = next((file for file in patch.files if file.path == query.get("file")), None)
    wanted = visit.address.number("page") or (patch.first_pages[sought.number] if sought else 1)
    pages = Paging("page", wanted, len(patch.pages), 1)
    parts = patch.pages[pages.number - 1]
    first, last = (parts[0].file.number, parts[-1].file.number) if parts else (0, 0)
    return visit.draw(
        "task_diff.html" if task else "changes.html",
        task=task,
        about=diff["about"],
        patch=patch,
        shown=[(part, _with_markup(part)) for part in parts],
        listed=patch.files[max(0, first - _LISTED_AROUND) : last + 1 + _LISTED_AROUND],
        sought=sought,
        note=_note(visit, parts, task),
        pages=pages,
    )


def _with_markup(part: Part) -> list[tuple[Line, Markup]]:
    lines = part.lines
    return list(zip(lines, highlighted(part.file.path, lines), strict=True))


def _note(visit: Visit, parts: list[Part], task: Story | None) -> Note | None:
    if not (key := _LINE_KEY.fullmatch(visit.address.query.get("line", "")[:30])):
        return None
    for part in parts:
        if part.file.number == int(key[1]) and part.start <= int(key[2]) < part.stop:
            path, line = part.file.path, part.lines[int(key[2]) - part.start]
            author = task["id"] if task else author_of(visit.now, path, line.new)
            return Note(key[0], _in_words(path, line), present.task(visit.now.db, author or ""))
    return None


def _in_words(path: str, line: Line) -> str:
    which = f"line {line.new} of {path}" if line.new else f"what was line {line.old} of {path}, and was deleted"
    return f"This is about {which}:\n\n    {line.text[:400]}"
