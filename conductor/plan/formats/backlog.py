"""Backlog.md: a folder with one file a task, or one such file. The boxes in a file are that task's criteria."""

import re
from pathlib import Path

from conductor.plan.files import read_text
from conductor.plan.formats import Entry, Mark, Reading, Source, number_repeats, paragraphs
from conductor.plan.formats.front_matter import Page, keys_of, read_pages, with_status
from conductor.plan.formats.mentions import is_test_first, named_files
from conductor.plan.formats.records import ids, number, priority, words
from conductor.plan.ordering import has_cycle
from conductor.words import some

_CALLED_OFF = re.compile(r"won.?t (do|fix)|cancell?ed|rejected|archived|deferred|draft", re.IGNORECASE)


def is_task(page: Page) -> bool:
    has_own_key = bool(page.keys.keys() & {"created_date", "updated_date"})
    is_at_home = page.path.parent.parent.name.lstrip(".") == "backlog"
    return {"id", "title", "status"} <= page.keys.keys() and (has_own_key or is_at_home)


def pages_in(folder: Path) -> list[Page]:
    tasks = folder / "tasks" if (folder / "tasks").is_dir() else folder
    return read_pages([path for path in sorted(tasks.glob("*.md")) if path.is_file()])


def read(source: Source) -> Reading:
    found = pages_in(source.path) if source.path.is_dir() else read_pages([source.path])
    pages = [page for page in found if words(page.keys.get("id"))]
    if not pages:
        return Reading([])
    pages.sort(key=lambda page: (number(page.keys.get("ordinal"), 0), _numbers(words(page.keys["id"]))))
    home = pages[0].path.parent.parent
    statuses = _statuses(home / "config.yml")
    reading = Reading([_entry(page, statuses[1]) for page in pages], statuses=statuses)
    reading.notes += number_repeats(reading.entries)
    if others := [page.path.name for page in found if not words(page.keys.get("id"))]:
        reading.notes.append(f"Files with no id are not tasks: {some(others)}.")
    _link(reading.entries, pages, {_numbers(path.name.split(" ")[0]) for path in home.glob("completed/*.md")})
    return reading


def tick(text: str, mark: Mark) -> str:
    to_do, done = mark.statuses
    return with_status(text, done if mark.done else to_do)


def _numbers(name: str) -> tuple[int, ...]:
    """What identifies a task: its prefix and padding differ between `BACK-7` and `task-007`."""
    return tuple(map(int, re.findall(r"\d{1,18}", name)))


def _statuses(config: Path) -> tuple[str, str]:
    """The project's words for an open task and a finished one."""
    listed = ids(keys_of(read_text(config)).get("statuses")) if config.is_file() else []
    in_use = [status for status in listed if not _CALLED_OFF.fullmatch(status)]
    return (in_use[0], in_use[-1]) if in_use[1:] else ("To Do", "Done")


def _entry(page: Page, last_status: str) -> Entry:
    title, status = words(page.keys.get("title")), words(page.keys.get("status")).lower()
    text = paragraphs(title, re.sub(r"<!-- [A-Z_:]++ -->\n?", "", page.body))
    done = status in ("done", last_status.lower()) or page.path.parent.name == "completed"
    entry = Entry(words(page.keys["id"]), title, text, done, mentions=named_files(text), file=page.path)
    entry.priority, entry.expect_red = priority(page.keys.get("priority"), 2), is_test_first(title)
    entry.left_out = status if _CALLED_OFF.fullmatch(status) else ""
    return entry


def _link(entries: list[Entry], pages: list[Page], completed: set[tuple[int, ...]]) -> None:
    """A parent also waits for its subtasks, or the two would do the same work at once."""
    known = {_numbers(words(page.keys["id"])): entry for entry, page in zip(entries, pages, strict=True)}
    known.pop((), None)
    for entry, page in zip(entries, pages, strict=True):
        stated = [(need, _numbers(need)) for need in ids(page.keys.get("dependencies"))]
        entry.needs = [known[key].id if key in known else need for need, key in stated if key not in completed]
    stated_needs = [list(entry.needs) for entry in entries]
    for entry, page in zip(entries, pages, strict=True):
        parent = known.get(_numbers(words(page.keys.get("parent_task_id"))))
        if parent and parent.id not in entry.needs and not entry.left_out:
            parent.needs.append(entry.id)
    if has_cycle(entries):
        for entry, needs in zip(entries, stated_needs, strict=True):
            entry.needs = needs
