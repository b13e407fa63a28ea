"""Inspects a task's change before its checks. A small change starts git twice."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from conductor.plan.model import Task
from conductor.plan.secrets import Secrets
from conductor.policy.landing import inspection, junk, paths
from conductor.workspace import contents, trees, undoing
from conductor.workspace.change import Candidate, Change
from conductor.workspace.files import with_folders
from conductor.workspace.inspected import File, Inspection, LeftOut
from conductor.workspace.interface import Strays


def inspect(
    root: Path, strays: Strays | None, change: Change, task: Task, secrets: Secrets, landed: Mapping[str, str]
) -> tuple[Change, Inspection]:
    """Returns the change without its junk. `landed` has the task of each commit that this one should not undo."""
    base, own = trees.entries_of(root, change.start), set(change.paths)
    every = [file for file in contents.changed_files(root, change.start, change.commit) if file.path in own]
    worktrees = strays.linked_worktrees(file.path for file in every) if strays else []
    left_out = junk.left_out(every, base, contents.link_targets(root, every), worktrees, task.files)
    kept = (_without_its_move(file) if file.path in left_out else file for file in every)
    files = tuple(file for file in kept if file.path not in left_out)
    if left_out:
        change = _without(root, change, {path: base.get(path, trees.ABSENT) for path in left_out})
    seen = replace(_read(root, change, files, secrets, landed), left_out=tuple(dict.fromkeys(left_out.values())))
    if not strays:
        return change, seen

    tracked = (base.keys() - {*seen.removed}) | {*seen.added}
    junk_paths = {part.path for part in seen.left_out}
    untracked = strays.untracked(tracked, junk.may_hold_sources)
    ignored = junk.lost_sources((path for path in untracked if junk_paths.isdisjoint(with_folders([path]))), tracked)
    copies = (LeftOut(name, "an edit to a file of yours that was copied in") for name in strays.edited_copies())
    return change, replace(seen, ignored=tuple(sorted(ignored)), left_out=(*seen.left_out, *copies))


def with_revivals(root: Path, change: Change, seen: Inspection, reverts: Mapping[str, str]) -> Inspection:
    """For a sync. Where the base has a shipped copy of a task, git takes that for new, and so undoes the revert."""
    brought = trees.differences(root, change.base, change.commit)
    return replace(seen, revivals=tuple(undoing.undoings(root, change.base, change.commit, brought, reverts)))


def clashes_of(root: Path, change: Change, built: Candidate) -> tuple[tuple[str, str], ...]:
    """On the tree where the change will land, since the other path may be another task's."""
    base = trees.entries_of(root, change.start)
    added = [path for path in change.paths if path not in base]
    return paths.clashes(added, trees.entries_of(root, built.commit)) if added else ()


def _read(
    root: Path, change: Change, files: tuple[File, ...], secrets: Secrets, landed: Mapping[str, str]
) -> Inspection:
    read = contents.read(
        root, change.start, files, secrets=secrets.names, heavy_above=inspection.LARGE, part_of=paths.part_with_tests
    )
    touched = {file.moved_from or file.path for file in files if file.old}
    deleted_tests = [file.path for file in files if not file.new and paths.holds_tests(file.path)]
    return Inspection(
        files,
        heavy=read.heavy,
        leaks=read.leaks,
        tests_changed_in=read.changed_in,
        undoings=tuple(undoing.undoings(root, change.start, change.commit, touched, landed)),
        absorbed=tuple(undoing.absorbed(root, change.start, change.commit, deleted_tests)),
    )


def _without_its_move(file: File) -> File:
    """A file that was moved to where it cannot land is deleted."""
    return File(file.moved_from, file.old, trees.ABSENT) if file.moved_from else file


def _without(root: Path, change: Change, entries: Mapping[str, str]) -> Change:
    kept = tuple(path for path in change.paths if path not in entries)
    commit = trees.commit_tree(root, trees.edited(root, change.commit, entries), "Without junk\n", change.base)
    return replace(change, commit=commit if kept else change.start, paths=kept)
