"""Keeps track of what `setup` made in a workspace, which is no task's work, and of when it has to run again."""

import hashlib
from collections.abc import Collection, Mapping, Sequence

from conductor.plan.graph import matches
from conductor.value import Value
from conductor.workspace import files, trees
from conductor.workspace.private import submodules
from conductor.workspace.private.copies import stamp
from conductor.workspace.private.folder import Folder


class Recipe(Value):
    commands: Sequence[str]
    inputs: Sequence[str]  # globs; with none, every file is an input

    def digest(self, folder: Folder) -> str:
        """A digest of the commands, and of the files that were last laid out in the workspace."""
        entries = trees.entries_of(folder.lender.root, folder.record.tree)
        read = sorted(entry for entry in entries.items() if not self.inputs or matches(self.inputs, entry[0]))
        return hashlib.sha256(ascii((list(self.commands), read)).encode()).hexdigest()


def is_needed(folder: Folder, recipe: Recipe) -> bool:
    return bool(recipe.commands) and folder.record.recipe != recipe.digest(folder)


def note_before(folder: Folder, *, swept: bool) -> None:
    """Records the files before `setup`, to tell afterwards what it made.

    `swept` says that no musician's files are there.
    """
    record = folder.record
    record.recipe = None
    if not record.tree_before_setup:
        record.set_up_on_leftovers = not swept
        record.tree_before_setup = _store(folder)
        record.files_before_setup = sorted(files.listing(folder.path) - {*record.made})


def note_after(folder: Folder, recipe: Recipe | None, worked_on_submodules: Collection[str]) -> None:
    """Records all that has changed since `note_before` as made by `setup`. `recipe` is None if it failed."""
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
    record.recipe = recipe.digest(folder) if recipe else None
    _stamp(folder)
    record.tree_before_setup, record.files_before_setup = None, []


def restore(folder: Folder, entries: Mapping[str, str], present: set[str]) -> None:
    """Undoes edits to what `setup` made, as far as git can see them. If more is missing, `setup` must run again."""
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
    _stamp(folder)
    if set(record.made) - present - files.with_folders(wanted):
        record.recipe = None
    record.made = [name for name in record.made if name not in entries]


def give_up_claimed(folder: Folder) -> None:
    """A file that the task wrote to, or names under `files`, is its work even where it is just as `setup` made it."""
    record = folder.record
    written = {name for name, before in record.made_stamps.items() if stamp(folder.path / name) != before}
    if claimed := record.made_entries.keys() & {*written, *record.named}:
        record.made_entries = {name: pair for name, pair in record.made_entries.items() if name not in claimed}
        record.made = [name for name in record.made if name not in claimed]
        record.recipe = None


def _stamp(folder: Folder) -> None:
    folder.record.made_stamps = {name: stamp(folder.path / name) for name in folder.record.made_entries}


def _store(folder: Folder) -> str:
    record = folder.record
    return folder.outside.store(record.tree, skipped=record.copies, submodules=submodules.paths_in(folder)).tree
