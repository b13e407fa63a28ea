"""Puts a commit, or a task's saved work, into a workspace."""

import uuid
from collections.abc import Collection, Mapping

from conductor.value import Value
from conductor.workspace import files, trees
from conductor.workspace.private import conflicts, own_git, setup, submodules
from conductor.workspace.private.copies import Copies
from conductor.workspace.private.folder import Folder
from conductor.workspace.repository import Repository
from conductor.workspace.snapshots import Snapshot


class Filler(Value):
    repository: Repository
    copies: Copies

    def for_check(self, folder: Folder, commit: str, refs: Mapping[str, str]) -> None:
        """No copy takes the place of a file of the commit."""
        tracked = _lay_out_files(folder, commit, None)
        folder.make_git(refs, commit)
        folder.give_index(folder.outside.index)
        self._copy_in(folder, self.copies.papers(tracked) - tracked, self.copies.named(tracked))

    def for_task(
        self,
        folder: Folder,
        base: str,
        snapshot: Snapshot | None,
        refs: Mapping[str, str] | None,
        *,
        replacing: str | None = None,
    ) -> None:
        """Saved work appears as staged changes. Without `refs` to make a new one with, the .git there is kept."""
        tracked = _lay_out_files(folder, base, snapshot, replacing=replacing)
        if refs is None:
            own_git.move_head(folder.git_dir, base, self.repository.branch_ref)
        else:
            folder.make_git(refs, base)
        if snapshot and snapshot.sides:
            conflicts.lay_out(folder, snapshot.sides)
        else:
            folder.give_index(folder.outside.index)

        worked_on = trees.differences(self.repository.root, base, snapshot.tree).keys() if snapshot else set()
        papers = self.copies.papers(tracked) - worked_on
        papers -= self._changed_by_the_run(papers & tracked & {*self.copies.documents}, base)
        others = self.copies.named(tracked) | self.copies.instructions(tracked)
        self._copy_in(folder, papers, others - worked_on)

    def again_for_task(self, folder: Folder, base: str, snapshot: Snapshot | None, refs: Mapping[str, str]) -> None:
        """For the task's own workspace, when its work went on elsewhere or the last filling was cut short."""
        record = folder.record
        found = folder.outside.store(record.tree, skipped=record.copies, submodules=submodules.paths_in(folder))
        self.for_task(folder, base, snapshot, refs, replacing=found.tree)

    def _changed_by_the_run(self, documents: set[str], base: str) -> set[str]:
        """Once a task's edit to a document has landed, the user's uncommitted copy is the older one."""
        if not documents or not self.repository.target(self.repository.marker_ref):
            return set()
        return documents & trees.differences(self.repository.root, self.repository.base(), base).keys()

    def _copy_in(self, folder: Folder, papers: Collection[str], others: Collection[str]) -> None:
        folder.record.copies = self.copies.copy_into(folder.path, {*papers, *others})
        copied = [name for name in papers if (folder.path / name).is_file()]
        folder.record.papers = {name: self.copies.digest(name, (folder.path / name).read_bytes()) for name in copied}


def _lay_out_files(folder: Folder, base: str, snapshot: Snapshot | None, *, replacing: str | None = None) -> set[str]:
    """Lays out the base with the saved work, and what setup made. Returns the tracked paths.

    All else is deleted. But a task that stays in its workspace keeps its ignored files: it gives the tree that it
    holds now as `replacing`, and only that tree's files go.
    """
    path, record = folder.path, folder.record
    # Until the record is next written it matches no ref, so a half-filled workspace is never saved as work.
    was_in_use = record.task is not None or record.tree_before_setup
    record.task, record.build, record.snapshot = record.task if replacing else None, uuid.uuid4().hex, ""
    record.tree_before_setup, record.files_before_setup = None, []
    if was_in_use:
        folder.write_record()
    record.base, record.tree = base, snapshot.tree if snapshot else base
    record.snapshot = snapshot.commit if snapshot else None

    present = files.listing(path, unlock=True)
    folder.outside.check_out(record.tree, replacing=replacing)
    entries = trees.entries_of(folder.lender.root, record.tree)
    in_submodules = submodules.check_out(folder, entries)
    tracked = entries.keys() | in_submodules

    unwanted = files.strangers(path, present, [*tracked, *record.made, ".git"])
    if replacing:
        unwanted &= record.copies.keys()
    elif record.set_up_on_leftovers:
        record.recipe = None
    try:
        for name in sorted(unwanted):
            if not files.is_behind_link(path, name):  # the new tree may have a link where the old one had a folder
                files.delete(path / name)
    except PermissionError:  # another user's files, such as a container leaves
        if replacing:
            raise
        folder.record = Folder.create(path, folder.lender).record
        return _lay_out_files(folder, base, snapshot)

    setup.restore(folder, entries, present)
    for name, tree in (record.made_in_submodules | (snapshot.submodules if snapshot else {})).items():
        submodules.restore_files(folder, name, tree)
    return tracked
