"""Which of the run's commits are shipped, and into which of them the others are folded."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from conductor.plan.model import Task
from conductor.value import Value
from conductor.workspace.shipping.pieces import Entry, History, Piece, Rebase, Recipe

_PARTS_OF_A_TASK = ("revise", "followup")


class Selection(Value):
    reverted: frozenset[str] = frozenset()  # the commits of work that was taken back, and of the reverts themselves
    unwanted: frozenset[str] = frozenset()  # tasks: those that --without names, and all that need them

    def keeps(self, entry: Entry) -> bool:
        return entry.commit not in self.reverted and entry.task_id not in self.unwanted


class Layout(Value):
    """What failed checks have taught about folding. Both hold entries' commits."""

    needy: frozenset[str] = frozenset()  # each fails without a later mend, so those are folded into it first
    apart: frozenset[str] = frozenset()  # each breaks a commit when it is folded in


def select(history: History, tasks: Mapping[str, Task], without: Iterable[str]) -> Selection:
    builders: defaultdict[str, set[str]] = defaultdict(set)
    for task in tasks.values():
        for needed in task.needs:
            builders[needed].add(task.id)
    for entry in history.entries:
        if entry.added.by in _PARTS_OF_A_TASK:
            builders[entry.added.for_task].add(entry.task_id)
    return Selection(frozenset(_reverted(history)), frozenset(_reach(without, builders)))


def _reverted(history: History) -> Iterator[str]:
    """The revert of work that the base already has is a change like any other, and is shipped."""
    landed: defaultdict[str, list[str]] = defaultdict(list)
    revisions: defaultdict[str, set[str]] = defaultdict(set)
    in_base = set(history.in_base)
    for entry in history.entries:
        if entry.note != "reverted":
            landed[entry.task_id].append(entry.commit)
            revisions[entry.added.revises or ""].add(entry.task_id)
            in_base |= {entry.task_id} if entry.is_shipped else set()
            continue
        concerned = _reach([entry.task_id], revisions)
        undone = [commit for task_id in concerned for commit in landed.pop(task_id, ())]
        if undone and entry.task_id not in in_base:
            yield from (*undone, entry.commit)
        in_base -= concerned


def _reach(start: Iterable[str], edges: Mapping[str, Collection[str]]) -> set[str]:
    found, waiting = set(start), list(start)
    while waiting:
        new = set(edges.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def is_mend(entry: Entry) -> bool:
    """Whether it is a repair or a sync, which makes earlier work pass without saying whose."""
    return bool(entry.merged) or entry.added.by == "repair"


def arrange(history: History, tasks: Mapping[str, Task], selection: Selection, layout: Layout) -> Recipe:
    recipe: list[Piece | Rebase] = []
    for position, entry in enumerate(history.entries):
        if entry.merged:
            recipe.append(Rebase(entry))
        if entry.shipped:
            recipe.append(Piece(entry, entry.shipped, in_base=True))
        if entry.is_shipped or not selection.keeps(entry):
            continue
        earlier = [each for each in history.entries[:position] if not each.is_shipped]
        if is_mend(entry):
            recipe += _mends(entry, earlier, selection, layout)
        else:
            task = tasks.get(entry.task_id)
            into = () if entry.commit in layout.apart else _first_of_its_task(entry, earlier, selection)
            recipe.append(Piece(entry, entry.paths, into, task.files if task else () if entry.task_id else entry.paths))
    return tuple(recipe)


def _first_of_its_task(entry: Entry, earlier: Sequence[Entry], selection: Selection) -> tuple[str, ...]:
    """For a task that has landed again, a revision or a follow-up: the commit that it belongs to."""
    if not entry.task_id or entry.note == "reverted":
        return ()
    owners = {entry.task_id, entry.added.for_task} if entry.added.by in _PARTS_OF_A_TASK else {entry.task_id}
    kin = (each for each in earlier if each.task_id and each.task_id in owners and each.note != "reverted")
    return tuple(each.commit for each in kin if selection.keeps(each))


def _mends(entry: Entry, earlier: Sequence[Entry], selection: Selection, layout: Layout) -> Iterator[Piece]:
    """Splits a mend by path, and folds each part into the newest task that changed that path.

    A part is optional if only work that is left out changed its path.
    """
    kept = [each for each in earlier if selection.keeps(each) and not each.merged]
    owners = {path: each.commit for each in kept if each.task_id for path in each.paths}
    absent = {path for each in earlier if not selection.keeps(each) for path in each.paths}
    absent -= {path for each in kept for path in each.paths}
    hosts = [each.commit for each in kept if each.task_id]
    needy = [commit for commit in hosts if commit in layout.needy]

    shares: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for path in (path for path in entry.paths if path not in entry.shipped):
        owner = [owners[path]] if path in owners else []
        into = () if entry.commit in layout.apart else tuple(dict.fromkeys([*reversed(needy), *owner, *hosts[-1:]]))
        if path in absent:
            yield Piece(entry, (path,), into, optional=True)
        else:
            shares[into].append(path)
    yield from (Piece(entry, tuple(paths), into) for into, paths in shares.items())
