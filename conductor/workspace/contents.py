"""Reads the files of a change, a chunk at a time, so that none has to fit in memory."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import IO

from conductor.value import Value
from conductor.workspace import tokens
from conductor.workspace.git import GitError, fields, git, git_bytes, streamed
from conductor.workspace.inspected import File, Heavy, Leak

CHUNK = 1 << 20
_PLAIN, _LINK = "100", "120000"  # how git's modes begin
NO_INDEX = {"GIT_INDEX_FILE": "/nonexistent/index"}  # git would read the user's, which may be large or damaged
# Git looks for a move by comparing each new file with each deleted one, and only while both are fewer than this.
_MOVES = ("-M40%", "-l200")


class Contents(Value):
    heavy: tuple[Heavy, ...]
    leaks: tuple[Leak, ...]
    changed_in: tuple[str, ...]


def changed_files(root: Path, base: str, commit: str) -> list[File]:
    options = ("-r", "-z", *_MOVES, "--ignore-submodules=none")
    words = iter(fields(git(root, "diff-tree", *options, base, commit, env=NO_INDEX)))
    found = []
    for about in words:
        old_mode, new_mode, old_id, new_id, status = about[1:].split()
        moved_from = next(words) if status.startswith("R") else ""
        old = "" if status == "A" else f"{old_mode} {old_id}"
        new = "" if status == "D" else f"{new_mode} {new_id}"
        found.append(File(next(words), old, new, moved_from))
    return found


def link_targets(root: Path, files: Sequence[File]) -> dict[str, str]:
    links = [file for file in files if file.new.startswith(_LINK)]
    blobs = _blobs(root, [file.new for file in links])
    return {file.path: os.fsdecode(next(chunks, b"")) for (_, chunks), file in zip(blobs, links, strict=True)}


def read(
    root: Path,
    base: str,
    files: Sequence[File],
    *,
    secrets: Mapping[str, str],
    heavy_above: int,
    part_of: Callable[[str], Callable[[str], str] | None],
) -> Contents:
    """`part_of` may give, for a path, what picks the part of its text that is to be compared with the old file's."""
    known = {os.fsencode(value): name for value, name in secrets.items()}
    written = [file for file in files if file.new.startswith((_PLAIN, _LINK)) and file.new[7:] != file.old[7:]]
    pickers = {file.path: pick for file in written if _is_plain(file.old) and (pick := part_of(file.path))}
    compared = [file for file in written if file.path in pickers]
    blobs = _blobs(root, [*(file.old for file in compared), *(file.new for file in written)])
    old_parts = {file.path: hash(pickers[file.path](_text(next(next(blobs)[1], b"")))) for file in compared}

    heavy, changed_in, hits = [], [], []
    for (size, chunks), file in zip(blobs, written, strict=True):
        first = next(chunks, b"")
        hits += [(file.path, *hit) for hit in tokens.search(chain([first], chunks), known).items()]
        if size > heavy_above:
            heavy.append(Heavy(file.path, size, _size_of(root, file.old)))
        if file.path in pickers and hash(pickers[file.path](_text(first))) != old_parts[file.path]:
            changed_in.append(file.path)
    held = _held_by(root, base, {value for _, value, _ in hits})
    leaks = (Leak(path, hit.line, hit.what, hit.is_known) for path, value, hit in hits if value not in held)
    return Contents(tuple(heavy), tuple(leaks), tuple(changed_in))


def _is_plain(entry: str) -> bool:
    return entry.startswith(_PLAIN)


def _text(content: bytes) -> str:
    return content.decode(errors="replace")


def _size_of(root: Path, entry: str) -> int:
    return int(git(root, "cat-file", "-s", entry[7:])) if _is_plain(entry) else 0


def _blobs(root: Path, entries: Sequence[str]) -> Iterator[tuple[int, Iterator[bytes]]]:
    """The size and the chunks of each, from one run of git."""
    if not entries:
        return
    with streamed(
        root, "cat-file", "--batch", "--buffer", feed="".join(f"{entry[7:]}\n" for entry in entries)
    ) as output:
        for entry in entries:
            size = output.readline().rpartition(b" ")[2].strip()
            if not size.isdigit():
                raise GitError(f"Git cannot read the file {entry[7:]} in {root}. Check the repository: git fsck")
            chunks = _chunks(output, int(size))
            yield int(size), chunks
            for _ in chunks:
                pass
            output.read(1)


def _chunks(output: IO[bytes], size: int) -> Iterator[bytes]:
    for start in range(0, size, CHUNK):
        yield output.read(min(CHUNK, size - start))


def _held_by(root: Path, commit: str, values: Collection[bytes]) -> set[bytes]:
    if not values:
        return set()
    options = ("--fixed-strings", "--text", "--only-matching", "-h", "-f", "-")
    lines = [max(value.split(b"\n"), key=len) for value in values]
    found = git_bytes(root, "grep", *options, commit, feed=b"\n".join(lines), env=NO_INDEX, ok=(0, 1))
    return {value for value, line in zip(values, lines, strict=True) if line in found}
