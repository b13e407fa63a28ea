"""A node's copy of the project, and one workspace of it.

Each workspace at home has its namesake on a node. So `setup` is reused as it is at home, and an agent that comes back
finds its conversation, which it files under the path.
"""

import os
import tarfile
from dataclasses import replace
from pathlib import Path

from conductor.cluster import bundles
from conductor.cluster.letters import BUNDLE, COPIES, Layout, Work
from conductor.workspace import files, locks, snapshots
from conductor.workspace.git import GitError, git
from conductor.workspace.private import own_git
from conductor.workspace.private.workspaces import PrivateWorkspaces
from conductor.workspace.repository import Repository
from conductor.workspace.snapshots import Snapshot


def commits_in(root: Path) -> list[str]:
    """There are none while the repository is missing, or another session is still making it."""
    listing = ("for-each-ref", "--format=%(objectname)", "refs/heads/conductor", "refs/heads/checkout")
    return git(root.parent, f"--git-dir={root / '.git'}", *listing, ok=(0, 128)).split()


class NodeWork:
    def __init__(self, root: Path, path: Path, folder: Path, layout: Layout, task_id: str) -> None:
        """`folder` is the session's, and holds what home has sent."""
        self.path, self._folder, self._layout, self._task_id = path, folder, layout, task_id
        self.repository = Repository(root, layout.name)
        self._workspaces = PrivateWorkspaces(
            self.repository,
            path.parent,
            copied=layout.copied,
            sources=layout.sources,
            documents=layout.documents,
            setup=layout.setup,
            setup_inputs=layout.setup_inputs,
        )
        self._untouched: Snapshot | None = None  # what home gave, until anything else has been sent

    def open(self) -> bool:
        """Returns whether `setup` has to run."""
        layout, repository = self._layout, self.repository
        repository.root.mkdir(exist_ok=True)
        with locks.exclusive(repository.root):
            self._update_root()
        if layout.is_fresh:
            self._workspaces.remove(self.path)
        if not layout.for_task:
            return self._workspaces.open_for_check(self.path, layout.base).needs_setup
        given = layout.snapshot or Snapshot(layout.base, repository.tree_of(layout.base), layout.base)
        self._untouched = _content(given)
        here, folder = snapshots.read(repository, self._task_id).snapshot, self._workspaces.find(self.path)
        # A workspace that still holds this very work is left as it is, with its ignored files.
        build = ""
        if here and folder and here.commit == folder.record.snapshot:
            build = folder.record.build if (here.tree, here.base) == (given.tree, given.base) else ""
        snapshots.write(repository, self._task_id, replace(given, build=build), here, [given.commit])
        return self._workspaces.open_for_task(self._task_id, self.path, catch_up=False, named=layout.named).needs_setup

    def mark_set_up(self, *, has_failed: bool) -> None:
        self._workspaces.mark_set_up(self.path, has_failed=has_failed)

    def save(self, received: str) -> Work | None:
        """None if home has it all. Otherwise the session's folder has a bundle, named after the snapshot."""
        if not self._layout.for_task:
            return None
        lost = self._workspaces.save(self._task_id, self.path).lost
        snapshot = snapshots.read(self.repository, self._task_id).snapshot
        folder = self._workspaces.find(self.path)
        if lost or not snapshot or not folder:  # what home has is only part of the work, and must not pass for all
            raise GitError(f"its workspace {self.path} was deleted or broken")
        if snapshot.commit == received or _content(snapshot) == self._untouched:
            return None
        self._untouched = None
        for old in self._folder.glob("*.bundle"):
            old.unlink()
        bundle = self._folder / f"{snapshot.commit}.bundle"
        bundles.pack(self._workspaces.lender, bundle, [snapshot.commit], [received])
        return Work(snapshot, own_git.is_replaying(folder.git_dir), bundle.stat().st_size)

    def _update_root(self) -> None:
        """The node's repository stands in for the user's checkout.

        It gets their HEAD, and the files that are copied in.
        """
        layout, repository, root = self._layout, self.repository, self.repository.root
        if not commits_in(root):
            digest = "sha1" if len(layout.head) == 40 else "sha256"
            git(root, "init", "--quiet", "--template=", "--initial-branch=checkout", f"--object-format={digest}")
        (root / ".git/info").mkdir(exist_ok=True)
        for name, content in layout.git_files.items():
            (root / ".git/draft").write_bytes(content)
            (root / ".git/draft").replace(root / ".git" / name)
        bundles.unpack(root, self._folder / BUNDLE)
        repository.update_refs({repository.branch_ref: layout.tip})
        if git(root, "rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)) != layout.head:
            locks.outwait(root / ".git/index.lock")
            git(root, "reset", "--quiet", "--hard", layout.head)
        with tarfile.open(self._folder / COPIES) as archive:
            archive.extraction_filter = getattr(tarfile, "tar_filter", None)  # Python before 3.11.4 has no filters
            archive.extractall(self._folder / "copies")
            names = archive.getnames()
        for name in names:  # by renaming, since other sessions may be reading them
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(self._folder / "copies" / name, root / name)
        files.delete(self._folder / COPIES)


def _content(snapshot: Snapshot) -> Snapshot:
    return replace(snapshot, commit="", build="")
