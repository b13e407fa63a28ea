"""Turns what is in a workspace into a snapshot under its task's ref."""

import os
from collections.abc import Mapping
from dataclasses import replace

from conductor.log import log
from conductor.value import Value
from conductor.words import some
from conductor.workspace import snapshots, trees
from conductor.workspace.change import Change
from conductor.workspace.git import GitError, git, git_bytes, readable
from conductor.workspace.private import conflicts, history, own_git, setup, submodules
from conductor.workspace.private.copies import Copies, stamp
from conductor.workspace.private.folder import Folder
from conductor.workspace.private.history import Staged
from conductor.workspace.repository import Repository
from conductor.workspace.snapshots import Refs, Snapshot

_REPLAYING = "A rebase or cherry-pick is unfinished in the workspace. Finish it or abort it: `git status` says how."
_IN_SUBMODULE = (
    "The submodule {} has edits or unpublished commits, which cannot land on the project's branch. "
    "Undo them, and make the change outside the submodule."
)
_UNREADABLE = "Conductor may not read {}, so the work cannot be saved whole. Make that readable, or delete it."
_IGNORED_PAPER = (
    "Git ignores {0}, so your edit to it would be lost. If it belongs on the branch, run `git add --force` on it. "
    "If not, copy it back from $CONDUCTOR_ROOT, and say in your summary what should change there."
)

Differences = Mapping[str, tuple[str, str]]


class Saved(Value):
    snapshot: Snapshot | None  # None if the task has nothing to keep
    change: Change
    is_whole: bool  # False if some files could not be read, so that only the workspace has them


class _GitWork(Value):
    """What the musician did with git."""

    head: str = ""
    visited: frozenset[str] = frozenset()
    commits: frozenset[str] = frozenset()
    staged: Staged = Staged()


def save(repository: Repository, folder: Folder, copies: Copies, refs: Refs, *, command_ended: bool = False) -> Saved:
    """A musician may still be at work: nothing in the workspace is changed."""
    record, root, previous = folder.record, repository.root, refs.snapshot
    assert record.task is not None
    git_work = _git_work(folder, previous)
    staged = git_work.staged
    untouched = {name for name, copied in record.copies.items() if stamp(folder.path / name) == copied}
    never_land = record.copies.keys() - record.papers.keys()
    stored = folder.outside.store(
        record.tree,
        forced=staged.added - never_land,
        untracked=staged.removed,
        skipped=untouched | {name for name in staged.hidden if not os.path.lexists(folder.path / name)},
        submodules=submodules.paths_in(folder),
    )
    base = _nearest_base(folder, stored.tree, git_work, refs.tip)
    differences = trees.differences(root, base, stored.tree)

    in_submodules = submodules.work_in(folder, base, stored.tree)
    setup.give_up_claimed(folder)
    made = {name for name, (_, new) in record.made_entries.items() if differences.get(name, ("", None))[1] == new}
    no_edits = _papers_without_edits(folder, copies, differences)
    withheld = differences.keys() & {*never_land, *made, *no_edits, *in_submodules}
    tree = trees.edited(root, stored.tree, {name: differences[name][0] for name in withheld})
    paths = [name for name in differences if name not in withheld]
    spare_trees = {*in_submodules.values(), *([stored.tree] if withheld & never_land else [])}

    obstacles = [_IN_SUBMODULE.format(name) for name in in_submodules]
    obstacles += [_IGNORED_PAPER.format(name) for name in _lost_edits(folder, copies, untouched, stored.tree)]
    obstacles += [_UNREADABLE.format(some(stored.unreadable, 10))] if stored.unreadable else []
    obstacles += [_REPLAYING] if own_git.is_replaying(folder.git_dir) else []

    draft = replace(
        previous or Snapshot("", tree, base),
        tree=tree,
        base=base,
        build=record.build,
        obstacles=[readable(obstacle) for obstacle in obstacles],
        submodules=in_submodules,
        extras=sorted(git_work.commits | spare_trees),
    )
    draft = _with_open_conflicts(draft, folder, paths, staged)
    if command_ended and record.awaits_command:
        draft = replace(draft, before_command=draft.before_command or record.base, after_command=tree)
        record.awaits_command = False

    snapshot = previous
    if draft != previous and (previous or paths or draft.extras or draft.obstacles):
        spares = [trees.commit_tree(root, spare, "Files that cannot land") for spare in spare_trees]
        snapshot = snapshots.write(repository, record.task, draft, previous, sorted([*git_work.commits, *spares]))
    record.snapshot = snapshot.commit if snapshot else None
    # Whatever is here now counts as work, even if setup was cut short and succeeds later.
    record.tree_before_setup, record.files_before_setup = None, []
    folder.write_record()
    change = snapshot.change(paths, copies.sources) if snapshot else Change(base, base)
    return Saved(snapshot, change, not stored.unreadable)


def _git_work(folder: Folder, previous: Snapshot | None) -> _GitWork:
    """Its new commits are copied into the user's repository on the way."""
    git_dir, record = folder.git_dir, folder.record
    if not own_git.is_sound(git_dir):
        return _GitWork()
    has_moved = history.may_have_moved(git_dir)
    has_staged = stamp(git_dir / "index") not in ("", stamp(folder.outside.index))
    work = _GitWork()
    if not has_moved and not has_staged:
        return work
    with history.reading(git_dir, folder.lender) as read:
        try:
            if has_moved:
                given = {record.base, *folder.given_refs().values()}
                commits = read.own_commits(given)
                read.hand_over(commits - {*(previous.extras if previous else ())}, given)
                work = _GitWork(read.head(), frozenset(read.visited()), frozenset(commits))
            if has_staged:
                work = replace(work, staged=read.staged(record.tree))
        except GitError as error:  # the files are the work, and a damaged .git must not keep them from being saved
            log.warning("a workspace's .git cannot be read", workspace=str(folder.path), error=str(error))
    return work


def _nearest_base(folder: Folder, tree: str, git_work: _GitWork, tip: str) -> str:
    """The commit that the files were made from: the one that was handed over, unless they have left it.

    `git checkout main` takes away the files of tasks that have landed, which is not this task's doing. `git reset
    --soft` moves HEAD just as far and no file. So the files decide, and where HEAD has been only names the candidates.
    """
    root, given = folder.lender.root, folder.record.base

    def on_branch(commit: str) -> str:
        return git(root, "merge-base", commit, tip, given, ok=(0, 1, 128))

    if not tip or not git_work.visited or (git_work.head and on_branch(git_work.head) == given):
        return given
    others = {on_branch(commit) for commit in git_work.visited | {git_work.head} if commit} - {"", given}
    return min([given, *sorted(others)], key=lambda commit: trees.distance(root, commit, tree))


def _papers_without_edits(folder: Folder, copies: Copies, differences: Differences) -> set[str]:
    """Papers that differ from the base only by the user's uncommitted text, or by ticks, which Conductor makes."""
    record, found = folder.record, set()
    for name in differences.keys() & {*record.papers, *copies.sources}:
        old, new = differences[name]
        if not new:
            # A format may tick a task by moving its file into a folder of closed ones.
            moved = {other for other, (_, entry) in differences.items() if entry == old and ".closed/" in other}
            found |= {name, *moved} if moved else set()
        elif new.startswith("100") and _is_as_copied(folder, copies, name):
            found.add(name)
        elif new.startswith("100") and old.startswith("100"):
            before, after = (copies.digest(name, _content(folder, entry)) for entry in (old, new))
            found |= {name} if before == after else set()
    return found


def _lost_edits(folder: Folder, copies: Copies, untouched: set[str], tree: str) -> list[str]:
    """Papers that were edited, and that git ignores."""
    touched = [name for name in folder.record.papers if name not in untouched and os.path.isfile(folder.path / name)]
    edited = [name for name in touched if not _is_as_copied(folder, copies, name)]
    return [name for name in edited if name not in trees.entries_of(folder.lender.root, tree)]


def _is_as_copied(folder: Folder, copies: Copies, name: str) -> bool:
    return folder.record.papers.get(name) == copies.digest(name, (folder.path / name).read_bytes())


def _content(folder: Folder, entry: str) -> bytes:
    return git_bytes(folder.lender.root, "cat-file", "blob", entry[7:])


def _with_open_conflicts(draft: Snapshot, folder: Folder, paths: list[str], staged: Staged) -> Snapshot:
    markers = conflicts.marked(folder, paths, draft.sides, draft.labels, staged.unmerged)
    dropped = conflicts.one_sided(folder.lender.root, draft.tree, draft.sides)
    return replace(draft, markers=markers, dropped=dropped).settled(draft.sides.keys() - {*markers, *dropped})
