"""The worktree at home, from which work leaves for a node and into which it comes back."""

import tarfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from conductor.cluster import bundles
from conductor.cluster.letters import BUNDLE, COPIES, Layout, Work
from conductor.plan.model import Plan
from conductor.workspace import snapshots, trees
from conductor.workspace.checkout import Checkout
from conductor.workspace.git import GitError, git
from conductor.workspace.repository import Repository
from conductor.workspace.worktrees import Worktrees

_GIT_FILES = ("info/exclude", "info/attributes", "shallow")


@dataclass(frozen=True)
class HomeWork:
    plan: Plan
    repository: Repository
    task_id: str
    path: Path

    @property
    def _worktrees(self) -> Worktrees:
        plan = self.plan
        return Worktrees(self.repository, copied=plan.settings.copied, sources=plan.sources, documents=plan.documents)

    def pack(self, folder: Path, had: Sequence[str], *, for_musician: bool) -> Layout:
        """Writes `BUNDLE` and `COPIES` into the folder."""
        if for_musician:
            self._worktrees.save(self.task_id, self.path)
        record, refs = self._checkout().record, snapshots.read(self.repository, self.task_id)
        snapshot = refs.snapshot if for_musician else None
        base = snapshot.base if snapshot else record.base
        head = git(self.plan.root, "rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)) or base
        tip = refs.tip or base
        bundles.pack(self.path, folder / BUNDLE, [snapshot.commit if snapshot else base, tip, head], had)
        # Not in the bundle: they may be secrets, and would stay among the repository's objects.
        with tarfile.open(folder / COPIES, "w") as archive:
            for name in record.copies:
                archive.add(self.path / name, name, recursive=False)
        common, settings = self.repository.common_dir, self.plan.settings
        return Layout(
            settings.name,
            head,
            tip,
            base,
            snapshot,
            settings.copied,
            self.plan.sources,
            self.plan.documents,
            settings.setup,
            {name: (common / name).read_bytes() for name in _GIT_FILES if (common / name).is_file()},
        )

    def take(self, work: Work, bundle: Path) -> None:
        """Makes a node's snapshot the task's work."""
        root, theirs = self.plan.root, work.snapshot
        bundles.unpack(root, bundle)
        self._worktrees.save(self.task_id, self.path)
        ours = snapshots.read(self.repository, self.task_id).snapshot
        draft = replace(theirs, build="")
        # A rule's `run` works at home while the musician waits on its node. If they clash, the musician is right.
        shared = git(root, "merge-base", ours.commit, theirs.commit) if ours else ""
        if ours and ours.tree != self.repository.tree_of(shared):
            merged = trees.merge(root, shared, theirs.commit, ours.commit)
            draft = draft if merged.detail else replace(draft, tree=merged.tree)
        snapshots.write(self.repository, self.task_id, draft, ours, [theirs.commit])
        self._worktrees.open_for_task(self.task_id, self.path, catch_up=False)
        if work.replaying:  # the files alone do not show it, and half a rebase must not land
            (self._checkout().git_dir / "sequencer").mkdir(exist_ok=True)

    def _checkout(self) -> Checkout:
        if checkout := Checkout.find(self.repository, self.path):
            return checkout
        raise GitError(f"The worktree {self.path} is broken. It is rebuilt for the next session.")
