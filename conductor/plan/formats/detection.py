"""Finds a plan's format from its path and its content."""

import re
from pathlib import Path

from conductor.plan.formats import (
    Source,
    backlog,
    bmad,
    ccpm,
    features,
    format_named,
    gemini_track,
    gsd,
    gsd_roadmap,
    kiro,
    openspec,
    speckit,
    superpowers,
)
from conductor.plan.formats.criteria import Survey
from conductor.plan.formats.front_matter import Page, markdown_files, page_of, read_pages
from conductor.plan.formats.markdown import outline_of
from conductor.plan.formats.records import json_of

_PLAN_FILES = ("tasks.md", "tasks.json", "tasks/tasks.json", "prd.json", "issues.jsonl")
_HOMES = {".kiro": "kiro", "openspec": "openspec", ".specify": "speckit", "superpowers": "superpowers"}


class NoReaderError(Exception):
    """Says why, where the file looks like a plan at first sight."""


def plan_file_in(folder: Path) -> Path | None:
    own = ["plan.md"] if gemini_track.is_track(folder) else ["ROADMAP.md"] if folder.name == ".planning" else []
    return next((folder / name for name in (*own, *_PLAN_FILES) if (folder / name).is_file()), None)


def detect(source: Source) -> str:
    """Raises NoReaderError if none fits. Refuses a file that two formats read differently."""
    path = source.path
    if path.is_dir():
        return _folder_format(path)
    if path.suffix.lower() == ".jsonl":
        return "beads"
    if path.suffix.lower() == ".json":
        if re.search(r'(?<!\\)"userStories"\s*:', source.text):
            return "ralph"
        return "features" if '"passes"' in source.text and features.lists_in(json_of(source).data) else "taskmaster"
    return _page_format(source, page_of(path, source.text)) or _document_format(source) or _markdown_format(source)


def _folder_format(folder: Path) -> str:
    if (folder / "epic.md").is_file():
        return "ccpm"
    if gsd.plan_files(folder):
        return "gsd"
    if any(map(backlog.is_task, backlog.pages_in(folder))):
        return "backlog"
    if any("lattice-id" in page.keys for page in read_pages(markdown_files(folder))):
        return "lattice"
    if ccpm.task_files(folder) and ".planning" not in folder.parts:
        return "ccpm"
    raise NoReaderError


def _page_format(source: Source, page: Page) -> str | None:
    """The formats that are known by their front matter, or by the files beside them."""
    path, keys = source.path, page.keys
    if "lattice-id" in keys and ("task-type" in keys or format_named("lattice").read(source).entries):
        return "lattice"
    if path.name == "epic.md" and ccpm.task_files(path.parent):
        return "ccpm"
    if keys.get("todos"):
        return "cursor"
    if backlog.is_task(page):
        return "backlog"
    gsd_signs = (
        gsd.FILE.fullmatch(path.name) or path.name == "PLAN.md",
        ".planning" in path.parts or {"phase", "plan"} <= keys.keys(),
        gsd.TASK.search(page.body),
    )
    return "gsd" if sum(map(bool, gsd_signs)) >= 2 else None


def _document_format(source: Source) -> str | None:
    """The formats in which only some of a document's checkboxes are tasks."""
    path, outline = source.path, outline_of(source.text)
    if path.name == "tracks.md" and path.parent.name == "conductor":
        raise source.error("is an index of tracks; name the plan.md of one of them")
    is_track = path.name == "plan.md" and gemini_track.is_track(path.parent)
    if any(is_track or gemini_track.VERIFICATION.match(box.text) for box in outline.boxes):
        return "gemini-track"
    titles = [heading.text for heading in outline.headings] + [box.text for box in outline.outermost]
    has_phases = any(map(gsd_roadmap.PHASE.match, titles))
    is_from_gsd = ".planning" in path.parts or len(set(gsd_roadmap.OWN_SIGNS.findall(source.text))) > 1
    if path.stem.upper().endswith("ROADMAP") and has_phases and is_from_gsd:
        return "gsd-roadmap"
    if bmad.is_story(outline):
        if not bmad.task_boxes(outline):
            raise NoReaderError("is a story with no checkboxes under a Tasks heading; any others are its criteria")
        return "bmad"
    return None


def _markdown_format(source: Source) -> str:
    outline = outline_of(source.text)
    boxes = outline.outermost

    def share(task: re.Pattern[str]) -> float:
        return sum(bool(task.match(box.text)) for box in boxes) / max(len(boxes), 1)

    has_ids = any(speckit.TASK.match(box.text) for box in outline.boxes)
    has_sections = any(superpowers.TASK.match(heading.text) for heading in outline.headings)
    possible = {"speckit": has_ids, "kiro": share(kiro.TASK), "openspec": boxes, "superpowers": has_sections}
    inside = source.path.relative_to(source.root) if source.path.is_relative_to(source.root) else source.path
    for folder in reversed(inside.parts):
        if folder in _HOMES and possible[_HOMES[folder]]:
            return _HOMES[folder]
    if has_ids and source.path.name.lower() == "tasks.md":
        return "speckit"
    own_signs = kiro.OWN_SIGNS.search(source.text)
    likely = {
        "speckit": share(speckit.TASK) >= 0.5,
        "openspec": share(openspec.TASK) >= 0.8 and not own_signs and not has_sections,
        "kiro": share(kiro.TASK) >= (0.5 if own_signs else 1) and not has_sections,
        "superpowers": has_sections,
    }
    fitting = [name for name, fits in likely.items() if fits]
    if len(fitting) > 1:
        counts = {name: len(format_named(name).read(source).entries) for name in fitting}
        if len(set(counts.values())) > 1 or has_sections:
            ways = " and as ".join(f"{name} ({count} tasks)" for name, count in counts.items())
            raise source.error(f"can be read as {ways}; choose one with --format")
    if fitting:
        return fitting[0]
    if not boxes:
        raise NoReaderError
    if reason := Survey(outline).why_not_the_plan():
        raise NoReaderError(reason)
    return "checklist"
