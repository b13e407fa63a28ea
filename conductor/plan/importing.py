"""Makes a plan of what a reader found in another tool's file. Its text only ever becomes a prompt."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from conductor.plan.consistency import check_own_checks, check_tasks
from conductor.plan.files import default_name, read_text, relative, shown
from conductor.plan.formats import FORMATS, Entry, Reading, Source, format_named, paragraphs
from conductor.plan.formats.detection import NoReaderError, detect, plan_file_in
from conductor.plan.formats.markdown import Fence, OutlineError, outline_of
from conductor.plan.keys import short_title, tasks_from
from conductor.plan.layers import Layers
from conductor.plan.model import Plan
from conductor.plan.options import Options
from conductor.plan.ordering import group_by_section, has_cycle, keep_order, settle_needs
from conductor.plan.problems import Location, PlanError, Problems, Prose, quoted
from conductor.plan.syntax import FENCE_CURE, MAX_TASKS, Document
from conductor.words import some

_OF_FOLDERS = ("ccpm", "lattice", "gsd", "backlog")
_OF_OUTLINES = ("speckit", "kiro", "superpowers", "openspec", "gsd-roadmap", "bmad", "gemini-track", "checklist")
_MOST_AROUND_A_FENCE = 200  # characters; a file with more is prose that quotes a plan


def imported_plan(path: Path, text: str, root: Path, options: Options) -> Plan:
    if path.is_dir() and options.format not in _OF_FOLDERS and (file := plan_file_in(path)):
        path, text = file, read_text(file)
    source = Source(path, root, text, options.tag, options.format is not None)
    try:
        name = _format_of(source, options)
        reading = format_named(name).read(source)
    except OutlineError as error:
        raise source.error(str(error), error.line) from None
    if not reading.entries:
        raise source.error(f"has no tasks when read as {name}; add some, or name another format with --format")
    if len(reading.entries) > MAX_TASKS:
        raise source.error(f"{len(reading.entries):,} tasks are over the limit of {MAX_TASKS:,}; split the plan")
    if options.group and not any(entry.section for entry in reading.entries):
        raise source.error("has no sections to make tasks of; drop --group")
    _refuse_repeats(reading, source)
    if name in _OF_OUTLINES:
        _note_unused_text(reading, source)
    if reading.for_a_person:
        reading.notes.append(f"For a person, so given to no agent: {some(reading.for_a_person)}.")
    settle_needs(reading)
    members = group_by_section(reading) if options.group else {entry.id: [entry] for entry in reading.entries}
    if reading.in_order and not has_cycle(reading.entries):
        keep_order(reading)
    origins = {
        task_id: tuple((relative(entry.file or path, root), entry.id) for entry in entries)
        for task_id, entries in members.items()
    }
    sources = tuple({file: None for places in origins.values() for file, _ in places})
    aliases = {entry.id: entry.aliases for entry in reading.entries if entry.aliases}
    return replace(_plan(name, reading, source, options), origins=origins, sources=sources, aliases=aliases)


def _format_of(source: Source, options: Options) -> str:
    if options.format not in (None, "prose", *FORMATS):
        names = ("native", "prose", *FORMATS)
        cure = Problems().suggestion(str(options.format), names, f"use one of {', '.join(names)}")
        raise PlanError(f"--format: unknown format {quoted(options.format)}{cure}")
    if options.group not in (None, "phase"):
        raise PlanError(f"--group: cannot group by {quoted(options.group)}; use --group phase")
    try:
        name = options.format or detect(source)
    except NoReaderError as error:
        raise _no_reader(source, options, str(error)) from None
    if name == "prose":
        raise _no_reader(source, options, "")
    if options.tag and name != "taskmaster":
        raise source.error(f"is a {name} plan, and only Task Master has tags; drop --tag")
    return name


def _no_reader(source: Source, options: Options, reason: str) -> PlanError:
    if source.path.is_dir():
        return source.error("is a folder with no plan in it; name the plan's file")
    if not re.search(r"\w", source.text):
        return source.error("is empty; write the tasks in it")
    if fence := _fenced_plan(source):
        return source.error(f"has its plan in a code fence, where no task is read; {FENCE_CURE}", fence.line + 1)
    problems = Problems()
    layers = Layers(Document(shown(source.path), {}, problems), source.root, options.overrides, problems)
    settings = layers.settings(default_name(source.path, source.root), (), prose=True)
    problems.refuse()
    cause = "has no tasks in a known format; write them as checkboxes (- [ ] ...), or name an agent as its copyist"
    if reason:
        cause = f"{reason}. Name an agent as its copyist, or run every checkbox as it is with --format checklist"
    return Prose(str(source.error(cause)), source.path, source.text, settings)


def _fenced_plan(source: Source) -> Fence | None:
    """A fence that holds a plan, with little around it, as when an answer was pasted from a chat."""
    for fence in outline_of(source.text).fences:
        is_plan = re.search(r'^ *+(- \[[ xX]\] |tasks:|\[\[tasks\]\]|"tasks":)', fence.content, re.MULTILINE)
        if is_plan and len(source.text) - len(fence.content) < _MOST_AROUND_A_FENCE:
            return fence
    return None


def _note_unused_text(reading: Reading, source: Source) -> None:
    texts = [reading.header, *(text for entry in reading.entries for text in (entry.context, entry.text))]
    if sections := outline_of(source.text).sections_missing_from(texts):
        reading.notes.append(
            f"In no prompt, so left for musicians to read in the plan: text under {some(sections, 4)}."
        )


def _refuse_repeats(reading: Reading, source: Source) -> None:
    """Readers that can tell two tasks with one id apart, also when ticking, have renamed them by now."""
    seen: set[str] = set()
    for entry in reading.entries:
        if entry.id in seen:
            raise source.error(f"the id {quoted(entry.id)} is used twice; give each task its own", entry.line)
        seen.add(entry.id)


def _plan(name: str, reading: Reading, source: Source, options: Options) -> Plan:
    path, root, entries = source.path, source.root, reading.entries
    problems = Problems()

    def report(location: Location, message: str) -> None:
        entry = entries[int(location[0])]
        problems.add(shown(entry.file or path), entry.line, message)

    footer = (
        f"This task is from the plan `{relative(path, root)}`; the documents that it refers to are beside it. "
        "Steps that the plan marks as finished need no more work. Do not edit or tick the plan."
    )
    tasks = tasks_from([_keys(entry, footer) for entry in entries], problems, report)
    layers = Layers(
        Document(shown(path), {"goal": reading.header or None}, problems), root, options.overrides, problems
    )
    check_tasks(tasks, (), problems, report)
    check_own_checks(tasks, report)
    plan = layers.plan(path, name, tasks.values(), reading.name)
    return replace(
        plan,
        tasks=tuple(task for index, task in tasks.items() if not entries[index].left_out),
        done=frozenset(entry.id for entry in entries if entry.done),
        notes=(*reading.notes, *plan.notes),
        documents=tuple(relative(file, root) for file in reading.documents if file.is_relative_to(root)),
        left_out=tuple((task, entries[index].left_out) for index, task in tasks.items() if entries[index].left_out),
        tag=reading.tag,
        statuses=reading.statuses,
        for_a_person=tuple(reading.for_a_person),
    )


def _keys(entry: Entry, footer: str) -> dict[str, Any]:
    return {
        "id": entry.id,
        "title": short_title(re.sub(r"\*\*|`", "", entry.title)) or entry.id,
        "prompt": paragraphs(entry.context, entry.context and "## Your task", entry.text, footer),
        "needs": entry.needs,
        "phase": entry.phase,
        "priority": entry.priority,
        "files": list(dict.fromkeys(entry.files)),
        "mentions": list(dict.fromkeys(entry.mentions)),
        "optional": entry.optional,
        "expect_red": entry.expect_red,
    }
