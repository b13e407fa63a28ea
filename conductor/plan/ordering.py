"""Turns the order that a format states or implies into needs and phases."""

import heapq
from collections.abc import Iterator
from itertools import groupby

from conductor.plan.formats import Entry, Reading, number_repeats, paragraphs
from conductor.plan.formats.boxes import name_by_words
from conductor.plan.graph import cycles, overlap
from conductor.words import some

_MAX_BATCH = 32  # each task of a batch needs all of the one before, so this keeps the needs linear in number


def settle_needs(reading: Reading) -> None:
    """Leaves only needs that can be met, and leaves out what waits for a task that is left out."""
    entries = {entry.id: entry for entry in reading.entries}
    unknown = [f"{entry.id} on {need}" for entry in reading.entries for need in entry.needs if need not in entries]
    if unknown:
        reading.notes.append(f"Dependencies on tasks that are not in this plan are taken as met: {some(unknown)}.")
    waiting: dict[str, list[Entry]] = {}
    for entry in reading.entries:
        entry.needs = [need for need in dict.fromkeys(entry.needs) if need in entries and need != entry.id]
        entry.left_out = "" if entry.done else entry.left_out
        for need in entry.needs:
            waiting.setdefault(need, []).append(entry)
    left_out = [entry for entry in reading.entries if entry.left_out]
    for entry in left_out:
        for needer in waiting.get(entry.id, ()):
            if not needer.done and not needer.left_out:
                needer.left_out = f"waits for {entry.id}"
                left_out.append(needer)
    if left_out:
        reading.notes.append(f"Left out: {some([f'{entry.id} ({entry.left_out})' for entry in left_out])}.")
    tangled = has_cycle(reading.entries)
    for entry in reading.entries:
        if entry.done:  # what it once waited for must not stop the others now
            entry.needs = [] if tangled else [need for need in entry.needs if not entries[need].left_out]


def has_cycle(entries: list[Entry]) -> bool:
    return any(cycles({entry.id: entry.needs for entry in entries}))


def keep_order(reading: Reading) -> None:
    """Makes each task wait for those before it, and each section a phase."""
    entries = [entry for entry in _after_their_needs(reading.entries) if not entry.left_out]
    sections = [list(members) for _, members in groupby(entries, lambda entry: entry.section)]
    for phase, members in enumerate(sections if len(sections) > 1 else (), 1):
        for entry in members:
            entry.phase = phase
    before: list[str] = []
    unfinished: list[str] = []  # a ticked task holds nobody up, so the order has to reach past it
    for batch in _batches(entries):
        for entry in batch:
            entry.needs = list(dict.fromkeys([*entry.needs, *before, *(() if entry.done else unfinished)]))
        before = [entry.id for entry in batch]
        unfinished = [entry.id for entry in batch if not entry.done] or unfinished
    reading.entries = entries + [entry for entry in reading.entries if entry.left_out]
    if any(entry.parallel for entry in entries):
        reading.notes.append(
            "Tasks run in order. Those marked parallel run together only if they name different files."
        )
    elif len(entries) > 1:
        reading.notes.append("Tasks run one at a time, in order.")


def _after_their_needs(entries: list[Entry]) -> Iterator[Entry]:
    """The entries in order, but one that needs a later one comes after it."""
    missing = [len(entry.needs) for entry in entries]
    waiting: dict[str, list[int]] = {}
    for place, entry in enumerate(entries):
        for need in entry.needs:
            waiting.setdefault(need, []).append(place)
    ready = [place for place, count in enumerate(missing) if not count]
    while ready:
        entry = entries[heapq.heappop(ready)]
        yield entry
        for place in waiting.get(entry.id, ()):
            missing[place] -= 1
            if not missing[place]:
                heapq.heappush(ready, place)


def _batches(entries: list[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    for entry in entries:
        if batch and not (len(batch) < _MAX_BATCH and all(_may_run_together(entry, other) for other in batch)):
            yield batch
            batch = []
        batch.append(entry)
    yield batch


def _may_run_together(one: Entry, other: Entry) -> bool:
    marked = one.parallel and other.parallel and (one.section, one.context) == (other.section, other.context)
    return marked and bool(one.paths and other.paths) and not overlap(one.paths, other.paths)


def group_by_section(reading: Reading) -> dict[str, list[Entry]]:
    """Makes one entry of each section. Gives the members of each."""
    wanted = [entry for entry in reading.entries if not entry.left_out]
    sections = [list(members) for _, members in groupby(wanted, lambda entry: entry.section)]
    groups = [_as_one(members) for members in sections]
    number_repeats(groups)
    owners = {member.id: group.id for group, members in zip(groups, sections, strict=True) for member in members}
    for group, members in zip(groups, sections, strict=True):
        group.needs = list({owners[need]: None for each in members for need in each.needs if owners[need] != group.id})
    reading.entries, reading.in_order = groups, True
    return {group.id: members for group, members in zip(groups, sections, strict=True)}


def _as_one(members: list[Entry]) -> Entry:
    title = members[0].section or "Tasks"
    parts = []
    for context, steps in groupby(members, lambda entry: entry.context):
        parts += [context, *(step.text for step in steps)]
    group = Entry("", title, paragraphs(*parts), all(entry.done for entry in members), section=title)
    name_by_words(group)
    group.files = [file for entry in members for file in entry.files]
    group.mentions = [file for entry in members for file in entry.mentions]
    group.optional, group.expect_red = all(entry.optional for entry in members), members[-1].expect_red
    group.line = members[0].line
    return group
