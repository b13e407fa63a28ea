"""Looks at a task's files as they are now, for a process that is not the daemon."""

from dataclasses import replace
from pathlib import Path

from conductor.workspace import snapshots, trees
from conductor.workspace.private import submodules
from conductor.workspace.private.folder import Folder
from conductor.workspace.private.lender import Lender
from conductor.workspace.repository import Repository


def peek(repository: Repository, task_id: str, path: Path) -> tuple[str, str] | None:
    """The commit that the task was given, and a tree of its work. None unless the workspace holds that.

    It writes only objects, so it does not get in the way of the daemon or the musician.
    """
    folder = Folder.find(path, Lender.at(repository.root))
    if not folder or not folder.holds(task_id, snapshots.read(repository, task_id)):
        return None
    record = folder.record
    with trees.scratch_index() as index:
        outside = replace(folder.outside, index=Path(index["GIT_INDEX_FILE"]))
        stored = outside.store(record.tree, skipped={*record.copies}, submodules=submodules.paths_in(folder))
    differences = trees.differences(repository.root, record.base, stored.tree)
    made = {name: old for name, (old, new) in differences.items() if record.made_entries.get(name) == [old, new]}
    return record.base, trees.edited(repository.root, stored.tree, made)
