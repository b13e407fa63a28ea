"""Finds a plan's format from its path and its content."""

import re
from pathlib import Path

from conductor.plan.formats import Source, ccpm, format_named, kiro, openspec, speckit, superpowers
from conductor.plan.formats.front_matter import markdown_files, page_of, read_pages
from conductor.plan.formats.markdown import outline_of

_PLAN_FILES = ("tasks.md", "tasks.json", "tasks/tasks.json", "prd.json", "issues.jsonl")
_HOMES = {".kiro": "kiro", "openspec": "openspec", ".specify": "speckit", "superpowers": "superpowers"}


def plan_file_in(folder: Path) -> Path | None:
    return next((folder / name for name in _PLAN_FILES if (folder / name).is_file()), None)


def detect(source: Source) -> str | None:
    """None if no reader fits. Refuses a file that two formats read differently."""
    path = source.path
    if path.is_dir():
        if (path / "epic.md").is_file():
            return "ccpm"
        if any("lattice-id" in page.keys for page in read_pages(markdown_files(path))):
            return "lattice"
        return "ccpm" if ccpm.task_files(path) else None
    if path.suffix.lower() == ".jsonl":
        return "beads"
    if path.suffix.lower() == ".json":
        return "ralph" if re.search(r'(?<!\\)"userStories"\s*:', source.text) else "taskmaster"
    if "task-type" in (keys := page_of(path, source.text).keys) and "lattice-id" in keys:
        return "lattice"
    if "lattice-id" in keys and format_named("lattice").read(source).entries:
        return "lattice"
    if path.name == "epic.md" and ccpm.task_files(path.parent):
        return "ccpm"
    return _markdown_format(source)


def _markdown_format(source: Source) -> str | None:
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
    return next(iter(fitting), "checklist" if boxes else None)
