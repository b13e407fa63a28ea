"""The workspace at home, from which work leaves for a node and into which it comes back."""

import glob
import tarfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from conductor.cluster import bundles
from conductor.cluster.letters import BUNDLE, COPIES, Layout, Work
from conductor.plan.model import Plan
from conductor.sessions.jobs import Job
from conductor.value import Value
from conductor.workspace import snapshots
from conductor.workspace.git import GitError, git
from conductor.workspace.private.folder import Folder
from conductor.workspace.private.workspaces import PrivateWorkspaces
from conductor.workspace.repository import Repository

_GIT_FILES = ("info/exclude", "info/attributes", "shallow")


class HomeWork(Value):
    plan: Plan
    repository: Repository
    task_id: str
    path: Path

    @cached_property
    def _workspaces(self) -> PrivateWorkspaces:
        plan, home = self.plan, self.path.parent
        return PrivateWorkspaces(
            self.repository, home, copied=plan.settings.copied, sources=plan.sources, documents=plan.documents
        )

    def pack(self, folder: Path, had: Sequence[str], job: Job) -> Layout:
        """Writes `BUNDLE` and `COPIES` into the folder."""
        for_task = job.role != "check"
        if for_task:
            self._workspaces.save(self.task_id, self.path)
        record, refs = self._folder().record, snapshots.read(self.repository, self.task_id)
        snapshot = refs.snapshot if for_task else None
        base = snapshot.base if snapshot else record.base
        head = git(self.plan.root, "rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1)) or base
        tip = refs.tip or base
        bundles.pack(self._workspaces.lender, folder / BUNDLE, [snapshot.commit if snapshot else base, tip, head], had)
        # Not in the bundle: they may be secrets, and would stay among the repository's objects.
        with tarfile.open(folder / COPIES, "w") as archive:
            for name in record.copies:
                archive.add(self.path / name, name, recursive=False)
        common, settings = self.repository.common_dir, self.plan.settings
        return Layout(
            settings.name,
            for_task,
            head,
            tip,
            base,
            snapshot,
            [glob.escape(name) for name in record.copies if name not in record.papers],
            self.plan.sources,
            [name for name in self.plan.documents if name in record.papers],
            settings.setup,
            settings.setup_inputs,
            job.task.files if job.task else (),
            job.is_fresh,
            {name: (common / name).read_bytes() for name in _GIT_FILES if (common / name).is_file()},
        )

    def take(self, work: Work, bundle: Path) -> None:
        """Makes a node's snapshot the task's work."""
        bundles.unpack(self.plan.root, bundle)
        self._workspaces.save(self.task_id, self.path)  # so that an edit made here meanwhile stays reachable
        ours = snapshots.read(self.repository, self.task_id).snapshot
        snapshots.write(self.repository, self.task_id, replace(work.snapshot, build=""), ours, [work.snapshot.commit])
        self._workspaces.open_for_task(self.task_id, self.path, catch_up=False)
        if work.replaying:  # the files alone do not show it, and half a rebase must not land
            (self._folder().git_dir / "sequencer").mkdir(exist_ok=True)

    def _folder(self) -> Folder:
        if folder := self._workspaces.find(self.path):
            return folder
        raise GitError(f"The workspace {self.path} is broken. It is rebuilt for the next session.")
