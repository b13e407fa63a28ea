"""Changes a snapshot without a workspace: onto a new tip, or back to how it was before a command ran."""

from dataclasses import replace

from conductor.workspace import snapshots, trees
from conductor.workspace.private import conflicts
from conductor.workspace.repository import Repository
from conductor.workspace.snapshots import Snapshot


def renewed(repository: Repository, task_id: str, snapshot: Snapshot, tip: str | None, for_command: bool) -> Snapshot:
    """The work as the next session is to find it: on `tip` if one is given, and without a command's last output."""
    if for_command:
        snapshot = _take_back_output(repository, task_id, snapshot)
    if tip and snapshot.base != tip:
        snapshot = _onto_tip(repository, task_id, snapshot, tip)
    return snapshot


def _onto_tip(repository: Repository, task_id: str, snapshot: Snapshot, tip: str) -> Snapshot:
    """The same work on another base, with markers where it conflicts."""
    root = repository.root
    merged = trees.merge(root, snapshot.base, snapshot.commit, tip)
    sides = snapshot.sides | merged.sides
    dropped = conflicts.one_sided(root, merged.tree, sides)
    draft = replace(
        snapshot,
        tree=merged.tree,
        base=tip,
        build="",
        sides=sides,
        labels=[*snapshot.labels, *merged.labels],
        markers=sorted({*snapshot.markers, *merged.sides} - {*dropped}),
        dropped=dropped,
    )
    if not snapshot.after_command:
        return snapshots.write(repository, task_id, draft, snapshot)

    # What the command did not write is carried by itself too, so that its output can still be told apart.
    rest = trees.commit_tree(root, _without_output(repository, snapshot), "Without the output", snapshot.base)
    rest_merged = trees.merge(root, snapshot.base, rest, tip)
    entries = trees.entries_of(root, merged.tree) if rest_merged.sides else {}
    before = trees.edited(root, rest_merged.tree, {path: entries.get(path, trees.ABSENT) for path in rest_merged.sides})
    draft = replace(draft, before_command=before, after_command=merged.tree)
    keeps_it = trees.commit_tree(root, before, "Before the command")
    return snapshots.write(repository, task_id, draft, snapshot, [keeps_it])


def _take_back_output(repository: Repository, task_id: str, snapshot: Snapshot) -> Snapshot:
    """Undoes what a `run` task's command wrote, so that it does not write it twice. The task's ref keeps it."""
    tree = _without_output(repository, snapshot)
    undone = trees.differences(repository.root, snapshot.tree, tree)
    draft = replace(snapshot.settled(undone), tree=tree, build="", obstacles=[], before_command=tree, after_command="")
    return snapshots.write(repository, task_id, draft, snapshot)


def _without_output(repository: Repository, snapshot: Snapshot) -> str:
    """A path that a fix or the operator has touched since the command ended stays as it is."""
    if not snapshot.after_command:
        return snapshot.tree
    output = trees.differences(repository.root, snapshot.before_command, snapshot.after_command)
    touched = trees.differences(repository.root, snapshot.after_command, snapshot.tree)
    undone = {path: old for path, (old, _) in output.items() if path not in touched}
    return trees.edited(repository.root, snapshot.tree, undone)
