"""The work of a sync: the base's new commits, taken for one task's change.

That change begins where the branch and the base last met. So it is carried onto the tip, laid out in a conflict and
checked like any other. Only its commit differs, which has the base for a second parent.
"""

from dataclasses import replace

from conductor.refusal import Refusal
from conductor.workspace import snapshots, trees
from conductor.workspace.base import BaseBranch
from conductor.workspace.change import Change
from conductor.workspace.git import git
from conductor.workspace.repository import Repository
from conductor.workspace.snapshots import Snapshot


def fork_with(repository: Repository, base: BaseBranch) -> str:
    """It is the base's own commit if the branch has all of the base."""
    if fork := repository.fork(repository.tip(), base.commit):
        return fork
    raise Refusal(f"{base.name} and {repository.branch} have no history in common. Name another branch with --base.")


def begin(repository: Repository, task_id: str, base: BaseBranch) -> None:
    """Saves the base's new commits as the task's work, unless it has a merge under way."""
    fork, saved = fork_with(repository, base), snapshots.read(repository, task_id).snapshot
    if fork != base.commit and not (saved and saved.merges):
        draft = Snapshot("", repository.tree_of(base.commit), fork, merges=base.commit)
        snapshots.write(repository, task_id, draft, saved, [base.commit])


def whole(repository: Repository, change: Change) -> Change:
    """The change with all of the base's that merges cleanly, and with only the musician's own work for its paths.

    Git takes a merge to have all of its parents. A file that it lacked would be undone in the base too, one day.
    """
    root = repository.root
    if change.markers and repository.contains(change.merges):  # the operator has merged it on the branch instead
        return Change(repository.tip(), repository.tip())
    fork = git(root, "merge-base", change.base, change.merges)
    plain = trees.merge(root, fork, change.merges, change.base)
    kept = {*trees.differences(root, change.base, change.commit), *plain.sides}
    brought = trees.differences(root, change.base, plain.tree)
    tree = trees.edited(root, change.commit, {path: new for path, (_, new) in brought.items() if path not in kept})
    commit = change.commit if tree == change.commit else trees.commit_tree(root, tree, "The whole merge", change.base)
    own = trees.differences(root, plain.tree, commit)
    return replace(
        change,
        commit=commit,
        paths=tuple(own),
        plan_files=tuple(path for path in change.plan_files if path in own),
        plain_merge=trees.commit_tree(root, plain.tree, "The merge as git makes it", change.base),
        contested=tuple(plain.sides),
    )
