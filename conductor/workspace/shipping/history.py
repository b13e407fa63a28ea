"""Reads what the run's branch has, and the base has not. The branch is the truth here, as people may change it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from conductor.refusal import Refusal
from conductor.workspace import commits, trees
from conductor.workspace.base import has_work_of
from conductor.workspace.change import Landing
from conductor.workspace.git import git, readable
from conductor.workspace.repository import Repository
from conductor.workspace.shipping.branch import earlier_shipments
from conductor.workspace.shipping.pieces import Entry, History
from conductor.workspace.shipping.resolutions import Resolutions


def read_history(repository: Repository, base: str, onto: str) -> History:
    """`onto` is the newest commit of `base`."""
    tip, cut = repository.tip(), repository.spans()[-1][0]
    landings = {landing.commit: landing for landing in commits.landings(repository)}
    log = commits.log(repository, "--first-parent", "--reverse", tip, f"^{cut}", f"^{onto}")
    entries = tuple(_entry(repository, logged, landings.get(logged.id), onto, log[0].id) for logged in log)
    own = {entry.commit for entry in entries}
    merged_shipments = {
        shipment: contents
        for shipment, contents in earlier_shipments(repository).items()
        if not own.isdisjoint(contents) and has_work_of(repository, shipment, onto)
    }
    entries = tuple(_with_shipped(entry, merged_shipments.values()) for entry in entries)
    taken = _taken_by(repository, onto, entries)
    copied = [*merged_shipments, *(entry.commit for entry in entries[:taken][-1:])]
    # This is asked last, and of the branch by name, since work may be landing meanwhile.
    new = set(git(repository.root, "rev-list", repository.branch_ref, f"^{cut}", f"^{onto}", "--").split())
    new -= {entry.commit for entry in entries[:taken]}
    last_notes = {landing.task_id: landing.note for commit, landing in landings.items() if commit not in new}
    return History(
        base,
        onto,
        repository.tree_of(onto),
        tip,
        repository.tree_of(tip),
        tuple(_with_returned(repository, entry, copied) for entry in entries[taken:]),
        in_base=frozenset(task_id for task_id, note in last_notes.items() if note != "reverted"),
        beneath=_count_lacking(repository, onto, [cut, *(entry.merged for entry in entries if entry.merged)]),
    )


def _with_shipped(entry: Entry, shipments: Iterable[Mapping[str, list[str]]]) -> Entry:
    shipped = {path for contents in shipments for path in contents.get(entry.commit, ())}
    return replace(entry, shipped=tuple(path for path in entry.paths if path in shipped))


def _with_returned(repository: Repository, entry: Entry, copied: Sequence[str]) -> Entry:
    """`copied` are commits whose work the base has by now."""
    returns_work = bool(entry.merged) and any(has_work_of(repository, commit, entry.merged) for commit in copied)
    return replace(entry, returns_work=returns_work)


def _taken_by(repository: Repository, onto: str, entries: Sequence[Entry]) -> int:
    """How many of the first entries the base has under other commits, as after an earlier `ship` was merged."""
    if not entries:
        return 0
    changed = trees.differences(repository.root, entries[0].parent, onto).keys()
    for count, entry in reversed(list(enumerate(entries, 1))):
        may_be_there = entry.merged or entry.note == "reverted" or not changed.isdisjoint(entry.paths)
        is_there = may_be_there and has_work_of(repository, entry.commit, onto)
        if is_there and not _takes_from(repository, onto, entry, entries[: count - 1]):
            return count
    return 0


def _takes_from(repository: Repository, onto: str, entry: Entry, earlier: Sequence[Entry]) -> bool:
    """Whether it undoes work that the base still has. A base that has all of the work also has what is left of it."""
    if entry.merged or entry.is_shipped or all(set(entry.paths).isdisjoint(each.paths) for each in earlier):
        return False
    merge = trees.apply(repository.root, entry.parent, entry.commit, onto)
    return entry.note == "reverted" if merge.detail else merge.tree != repository.tree_of(onto)


def _count_lacking(repository: Repository, onto: str, tips: Sequence[str]) -> int:
    """Of these commits and their ancestors, those whose change `onto` does not have."""
    command = ("rev-list", "--no-merges", "--right-only", "--cherry-pick")
    return len({each for tip in tips for each in git(repository.root, *command, f"{onto}...{tip}").split()})


def _entry(repository: Repository, logged: commits.Logged, landing: Landing | None, onto: str, first: str) -> Entry:
    """`first` is the oldest of the entries."""
    root, (commit, _, parents, message) = repository.root, logged
    if not parents:
        raise Refusal(f"{repository.branch} shares no history with the base. Name another with --base.")
    entry = Entry(commit, parents[0], (), readable(message.strip().partition("\n")[0]))
    if landing:
        entry = replace(entry, task_id=landing.task_id, note=landing.note, added=landing.added)
    if len(parents) == 2:
        # A sync may also merge what someone built on the run's branch. That is work to keep, and no base.
        synced_base = entry.added.by == "sync" and not repository.contains(first, parents[1])
        if synced_base or repository.contains(parents[1], onto):
            entry = replace(entry, merged=parents[1])
    before = Resolutions(root, entry).unmended if entry.merged else entry.parent
    return replace(entry, paths=tuple(trees.differences(root, before, commit)))
