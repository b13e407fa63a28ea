"""CCPM: an epic's folder, with epic.md and one numbered file a task."""

import re
from pathlib import Path

from conductor.plan.formats import Entry, Mark, Reading, Source, paragraphs
from conductor.plan.formats.front_matter import FRONT_MATTER, STATUS_KEY, Page, markdown_files, read_pages, with_status
from conductor.plan.formats.mentions import is_test_first, named_files, spans_of, stated_needs
from conductor.plan.formats.records import ids, words
from conductor.words import some

# Tasks that must not run at once, in no set order, get a made-up path in common among their `mentions`.
TURNS = ".conductor/turns"

_FILE = re.compile(r"([A-Za-z]{0,9}-?\d{1,9})(-(?!analysis$|progress$|summary$).+)?")
_DONE = re.compile(r"\W*(closed|completed?|done)\b", re.IGNORECASE)
_STATUS_LINE = re.compile(r"^\*\*Status(?:\*\*:|:\*\*)[ \t]*([^\r\n(]*[^\s(])", re.MULTILINE)
_PARALLEL_LINE = re.compile(r"^\*\*Parallel[*:]+(.*)", re.MULTILINE)
_DEPENDENCIES = re.compile(r"^#+ Dependencies\s*\n((?:(?!#).*\n?)*)", re.MULTILINE)


def task_files(folder: Path) -> list[Path]:
    """`001-name.md` is a task only where there is no plain `001.md`."""
    named = [
        (found, path)
        for path in markdown_files(folder)
        if path.parent in (folder, folder / "tasks") and (found := _FILE.fullmatch(path.stem))
    ]
    plain = {found[1] for found, _ in named if not found[2]}
    named.sort(key=lambda pair: (len(pair[0][1]), pair[0][1]))
    return [path for found, path in named if not found[2] or found[1] not in plain]


def read(source: Source) -> Reading:
    folder = source.path if source.path.is_dir() else source.path.parent
    pages = {_FILE.sub(r"\1", page.path.stem): page for page in read_pages(task_files(folder))}
    spelt = {name.lstrip("0"): name for name in pages}

    def known(names: list[str]) -> list[str]:
        return [name if name in pages else spelt.get(name.lstrip("#0"), name) for name in names]

    entries = {name: _entry(name, page) for name, page in pages.items()}
    span = spans_of(list(pages))
    for name, entry in entries.items():
        page = pages[name]
        stated = "depends_on" in page.keys
        entry.needs = known(ids(page.keys["depends_on"]) if stated else stated_needs(_needs_text(page), r"\d+", span))
        entry.mentions.append(f"{TURNS}/{name}" if entry.parallel else TURNS)
        for rival in known(ids(page.keys.get("conflicts_with"))):
            if rival in entries:
                for each in (entry, entries[rival]):
                    each.mentions.append(f"{TURNS}/{'+'.join(sorted((name, rival)))}")
    epic = read_pages([path for path in [folder / "epic.md"] if path.is_file()])
    tasks = {page.path for page in pages.values()}
    reading = Reading(list(entries.values()), epic[0].body if epic else "", name=folder.name)
    reading.documents = [path for path in markdown_files(folder) if path.parent == folder and path not in tasks]
    if alone := [name for name, entry in entries.items() if not entry.parallel and not entry.done]:
        reading.notes.append(f"Not marked parallel, so each runs alone: {some(alone)}.")
    return reading


def tick(text: str, mark: Mark) -> str:
    status = "closed" if mark.done else "open"
    front = FRONT_MATTER.match(text)
    found = (front and STATUS_KEY.search(text, *front.span(1))) or _STATUS_LINE.search(text)
    if bool(found and _DONE.match(found[1])) == mark.done:
        return text
    if found and found.re is _STATUS_LINE:
        return text[: found.start(1)] + status + text[found.end(1) :]
    return with_status(text, status)


def _needs_text(page: Page) -> str:
    """For files with no front matter: the bold status line, and the list under Dependencies."""
    listed = re.findall(
        r"^\s*[-*+] (?:\[.\] )?\W*Task #?(\d+)", "".join(_DEPENDENCIES.findall(page.body)), re.MULTILINE
    )
    bold = re.findall(r"^\*\*(?:Status|Depend).*", page.body, re.MULTILINE)
    return "\n".join([*bold, *(f"Depends on {name}" for name in listed)])


def _entry(name: str, page: Page) -> Entry:
    heading = re.search(r"^# +(?:Task[ \w]*: *)?(.*)", page.body, re.MULTILINE)
    title = words(page.keys.get("name") or page.keys.get("title")) or (heading[1] if heading else "")
    status = words(page.keys.get("status")) or "".join(_STATUS_LINE.findall(page.body)[:1])
    parallel = words(page.keys.get("parallel")) or "".join(_PARALLEL_LINE.findall(page.body)[:1])
    text = paragraphs(title, re.sub(r"^\*\*Status[*:].*\n?", "", page.body, flags=re.MULTILINE))
    entry = Entry(name, title, text, bool(_DONE.match(status)), mentions=named_files(text), file=page.path)
    entry.parallel = bool(re.match(r"\W*(true|yes|can|with|parallel)\b", parallel, re.IGNORECASE))
    entry.expect_red = is_test_first(title)
    return entry
