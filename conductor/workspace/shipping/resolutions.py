"""What a merge of the base did about its conflicts, used again for a part of the work that was merged.

It works as `git rerere` does. The step from the file with its markers to the file as it was resolved is a change like
any other, so it can be applied to a file that has only some of those conflicts.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from conductor.workspace import trees
from conductor.workspace.git import git, git_bytes
from conductor.workspace.shipping.pieces import Entry

_LABEL = "conductor-ship"
_MARKERS = [f"{sign * 7} {_LABEL}".encode() for sign in "<|>"]
_MIDDLE = b"=" * 7
_STATUSES = tuple(range(128))  # `merge-file` exits with the number of conflicts


class Resolutions:
    def __init__(self, root: Path, merge: Entry) -> None:
        self._root = root
        self.fork = git(root, "merge-base", merge.parent, merge.merged, ok=(0, 1)) or git(root, "mktree")
        plain = trees.apply(root, self.fork, merge.parent, merge.merged)
        self._conflicts = plain.sides
        self._resolved = trees.entries_of(root, merge.commit) if plain.sides else {}
        # The merge with its conflicts resolved, and with nothing else changed.
        self.unmended = trees.edited(root, plain.tree, {path: self._resolution_of(path) for path in plain.sides})

    def entry_for(self, path: str, sides: Sequence[str]) -> str | None:
        """How that conflict was resolved. None if it is not known, as when other work was a part of it."""
        known = self._conflicts.get(path)
        if not known:
            return None
        resolution = self._resolution_of(path)
        if list(sides) == known:
            return resolution
        if not all(entry.startswith("100") for entry in (*sides[:2], *known[:2], resolution)):
            return None
        text = self._resolve([*map(self._read, sides)], [*map(self._read, known)], self._read(resolution))
        if text is None:
            return None
        return f"{resolution.partition(' ')[0]} {git(self._root, 'hash-object', '-w', '--stdin', feed=text)}"

    def _resolution_of(self, path: str) -> str:
        return self._resolved.get(path, trees.ABSENT)

    def _resolve(self, part: list[bytes], whole: list[bytes], resolved: bytes) -> bytes | None:
        """`part` and `whole` each hold the base's text, the work's, and their ancestor's."""
        if any(b"\0" in text for text in (*part, *whole, resolved)):
            return None
        # Both sides were kept, as in a list that each has added to. That holds for any part of the work.
        for first, second in ((0, 1), (1, 0)):
            if self._merge(whole[first], whole[second], whole[2], "--union") == resolved:
                return self._merge(part[first], part[second], part[2], "--union")
        # --diff3 keeps git from joining conflicts that lie near each other.
        marked, known = (self._merge(base, work, ancestor, "--diff3") for base, work, ancestor in (part, whole))
        text = self._merge(marked, resolved, known, "--diff3", "--ours")
        has_markers = any(marker in text for marker in _MARKERS)
        return None if has_markers or text.count(_MIDDLE) > resolved.count(_MIDDLE) else text

    def _merge(self, ours: bytes, theirs: bytes, ancestor: bytes, *options: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="conductor-merge-") as folder:
            files = {f"{folder}/ours": ours, f"{folder}/ancestor": ancestor, f"{folder}/theirs": theirs}
            for name, text in files.items():
                Path(name).write_bytes(text)
            command = ("-c", "merge.conflictStyle=merge", "merge-file", "-p", *options, *("-L", _LABEL) * 3)
            return git_bytes(self._root, *command, *files, ok=_STATUSES)

    def _read(self, entry: str) -> bytes:
        return git_bytes(self._root, "cat-file", "blob", entry.partition(" ")[2]) if entry.startswith("100") else b""
