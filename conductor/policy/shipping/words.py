"""What the user is told of a shipment: what it holds, or why there is none and what is likely to help."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from conductor.policy import messages
from conductor.policy.errands import Check
from conductor.policy.events import Traced
from conductor.policy.shipping.judging import Fault, Passed
from conductor.policy.shipping.shipment import Shipment
from conductor.policy.shipping.shipped import Shipped, ShippedCommit
from conductor.words import counted, some
from conductor.workspace.shipping.pieces import Clash, Draft, Entry, History, Piece


def _history(shipment: Shipment) -> History:
    assert shipment.traced
    return shipment.traced.history


def _names(entries: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.name for entry in entries))


def _command(shipment: Shipment, *words: str) -> str:
    return shlex.join(["conductor", *words, *shipment.selector])


def bad_without(shipment: Shipment, traced: Traced) -> str | None:
    history = traced.history
    landed = {entry.task_id for entry in history.entries if entry.task_id}
    for task_id in shipment.without:
        if any(entry.merged and entry.task_id == task_id for entry in history.entries):
            return f"--without: {task_id} only merged the base; to ship onto an earlier commit, use --base"
        if task_id in history.in_base or any(each.is_shipped and each.task_id == task_id for each in history.entries):
            revert = _command(shipment, "revert", task_id)
            return f"--without: {history.base} has the work of {task_id} already; to take it back, use `{revert}`"
        if task_id in traced.tasks and task_id not in landed:
            return f"--without: {task_id} has landed no change, so there is nothing of it to leave out"
        if task_id not in landed:
            status = _command(shipment, "status", "--all")
            return f"--without: there is no task {task_id!r} in this run; `{status}` lists the ids"
    return None


def nothing_to_ship(shipment: Shipment) -> str:
    if left_out := _left_out(shipment):
        return f"without {some(left_out)} there is nothing to ship; leave out less"
    return f"there is nothing to ship: no work has landed that {_history(shipment).base} lacks"


def _left_out(shipment: Shipment) -> list[str]:
    selection, entries = shipment.selection, _history(shipment).entries
    return _names(entry for entry in entries if entry.task_id in selection.unwanted)


# A failure


def of_clash(clash: Clash, shipment: Shipment) -> str:
    history, entry, selection = _history(shipment), clash.entry, shipment.selection
    before = history.entries[: history.entries.index(entry)] if entry else history.entries
    touching = [each for each in before if set(each.paths) & set(clash.paths)]
    kept = [each for each in touching if selection.keeps(each)]
    absent = some(_names(each for each in touching if not selection.keeps(each)))
    where = f" in {some(clash.paths)}" if clash.paths else ""
    if not entry:
        problem = f"The work of {some(_names(kept)) or 'the run'} conflicts with what {history.base} has gained{where}."
        return f"{problem}\n{_sync(shipment)}{_or_without(kept)}"
    if entry.merged:
        problem = f"{entry.name} fitted the work to {history.base}{where}, and that does not apply"
    else:
        problem = f"The change of {entry.name} does not apply{where}"
    if not absent:
        return f"{problem}.\n{_sync(shipment)}{_or_without([entry])}"
    builders = kept if entry.merged else [entry]
    return f"{problem} without the work of {absent}.\n{_keep(absent, shipment)}{_or_without(builders)}"


def of_fault(fault: Fault, shipment: Shipment) -> str:
    history, draft = _history(shipment), fault.draft
    if not draft:
        problem = f"The plan's check fails on {history.base} itself, at {history.onto[:10]}."
        cure = f"Mend {history.base}, or ship onto an earlier commit with --base."
    else:
        name = draft.entry.name
        problem = (
            f"The check of {fault.owner} fails on the tip." if fault.owner else f"The plan's check fails at {name}."
        )
        cure = _cure(draft, shipment)
    return messages.paragraphs(f"{problem}\n{cure}", messages.account(fault.failure))


def _cure(draft: Draft, shipment: Shipment) -> str:
    history, selection = _history(shipment), shipment.selection
    merged = [entry.merged for entry in history.entries if entry.merged]
    has_moved = history.onto != (merged[-1] if merged else history.entries[0].parent)
    absent = some(_names(entry for entry in history.entries if not selection.keeps(entry)))
    cures = [f"It probably needs the work of {absent}. {_keep(absent, shipment)}"] if absent else []
    if has_moved:
        cures.append(f"It may not fit what {history.base} has gained. {_sync(shipment)}")
    if not cures and draft.entry.task_id:
        cures.append(f"Have it mended with `{_command(shipment, 'revise', draft.entry.task_id, 'TEXT', '--start')}`")
    return ".\n".join(cures or ["Mend that commit on the run's branch"]) + _or_without([draft.entry])


def _sync(shipment: Shipment) -> str:
    base = ("--base", shipment.base) if shipment.base else ()
    sync = _command(shipment, "sync", *base, "--start")
    return f"Have the two merged with `{sync}`, and ship again once that has landed"


def _keep(absent: str, shipment: Shipment) -> str:
    if shipment.without:
        return f"Keep {absent}"
    return f"Let the run land that work again with `{_command(shipment, 'start')}`"


def _or_without(entries: Iterable[Entry]) -> str:
    """A revision goes with its task, and so needs no flag of its own."""
    tasks = {entry.task_id: entry.added.revises for entry in entries if entry.task_id}
    flags = [f"--without {shlex.quote(task_id)}" for task_id, revised in tasks.items() if revised not in tasks]
    return f". Or add {' '.join(flags[:8])}." if flags else "."


# A branch


def of_success(commits: Sequence[str], verdict: Passed, shipment: Shipment) -> Shipped:
    return Shipped(
        branch=shipment.branch,
        base=_history(shipment).base,
        commits=[_described(commit, draft) for commit, draft in zip(commits, verdict.drafts, strict=True)],
        left_out=_left_out(shipment),
        notes=list(_notes(verdict, shipment)),
    )


def _described(commit: str, draft: Draft) -> ShippedCommit:
    own = draft.entry
    folded = _names(entry for entry in draft.entries if entry.task_id != own.task_id)
    return ShippedCommit(commit=commit, subject=own.subject, task_id=own.task_id or None, folded=folded)


def of_check(check: Check, shipment: Shipment) -> str:
    """For the person who waits."""
    drafts = shipment.drafts
    if check.task:
        return f"running the check of {check.task.id}"
    for number, draft in enumerate(drafts, 1):
        if draft.tree == check.tree:
            how = " again" if check.purpose == "recheck" else " from scratch" if check.fresh else ""
            return f"checking commit {number} of {len(drafts)}{how}: {draft.entry.subject}"
    return f"checking {_history(shipment).base} itself"


def headline(shipped: Shipped) -> str:
    return f"{shipped['branch']} has {counted(len(shipped['commits']), 'commit')} on {shipped['base']}"


def _notes(verdict: Passed, shipment: Shipment) -> Iterator[str]:
    assert shipment.traced
    history, selection = shipment.traced.history, shipment.selection
    shipped = {entry for draft in verdict.drafts for entry in draft.entries}
    names = {entry.name for entry in shipped}
    names |= {entry.name for entry in history.entries if entry.is_shipped}
    missing = [entry for entry in history.entries if entry.name not in names and not entry.merged]
    reverted = _names(entry for entry in missing if entry.commit in selection.reverted)
    lists = {
        "Left out, as asked": shipment.without,
        "Left out, since they need what is left out": [id for id in _left_out(shipment) if id not in shipment.without],
        "Reverted, and so gone": reverted,
        "These add nothing to what is shipped": _names(entry for entry in missing if selection.keeps(entry)),
        "Mends that are gone with the work that they mended": _dropped_mends(verdict, shipment),
        "Kept, though they needed work that was reverted": _stranded(verdict, shipment),
        "Not finished in the run": [id for id in shipment.traced.unfinished if id not in reverted],
        "Kept, though no task made them": _names(draft.entry for draft in verdict.drafts if not draft.entry.task_id),
        "Landed despite their checks": _names(draft.entry for draft in verdict.drafts if draft.note == "forced"),
        "Their own checks fail, here and on the run's branch": verdict.regressed,
    }
    yield from (f"{heading}: {some(listed, 20)}" for heading, listed in lists.items() if listed)
    if history.beneath:
        lacking = f"{counted(history.beneath, 'commit')} that {history.base} lacks"
        yield f"Left out, since the run only built on them: {lacking}"


def _dropped_mends(verdict: Passed, shipment: Shipment) -> list[str]:
    shipped = {piece for draft in verdict.drafts for piece in draft.pieces}
    optional = (step for step in shipment.recipe() if isinstance(step, Piece) and step.optional)
    return [f"{piece.entry.name} in {some(piece.paths)}" for piece in optional if piece not in shipped]


def _stranded(verdict: Passed, shipment: Shipment) -> list[str]:
    assert shipment.traced
    kept = _names(entry for draft in verdict.drafts for entry in draft.entries)
    gone = {entry.task_id for entry in _history(shipment).entries if entry.commit in shipment.selection.reverted}
    gone -= set(kept)
    return [name for name in kept if (task := shipment.traced.tasks.get(name)) and gone.intersection(task.needs)]
