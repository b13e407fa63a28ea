"""Keeps track of what `setup` made in a workspace, which is no task's work, and of when it has to run again."""

from collections.abc import Collection, Mapping, Sequence

from conductor.workspace import files, trees
from conductor.workspace.git import fields
from conductor.workspace.private import manifests, submodules
from conductor.workspace.private.folder import Folder


def is_needed(folder: Folder, commands: Sequence[str]) -> bool:
    return bool(commands) and folder.record.recipe != _recipe(folder, commands)


def note_before(folder: Folder, *, swept: bool) -> None:
    """Notes how things stand, to tell afterwards what it made. `swept` says that no musician's files are there."""
    record = folder.record
    record.recipe = None
    if not record.tree_before_setup:
        record.set_up_on_leftovers = not swept
        record.tree_before_setup = _store(folder)
        record.files_before_setup = sorted(files.listing(folder.path) - {*record.made})


def note_after(folder: Folder, commands: Sequence[str], worked_on_submodules: Collection[str]) -> None:
    """Takes all that has changed since `note_before` for its doing."""
    record, root = folder.record, folder.lender.root
    if not record.tree_before_setup:
        return
    before, after = record.tree_before_setup, _store(folder)
    work = trees.differences(root, record.base, before)
    for name, (old, new) in trees.differences(root, before, after).items():
        if name in record.made_entries and record.made_entries[name][1] == old:
            record.made_entries[name][1] = new
        elif name not in work:
            record.made_entries[name] = [old, new]
    record.made = sorted(files.listing(folder.path) - set(record.files_before_setup))
    in_submodules = submodules.work_in(folder, record.base, after)
    record.made_in_submodules |= {name: in_submodules[name] for name in in_submodules.keys() - {*worked_on_submodules}}
    record.recipe = _recipe(folder, commands)
    record.tree_before_setup, record.files_before_setup = None, []


def restore(folder: Folder, entries: Mapping[str, str], present: set[str]) -> None:
    """Undoes edits to what it made, as far as git can see them. If more is missing, it must run again."""
    record = folder.record
    # Where the project has since changed a file itself, its version counts.
    for name in [name for name, (old, _) in record.made_entries.items() if entries.get(name, trees.ABSENT) != old]:
        del record.made_entries[name]
        record.recipe = None
    wanted = {name: new for name, (_, new) in record.made_entries.items() if new}
    for name in record.made_entries.keys() - wanted.keys():
        files.delete(folder.path / name)
    if wanted:
        folder.outside.write_files(wanted)
    if set(record.made) - present - files.with_folders(wanted):
        record.recipe = None
    record.made = [name for name in record.made if name not in entries]


def _store(folder: Folder) -> str:
    record = folder.record
    return folder.outside.store(record.tree, skipped=record.copies, submodules=submodules.paths_in(folder)).tree


def _recipe(folder: Folder, commands: Sequence[str]) -> str:
    names = fields(folder.outside.git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    return manifests.recipe(folder.path, {*names} - {*folder.record.made}, commands)
