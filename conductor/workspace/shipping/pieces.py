"""What a branch to ship is made from, and what comes of it."""

from conductor.plan.added import NOT_ADDED, Added
from conductor.value import Value
from conductor.workspace.change import Trailer


class Entry(Value):
    """A commit of the run's branch, from the first whose work the base lacks."""

    commit: str
    parent: str  # its first
    paths: tuple[str, ...]  # that it changes. For a merge of the base, those that it mended beside any conflict
    subject: str = ""
    task_id: str = ""  # empty for a commit that a person added
    note: str = ""
    added: Added = NOT_ADDED
    merged: str = ""  # the commit of the base that it merged, if it did
    shipped: tuple[str, ...] = ()  # those of `paths` whose change the base has from an earlier shipment
    returns_work: bool = False  # the commit that it merged had work of the run's own, as a copy

    @property
    def is_shipped(self) -> bool:
        return bool(self.shipped) and self.shipped == self.paths

    @property
    def name(self) -> str:
        return self.task_id or f"commit {self.commit[:10]}"


class History(Value):
    base: str  # as the user knows it
    onto: str  # its newest commit
    onto_tree: str
    tip: str
    tip_tree: str
    entries: tuple[Entry, ...]  # oldest first
    in_base: frozenset[str] = frozenset()  # tasks whose work the base has already
    beneath: int = 0  # commits that the run began on or synced with, and that the base lacks


class Piece(Value):
    """A change to put on the new branch."""

    entry: Entry
    paths: tuple[str, ...]  # it is these of the entry's
    into: tuple[str, ...] = ()  # entries' commits. It is folded into the first where it fits, or else stands alone
    may_edit: tuple[str, ...] = ()  # paths where a change to the plan's file is more than a tick
    optional: bool = False  # it may be a mend of work that is left out, and so is dropped if it does not apply
    in_base: bool = False  # it goes beneath all commits, and makes none


class Rebase(Value):
    """Carry all that has been put so far onto the commit that this entry merged."""

    entry: Entry


Recipe = tuple[Piece | Rebase, ...]


class Draft(Value):
    """A commit of the new branch, unsigned, as it is checked."""

    commit: str
    tree: str
    pieces: tuple[Piece, ...]  # its own, and then those that are folded in
    note: Trailer = ""

    @property
    def entry(self) -> Entry:
        return self.pieces[0].entry

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(dict.fromkeys(piece.entry for piece in self.pieces))


class Clash(Value):
    """A conflict, of an entry with what was put before it. With no entry, it is of the work with the base."""

    entry: Entry | None
    paths: tuple[str, ...]
