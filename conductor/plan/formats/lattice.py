"""Lattice: a folder of documents. One with a `task-type` is a task, and it is closed once it lies in `.closed/`."""

import re
from functools import cache
from pathlib import Path, PurePosixPath

from conductor.plan.formats import Entry, Mark, Reading, Source, paragraphs
from conductor.plan.formats.front_matter import Page, markdown_files, read_pages
from conductor.plan.formats.markdown import Outline
from conductor.plan.formats.mentions import is_test_first, named_files
from conductor.plan.formats.records import ids, number, words

_CLOSED = ".closed"
_BACKLOG = 4


def read(source: Source) -> Reading:
    whole = source.path.is_dir() or _is_root_document(source.path)
    folder = source.path if source.path.is_dir() else source.path.parent
    pages = [
        page for page in read_pages(markdown_files(folder) if whole else [source.path]) if "lattice-id" in page.keys
    ]
    tasks = [page for page in pages if page.keys.get("task-type")]
    tasks.sort(key=lambda page: (words(page.keys.get("created-at")), words(page.keys["lattice-id"])))
    templates = cache(_templates)
    blockers: dict[str, list[str]] = {}
    for page in tasks:
        for blocked in ids(page.keys.get("blocking")):
            blockers.setdefault(blocked, []).append(words(page.keys["lattice-id"]))
    entries = []
    for page in tasks:
        above = [templates(each) for each in page.path.parents if each.is_relative_to(source.root) or each == folder]
        entry = _entry(page, above)
        entry.needs += blockers.get(entry.id, [])
        entries.append(entry)
    return Reading(entries, documents=[page.path for page in pages if not page.keys.get("task-type")])


def tick(text: str, mark: Mark) -> str:
    """The text stays: the file moves, to `path_when`."""
    return text


def path_when(path: str, done: bool) -> str:
    file = PurePosixPath(path)
    folder = file.parent.parent if file.parent.name == _CLOSED else file.parent
    return str((folder / _CLOSED if done else folder) / file.name)


def _is_root_document(path: Path) -> bool:
    return path.name.startswith("00_") or path.stem == path.parent.name


def _templates(folder: Path) -> tuple[str, str]:
    """What a folder's root document puts before and after each task under it."""
    roots = read_pages([path for path in sorted(folder.glob("*.md")) if _is_root_document(path) and path.is_file()])
    text = paragraphs(*(page.body for page in roots if "lattice-id" in page.keys))
    return _section(text, "context"), _section(text, "acceptance criteria")


def _section(text: str, name: str) -> str:
    outline = Outline(text)
    for index, heading in enumerate(outline.headings):
        if heading.text.lower() == f"[lattice] {name}":
            later = outline.headings[index + 1 :]
            ends = (each.line for each in later if each.level <= heading.level or re.match(r"\[Lattice\]", each.text))
            return outline.text(heading.body, next(ends, len(outline.lines)))
    return ""


def _entry(page: Page, above: list[tuple[str, str]]) -> Entry:
    title = words(page.keys.get("description") or page.keys.get("name"))
    criteria = paragraphs(*(after for _, after in above))
    text = paragraphs(title, page.body, criteria and f"## Acceptance criteria\n\n{criteria}")
    entry = Entry(words(page.keys["lattice-id"]), title, text, _CLOSED in page.path.parts, file=page.path)
    entry.context = paragraphs(*(before for before, _ in reversed(above)))
    entry.needs, entry.priority = ids(page.keys.get("blocked-by")), number(page.keys.get("priority"), 2)
    entry.mentions, entry.expect_red = named_files(page.body), is_test_first(title)
    entry.left_out = "backlog" if entry.priority >= _BACKLOG else ""
    return entry
