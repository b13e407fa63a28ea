"""A plan's files as text."""

import codecs
import json
import os
from functools import lru_cache
from pathlib import Path

from conductor.plan.problems import PlanError

MAX_BYTES = 32 * 1024 * 1024
BOM = "\ufeff"


@lru_cache(maxsize=16)  # asked for each task of a plan, mostly about one file
def relative(path: Path, root: Path) -> str:
    """The path from the root, or the absolute one if it lies elsewhere."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def shown(path: Path) -> str:
    """The path as the user would type it."""
    return relative(path, Path(os.getcwd()))


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise PlanError(f"{shown(path)}: cannot be read ({error.strerror}); check the path") from None
    if len(data) > MAX_BYTES:
        raise PlanError(f"{shown(path)}: is over the limit of 32 MB; split it")
    return data


def encoding_of(data: bytes) -> str:
    """A codec that gives these very bytes back, since it treats a byte order mark as a character."""
    found = json.detect_encoding(data).removesuffix("-sig")
    if found in ("utf-16", "utf-32"):
        return found + ("-le" if data.startswith(codecs.BOM_LE) else "-be")
    return found


def decode(data: bytes, source: str) -> str:
    """The text without a byte order mark. Its line ends are as they were."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PlanError(f"{source}:{line}: is not UTF-8 or UTF-16 text; save it as UTF-8") from None
    if (offset := text.find("\0")) >= 0:
        line = text.count("\n", 0, offset) + 1
        raise PlanError(f"{source}:{line}: holds a NUL, so it is not text; save it as UTF-8 text")
    return text.removeprefix(BOM)


def with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return with_newlines(decode(read_bytes(path), shown(path)))


def default_name(path: Path, root: Path) -> str:
    """The file's stem, or its folder where tools give every plan the same file name."""
    while path.stem.lower() in ("tasks", "epic", "prd", "issues") and path.parent not in (root, path.parent.parent):
        path = path.parent
    return path.name if path.is_dir() else path.stem
