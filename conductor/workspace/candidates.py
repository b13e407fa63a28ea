"""Makes the commits that may land: a change on top of the branch, and the change that reverts a task."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from conductor.workspace import trees
from conductor.workspace.change import Candidate, Change, Conflict
from conductor.workspace.git import GitError, git
from conductor.workspace.repository import Repository
from conductor.workspace.trees import Rewrite


def stack(
    repository: Repository, change: Change, onto: str | None, message: str, *, rewrite: Rewrite | None = None
) -> Candidate | Conflict:
    """Makes the one commit that puts a change on `onto`, or on the tip. No ref moves."""
    options = ("--no-walk=unsorted", "--no-commit-header", "--format=%H %T")
    try:
        ids = git(repository.root, "rev-list", *options, onto or repository.branch_ref, change.commit, "--").split()
    except GitError:
        repository.tip()  # which says what to do if the branch is gone
        raise
    parent, before, tree = ids[0], ids[1], ids[-1]
    if change.obstacles:
        return Conflict((), "\n".join(change.obstacles), before)
    if change.commit == change.base:
        tree = before
    elif change.base != parent:
        merged = trees.merge(repository.root, change.base, change.commit, parent)
        if merged.detail:
            return Conflict(tuple(merged.sides), merged.detail, before)
        tree = merged.tree
    if rewrite:
        tree = trees.rewritten(repository.root, tree, rewrite)
    merges = change.merges if change.merges and not repository.contains(change.merges, parent) else ""
    if tree == before and not merges:
        return Candidate(parent, parent, tree, before)
    commit = trees.commit_as_user(repository.root, tree, message, parent, *filter(None, [merges]))
    return Candidate(commit, parent, tree, before, merges)


def reversal(repository: Repository, commits: Sequence[str], *, keep: Collection[str] = ()) -> Change:
    """The change to the tip that undoes these commits, which come oldest first.

    The paths in `keep` stay as they are, since later ticks in a plan's file would conflict.
    """
    tip = repository.tip()
    whole = Change(tip, tip)
    for change in (_reversal_of(repository, commit, keep) for commit in reversed(commits)):
        merged = trees.merge(repository.root, change.base, change.commit, whole.commit)
        paths = tuple(dict.fromkeys(whole.paths + change.paths))
        if merged.detail:
            return replace(whole, paths=paths, obstacles=(merged.detail,))
        commit = trees.commit_tree(repository.root, merged.tree, f"Undo {change.base}", tip)
        whole = Change(tip, commit, paths)
    return whole


def _reversal_of(repository: Repository, commit: str, keep: Collection[str]) -> Change:
    commit, before = git(repository.root, "rev-parse", commit, f"{commit}^^{{tree}}").split()
    changed = trees.differences(repository.root, commit, before)
    tree = trees.edited(repository.root, before, {path: old for path, (old, _) in changed.items() if path in keep})
    paths = tuple(path for path in changed if path not in keep)
    return Change(commit, trees.commit_tree(repository.root, tree, f"Undo {commit}", commit), paths)
