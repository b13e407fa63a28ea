"""Reads what the run's branch has, and the base has not. The branch is the truth here, as people may change it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from conductor.refusal import Refusal
from conductor.workspace import trees
from conductor.workspace.change import Landing
from conductor.workspace.git import fields, git, readable
from conductor.workspace.repository import Repository
from conductor.workspace.shipping.pieces import Entry, History
from conductor.workspace.shipping.resolutions import Resolutions


class _Logged(NamedTuple):
    commit: str
    parents: list[str]
    message: str


def read_history(repository: Repository, base: str, onto: str) -> History:
    """`onto` is the newest commit of `base`."""
    tip, cut = repository.tip(), repository.spans()[-1][0]
    span = (tip, f"^{cut}", f"^{onto}")
    landings = {landing.commit: landing for landing in repository.landings()}
    entries = tuple(_entry(repository, logged, landings.get(logged.commit), onto) for logged in _log(repository, *span))
    taken = _taken_by(repository, onto, entries)
    # This is asked last, and of the branch by name, since work may be landing meanwhile.
    new = set(git(repository.root, "rev-list", repository.branch_ref, *span[1:], "--").split())
    new -= {entry.commit for entry in entries[:taken]}
    in_base = frozenset(landing.task_id for commit, landing in landings.items() if commit not in new)
    lacking = ("--no-merges", "--right-only", "--cherry-pick", f"{onto}...{cut}")
    beneath = int(git(repository.root, "rev-list", "--count", *lacking))
    onto_tree, tip_tree = repository.tree_of(onto), repository.tree_of(tip)
    return History(base, onto, onto_tree, tip, tip_tree, entries[taken:], in_base, beneath)


def _taken_by(repository: Repository, onto: str, entries: Sequence[Entry]) -> int:
    """How many of the first entries the base has under other commits, as after an earlier `ship` was merged."""
    if not entries:
        return 0
    changed = trees.differences(repository.root, entries[0].parent, onto)
    for count, entry in reversed(list(enumerate(entries, 1))):
        may_be_there = not entry.merged and entry.note != "reverted" and changed.keys() & set(entry.paths)
        if may_be_there and repository.has_work_of(entry.commit, onto):
            return count
    return 0


def _log(repository: Repository, *span: str) -> list[_Logged]:
    found = []
    for item in fields(git(repository.root, "log", "-z", "--first-parent", "--reverse", "--format=%H %P%n%B", *span)):
        ids, _, message = item.partition("\n")
        commit, *parents = ids.split()
        found.append(_Logged(commit, parents, message))
    return found


def _entry(repository: Repository, logged: _Logged, landing: Landing | None, onto: str) -> Entry:
    root, (commit, parents, message) = repository.root, logged
    if not parents:
        raise Refusal(f"{repository.branch} shares no history with the base. Name another with --base.")
    entry = Entry(commit, parents[0], (), readable(message.strip().partition("\n")[0]))
    if landing:
        entry = replace(entry, task_id=landing.task_id, note=landing.note, added=landing.added)
    if len(parents) == 2 and (entry.added.by == "sync" or repository.contains(parents[1], onto)):
        entry = replace(entry, merged=parents[1])
    before = Resolutions(root, entry).unmended if entry.merged else entry.parent
    return replace(entry, paths=tuple(trees.differences(root, before, commit)))
