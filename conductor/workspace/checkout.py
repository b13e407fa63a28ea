"""One linked worktree, and the record of what Conductor put in it."""

import json
import os
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from conductor.folders import matching
from conductor.workspace import files, locks, submodules, trees
from conductor.workspace.git import OBJECT_ID, GitError, fields, git
from conductor.workspace.repository import Repository

_RECORD = "conductor.json"
_UNFINISHED = ("rebase-merge", "rebase-apply", "sequencer")


@dataclass
class Record:
    """Kept in the worktree's own git folder. `task` is set last, so that a half-built worktree is nobody's."""

    task: str | None = None
    run: str = ""  # the id of the run's marker
    build: str = ""  # new each time that the worktree is filled
    base: str = ""
    snapshot: str | None = None  # the one last saved from it or put in it
    copies: dict[str, str] = field(default_factory=dict)  # the user's files, each with its size and time as copied
    recipe: str | None = None  # a digest of the commands and manifests that setup last succeeded with
    made: list[str] = field(default_factory=list)  # the files and folders that setup added, ignored or not
    made_entries: dict[str, list[str]] = field(default_factory=dict)  # those that git sees, before and after setup
    made_in_submodules: dict[str, str] = field(default_factory=dict)
    set_up_on_leftovers: bool = False  # setup found a musician's files in place, and may rely on them
    tree_before_setup: str | None = None
    files_before_setup: list[str] = field(default_factory=list)


@dataclass
class Checkout:
    path: Path
    git_dir: Path
    record: Record

    @classmethod
    def find(cls, repository: Repository, path: Path) -> Self | None:
        """None if it is missing or broken."""
        try:
            git_dir = (path / os.fsdecode((path / ".git").read_bytes()).removeprefix("gitdir: ").rstrip("\n")).resolve()
            record = Record(**json.loads((git_dir / _RECORD).read_bytes()))
            head = (git_dir / "HEAD").read_text().strip()
            back = (git_dir / os.fsdecode((git_dir / "gitdir").read_bytes()).rstrip("\n")).resolve()
            common = (git_dir / os.fsdecode((git_dir / "commondir").read_bytes()).rstrip("\n")).resolve()
        except (OSError, ValueError, TypeError):
            return None
        linked = back == (path / ".git").resolve() and common == repository.common_dir
        return cls(path, git_dir, record) if linked and (head[:10] == "ref: refs/" or OBJECT_ID.match(head)) else None

    @classmethod
    def create(cls, repository: Repository, path: Path, commit: str) -> Self:
        """An empty worktree, in the place of a broken one if need be."""
        discard(repository, path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with locks.exclusive(repository.common_dir):
            git(repository.root, "worktree", "add", "--quiet", "--detach", "--no-checkout", str(path), commit)
        checkout = cls(path, repository.git_dirs(path)[0], Record())
        checkout.write_record()
        return checkout

    def write_record(self) -> None:
        draft = self.git_dir / f"{_RECORD}.new"
        draft.write_text(json.dumps(vars(self.record)))
        draft.replace(self.git_dir / _RECORD)

    def unlock(self) -> None:
        """Clears what a killed git left. No session may be running here."""
        for lock in matching(self.git_dir, "**/*.lock"):
            locks.outwait(lock)

    def reset(self, commit: str) -> dict[str, str]:
        """Detaches HEAD at a commit, restores the tracked files and returns their entries. No branch moves."""
        self.unlock()
        for name in (*_UNFINISHED, "logs/HEAD", "ORIG_HEAD", "BISECT_LOG", "BISECT_START"):
            files.delete(self.git_dir / name)
        command = ("-c", "core.logAllRefUpdates=true", "checkout", "--quiet", "--force", "--detach", commit, "--")
        try:
            git(self.path, *command)
            entries, flagged, _ = self.index()
        except GitError:
            flagged = ["a damaged index"]
        if flagged:
            files.delete(self.git_dir / "index")
            git(self.path, *command)
            entries, _, _ = self.index()
        # From here on, the log names only the commits of whoever works here next.
        if self._has_reftable:
            git(self.path, "reflog", "expire", "--expire=all", "HEAD")
        files.delete(self.git_dir / "logs/HEAD")
        return entries

    def lay_out(self, tree: str) -> dict[str, str]:
        """Makes the index and the files those of a tree, as uncommitted changes."""
        git(self.path, "read-tree", "--reset", "-u", tree)
        return self.index()[0]

    def index(self, *options: str, env: dict[str, str] | None = None) -> tuple[dict[str, str], list[str], list[str]]:
        """The entries, the paths that git was told not to look at, and, with --others, the untracked ones."""
        entries, flagged, others = {}, [], []
        for line in fields(git(self.path, "ls-files", "-z", "-v", "--stage", *options, env=env)):
            if line[0] == "?":
                others.append(line[2:])
                continue
            about, _, name = line.partition("\t")
            entries[name] = about[2:-2]
            if line[0] not in "HM":
                flagged.append(name)
        return entries, flagged, others

    def store_files(self, base: str, untouched: Collection[str] = ()) -> tuple[str, dict[str, str]]:
        """Writes all that is not ignored as a tree, leaving the real index alone. Also returns the submodules.

        Paths in `untouched` may be left out if git does not track them.
        """
        with trees.scratch_index(self.git_dir) as index:
            try:
                # Starting from the real index spares hashing every file, and keeps files that were added by force.
                shutil.copy2(self.git_dir / "index", index["GIT_INDEX_FILE"])
                entries, flagged, others = self.index("--others", "--exclude-standard", env=index)
            except (FileNotFoundError, GitError):
                git(self.path, "read-tree", base, env=index)
                entries, flagged, others = self.index("--others", "--exclude-standard", env=index)
            present = {name: entries[name] for name in flagged if os.path.lexists(self.path / name)}
            trees.set_entries(self.path, present, index, like=base)  # entering them anew drops the flags
            modules = submodules.among(entries)
            real = self._real_submodules(base) if modules else set()
            nested = [name for name in modules if name not in real] + [name[:-1] for name in others if name[-1] == "/"]
            self._open_up(nested, index, base)
            left_out = [f":(exclude,literal){name}" for name in sorted({*untouched} & {*others})[:100]]
            git(self.path, "add", "--all", "--", *left_out, env=index | {"GIT_LITERAL_PATHSPECS": "0"})
            return git(self.path, "write-tree", env=index), {name: modules[name] for name in modules if name in real}

    def _real_submodules(self, base: str) -> set[str]:
        return submodules.declared(self.path).keys() | submodules.among(trees.entries_of(self.path, base)).keys()

    def _open_up(self, repositories: Collection[str], index: dict[str, str], like: str) -> None:
        """Makes git take the files of nested repositories, rather than a pointer to a commit that nobody has."""
        while repositories:
            # Git walks into a folder that has an entry. `add --all` drops the entry again, as there is no such file.
            blob = git(self.path, "hash-object", "-w", "--stdin")
            seeds = {f"{name}/.conductor-seed": f"100644 {blob}" for name in repositories}
            trees.set_entries(self.path, dict.fromkeys(repositories, trees.ABSENT) | seeds, index, like=like)
            others = self.index("--others", "--exclude-standard", env=index)[2]
            repositories = [name[:-1] for name in others if name[-1] == "/" and name[:-1] not in repositories]

    def head(self) -> tuple[str, str]:
        """HEAD's commit and its branch's ref. Either may be empty."""
        text = (self.git_dir / "HEAD").read_text().strip()
        if OBJECT_ID.fullmatch(text):
            return text, ""
        commit = git(self.path, "rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1))
        return commit, git(self.path, "symbolic-ref", "--quiet", "HEAD", ok=(0, 1))

    def visited(self) -> set[str]:
        """The commits that HEAD has been at since the worktree was filled."""
        if self._has_reftable:
            return set(git(self.path, "rev-list", "--walk-reflogs", "HEAD", "--", ok=(0, 128)).split())
        log = self.git_dir / "logs/HEAD"
        lines = log.read_text(errors="replace").split("\n") if log.exists() else []
        return {word for line in lines for word in line.split()[:2] if OBJECT_ID.fullmatch(word) and word.strip("0")}

    @property
    def _has_reftable(self) -> bool:
        """Git then keeps HEAD and its log in a format that only it can read."""
        return (self.git_dir / "reftable").is_dir()

    def is_replaying(self) -> bool:
        """Whether a rebase or the like has commits still to apply, which the files therefore lack."""
        return any((self.git_dir / name).exists() for name in _UNFINISHED)


def discard(repository: Repository, path: Path) -> None:
    """Deletes one worktree and git's record of it. Files that may be unsaved work are moved aside instead."""
    git_dir = repository.own_dir(path)
    if repository.root.resolve().is_relative_to(path.resolve()):
        raise GitError(f"{path} holds your checkout, so it cannot be a task's worktree. Use another state folder.")
    if path.is_dir() and set(os.listdir(path)) - {".git"} and not (git_dir and _is_vacant(git_dir)):
        files.set_aside(path)
    files.delete(path)
    if git_dir:
        with locks.exclusive(repository.common_dir):
            files.delete(git_dir)  # `git worktree prune` would take the user's own records too


def _is_vacant(git_dir: Path) -> bool:
    try:
        return json.loads((git_dir / _RECORD).read_bytes())["task"] is None
    except (OSError, ValueError):
        return False
