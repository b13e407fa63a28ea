"""The user's files that a workspace gets although no commit has them.

There are three kinds: what `copy` names, ignored instructions for agents, and papers, which are the plan's own files
and the documents beside them. Only an edit to a paper can land.
"""

import glob
import hashlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from conductor.workspace import files
from conductor.workspace.git import fields, git

_INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "QWEN.md")
_INSTRUCTION_FOLDERS = (".claude", ".agents")
# How the formats mark a task as done: a box, or the value of a key in JSON or in front matter.
_TICK = re.compile(rb"""(?m)\[[ xX~/-]\]|(?:"(?:status|passes)"|^status)[ \t]*:[ \t]*["']?[\w-]+["']?|\r(?=\n)|\s+\Z""")


def stamp(path: Path) -> str:
    """Changes when the file does."""
    try:
        facts = path.lstat()
    except OSError:
        return ""
    return f"{facts.st_size} {facts.st_mtime_ns}"


class Copies:
    def __init__(self, root: Path, globs: Sequence[str], sources: Sequence[str], documents: Sequence[str]) -> None:
        self._root = root
        self._globs = globs
        self.sources = self._inside(sources)
        self.documents = self._inside(documents)
        self._known: tuple[list[str], set[str]] = ([], set())

    def papers(self, tracked: Collection[str]) -> set[str]:
        """The plan's files and documents that the user has not committed."""
        names = self._uncommitted() | {name for name in self.sources if name not in tracked}
        return {name for name in names if (self._root / name).is_file()}

    def named(self, tracked: Collection[str]) -> set[str]:
        """The files that `copy` names."""
        names = set()
        for pattern in self._globs:
            for name in self._inside(glob.glob(pattern, root_dir=self._root, recursive=True, include_hidden=True)):
                path = self._root / name
                whole = path.is_dir() and not path.is_symlink()
                names |= {f"{name}/{inner}" for inner in files.listing(path)} if whole else {name}
        return {
            name
            for name in names
            if name not in tracked and not {".git", ".conductor"} & set(name.split("/"))
            if (self._root / name).is_file() or (self._root / name).is_symlink()
        }

    def instructions(self, tracked: Collection[str]) -> set[str]:
        return {name for name in self._ignored_instructions if name not in tracked and (self._root / name).is_file()}

    def copy_into(self, workspace: Path, names: Iterable[str]) -> dict[str, str]:
        """Returns the stamp of each copy."""
        stamps = {}
        for name in sorted(names):
            files.copy(self._root, workspace, name, follow=self._is_linked_file(name))
            stamps[name] = stamp(workspace / name)
        return stamps

    def digest(self, name: str, content: bytes) -> str:
        """A digest of a plan's file or document. Ticks do not change it."""
        return hashlib.sha256(_TICK.sub(b"", content) if name in self.sources else content).hexdigest()

    def _is_linked_file(self, name: str) -> bool:
        """A link to a file that the workspace will not have is copied as that file. Links in a folder stay links."""
        named = name in self.sources or name in self.documents or name in self._ignored_instructions
        return (named or any(Path(name).match(pattern) for pattern in self._globs)) and (self._root / name).is_file()

    @cached_property
    def _ignored_instructions(self) -> set[str]:
        """Looked for once, since git has to walk the whole checkout for them."""
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        found = set()
        for name in fields(git(self._root, "ls-files", *options)):
            parts = name.rstrip("/").split("/")
            if parts[-1] in _INSTRUCTION_FILES or parts[0] in _INSTRUCTION_FOLDERS:
                found |= self._files_under("/".join(parts))
        return found

    def _files_under(self, name: str) -> set[str]:
        """Through links too, which often lead to the user's other folders."""
        parts, path = name.split("/"), self._root / name
        if (parts[1:2] == ["worktrees"] and parts[0] in _INSTRUCTION_FOLDERS) or parts[-1] == ".git":
            return set()
        if not os.path.isdir(path):
            return {name}
        if path.is_symlink() and path.parent.resolve().is_relative_to(path.resolve()):
            return set()  # it leads back to a folder that holds it
        return {found for child in os.listdir(path) for found in self._files_under(f"{name}/{child}")}

    def _uncommitted(self) -> set[str]:
        """The papers that are untracked or modified. Git is asked only when one has changed."""
        papers = [*self.sources, *self.documents]
        stamps = [stamp(self._root / name) for name in papers]
        if stamps != self._known[0]:
            options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
            lines = fields(git(self._root, "status", *options, "--", *papers))
            self._known = (stamps, {line[3:] for line in lines})
        return self._known[1]

    def _inside(self, names: Iterable[str]) -> list[str]:
        relative = (os.path.relpath(self._root / name, self._root) for name in names)
        return [name for name in relative if name.split("/")[0] not in (".", "..")]
