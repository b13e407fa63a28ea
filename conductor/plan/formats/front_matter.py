"""The YAML block at the top of a Markdown file, and the folders of such files that some tools keep."""

import os
import re
from pathlib import Path
from typing import Any

from conductor.plan.files import MAX_BYTES, read_text, shown
from conductor.plan.problems import PlanError, Problems
from conductor.plan.syntax.parsing import parse
from conductor.value import Value

FRONT_MATTER = re.compile(r"\s*+---[ \t]*\r?\n(?=\s*+[\w-]+:)(.*?\n)---[ \t]*(?=\r?\n|\Z)", re.DOTALL)
STATUS_KEY = re.compile(r"""^status:[ \t]*+["']?([^\r\n"#]*[^\s"'#]|)""", re.MULTILINE)


class Page(Value):
    path: Path
    keys: dict[str, Any]
    body: str


def split_front_matter(text: str) -> tuple[str, str]:
    found = FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def page_of(path: Path, text: str) -> Page:
    front, body = split_front_matter(text)
    return Page(path, keys_of(front), body.strip())


def keys_of(text: str) -> dict[str, Any]:
    keys = _keys(text)
    if keys is None:
        # Agents write `name: Step 1: parse`, and these tools read line by line, so one such key spoils no other.
        keys = {}
        for block in re.split(r"\n(?=[\w-]+:)", text):
            key, _, value = block.partition(":")
            keys |= _keys(block) or {key: value.strip()}
    return keys


def with_status(text: str, status: str) -> str:
    """The text with this `status` in its front matter, and nothing else changed."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not (front := FRONT_MATTER.match(text)):
        return newline.join(("---", f"status: {status}", "---", text))
    if found := STATUS_KEY.search(text, *front.span(1)):
        gap = " " if found[0] == "status:" else ""
        return text[: found.start(1)] + gap + status + text[found.end(1) :]
    return f"{text[: front.end(1)]}status: {status}{newline}{text[front.end(1) :]}"


def _keys(text: str) -> dict[str, Any] | None:
    try:
        data = parse(text, ".yaml", "", Problems()).data
    except PlanError:
        return None
    return data if isinstance(data, dict) else None


def markdown_files(folder: Path) -> list[Path]:
    """Those in and under a folder, leaving out hidden folders but Lattice's `.closed`."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name == ".closed" or not name.startswith((".", "node_modules"))]
        found += [Path(parent, name) for name in names if name.lower().endswith(".md")]
    return sorted(path for path in found if path.is_file())


def read_pages(paths: list[Path]) -> list[Page]:
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise PlanError(f"{shown(Path(os.path.commonpath(paths)))}: is over the limit of 32 MB; name a smaller folder")
    return [page_of(path, read_text(path)) for path in paths]
