"""Makes the commits of a branch to ship. No ref moves.

The run's history is gone through in its order, with a stack of trees: one for each commit to be. A change goes on top,
or into an earlier tree and all above it. Where the run merged the base, the whole stack is carried onto that base, so
each change meets the files that it was written for.

The plan's files are kept out of the stack, since ticks on neighbouring lines conflict. They are ticked at the end.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from conductor.plan.model import Plan
from conductor.plan.ticks import tick, ticked_files
from conductor.workspace import trees
from conductor.workspace.git import git, readable
from conductor.workspace.shipping.pieces import Clash, Draft, History, Piece, Rebase, Recipe
from conductor.workspace.shipping.resolutions import Resolutions


@dataclass
class _Layer:
    pieces: list[Piece]
    tree: str


class _Clashed(Exception):
    def __init__(self, clash: Clash) -> None:
        self.clash = replace(clash, paths=tuple(map(readable, clash.paths)))


def assemble(
    plan: Plan, history: History, recipe: Recipe, message_of: Callable[[Draft], str]
) -> tuple[Draft, ...] | Clash:
    stack = _Stack(plan.root, history.entries[0].parent, ticked_files(plan))
    try:
        for step in recipe:
            if isinstance(step, Rebase):
                stack.follow(step)
            else:
                stack.put(step)
        stack.rebase(history.onto)
        return _drafts(plan, stack.layers, history.onto, message_of)
    except _Clashed as clashed:
        return clashed.clash


class _Stack:
    def __init__(self, root: Path, start: str, plan_files: Collection[str]) -> None:
        self._root = root
        self._plan_files = plan_files
        self._floor = _Layer([], _tree_of(root, start))  # what lies beneath the first layer, and is not shipped
        self._unmended: dict[str, str] = {}  # for each merge of the base
        self.layers: list[_Layer] = []

    def put(self, piece: Piece) -> None:
        entry, root = piece.entry, self._root
        before = self._unmended.get(entry.commit) or _tree_of(root, entry.parent)
        after = _with_paths(root, before, entry.commit, set(piece.paths).difference(self._plan_files))
        hosts = [[self._floor, *self.layers]] if piece.in_base else map(self._layers_from, piece.into)
        if any(layers and self._fold(piece, before, after, layers) for layers in hosts):
            return
        merge = trees.apply(root, before, after, (self.layers or [self._floor])[-1].tree)
        if not merge.detail:
            self.layers.append(_Layer([piece], merge.tree))
        elif not piece.optional:
            raise _Clashed(Clash(entry, tuple(merge.sides)))

    def _layers_from(self, target: str) -> list[_Layer]:
        """The one that holds this entry's commit, and all above it."""
        holders = (n for n, layer in enumerate(self.layers) if target in (each.entry.commit for each in layer.pieces))
        return self.layers[next(holders, len(self.layers)) :]

    def _fold(self, piece: Piece, before: str, after: str, layers: Sequence[_Layer]) -> bool:
        root, changed = self._root, []
        for layer in layers:
            merge = trees.apply(root, before, after, layer.tree)
            if merge.detail:
                return False
            changed.append(merge.tree)
        # To delete what a later commit adds is no conflict, and would take it out of that commit.
        lowest, top = layers[0], layers[-1]
        if trees.distance(root, lowest.tree, changed[0]) != trees.distance(root, top.tree, changed[-1]):
            return False
        for layer, tree in zip(layers, changed, strict=True):
            layer.tree = tree
        lowest.pieces.append(piece)
        return True

    def follow(self, step: Rebase) -> None:
        entry = step.entry
        resolutions = Resolutions(self._root, entry)
        self._unmended[entry.commit] = resolutions.unmended
        layers = [self._floor, *self.layers]
        if entry.returns_work:
            # The base has its own version of the floor. Whatever a resolution adds to that is still to be shipped.
            self.layers = self.layers or [_Layer([Piece(entry, ())], self._floor.tree)]
            self._floor.tree = self._with_bases_side(resolutions.fork, entry.merged)
            layers = self.layers
        if paths := self._carry(layers, resolutions.fork, entry.merged, resolutions):
            raise _Clashed(Clash(entry, paths))

    def _with_bases_side(self, fork: str, merged: str) -> str:
        merge = trees.apply(self._root, fork, self._floor.tree, merged)
        return trees.edited(self._root, merge.tree, {path: sides[0] for path, sides in merge.sides.items()})

    def rebase(self, onto: str) -> None:
        if paths := self._carry(self.layers, self._floor.tree, _tree_of(self._root, onto), None):
            raise _Clashed(Clash(None, paths))

    def _carry(self, layers: Sequence[_Layer], fork: str, onto: str, known: Resolutions | None) -> tuple[str, ...]:
        """Returns the conflicts of the top layer. A lower one has a file in conflict as the one above it has it."""
        root, above = self._root, ""
        for layer in reversed(layers):
            merge = trees.apply(root, fork, layer.tree, onto)
            entries = {path: known.entry_for(path, sides) if known else None for path, sides in merge.sides.items()}
            unresolved = tuple(path for path, entry in entries.items() if entry is None)
            if not above and (unresolved or (merge.detail and not known)):
                return unresolved or (merge.detail,)
            later = trees.entries_of(root, above) if above and unresolved else {}
            chosen = {
                path: later.get(path, trees.ABSENT) if entry is None else entry for path, entry in entries.items()
            }
            above = layer.tree = trees.edited(root, merge.tree, chosen)
        return ()


def _drafts(plan: Plan, layers: Sequence[_Layer], onto: str, message_of: Callable[[Draft], str]) -> tuple[Draft, ...]:
    """A layer that changes nothing makes no commit."""
    root, plan_files, drafts = plan.root, ticked_files(plan), []
    parent, parent_tree = onto, _tree_of(root, onto)
    for layer in layers:
        tree = _with_paths(root, layer.tree, parent_tree, plan_files)
        for piece in layer.pieces:
            tree = _with_plan_changes(plan, tree, piece, plan_files)
        if tree != parent_tree:
            draft = Draft("", tree, tuple(layer.pieces))
            parent, parent_tree = trees.commit_tree(root, tree, message_of(draft), parent), tree
            drafts.append(replace(draft, commit=parent))
    return tuple(drafts)


def _with_plan_changes(plan: Plan, tree: str, piece: Piece, plan_files: Collection[str]) -> str:
    root, entry = plan.root, piece.entry
    if edited := [path for path in piece.paths if path in plan_files and path in piece.may_edit]:
        merge = trees.apply(root, entry.parent, _with_paths(root, entry.parent, entry.commit, edited), tree)
        if merge.detail:
            raise _Clashed(Clash(entry, tuple(merge.sides)))
        tree = merge.tree
    if entry.task_id not in plan.origins:
        return tree
    return trees.rewritten(root, tree, partial(tick, plan, entry.task_id, done=entry.note != "reverted"))


def _with_paths(root: Path, tree: str, source: str, paths: Collection[str]) -> str:
    """The tree, with these paths as `source` has them."""
    changed = trees.differences(root, tree, source) if paths else {}
    if changed and all(path in paths for path in changed):
        return _tree_of(root, source)
    return trees.edited(root, tree, {path: new for path, (_, new) in changed.items() if path in paths})


def _tree_of(root: Path, commit: str) -> str:
    return git(root, "rev-parse", "--verify", f"{commit}^{{tree}}")
