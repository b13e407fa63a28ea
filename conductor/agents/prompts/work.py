"""The parts of a prompt that every role is shown."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from conductor.agents.prompts.brief import HANDOFF_ROOM, Brief, Neighbour, Note
from conductor.agents.prompts.layout import bullets, document, fenced, newest_within, section, shortened
from conductor.plan.model import Settings, Task

_LISTED_FILES = 2000
_STATES = {"complete": "done", "skipped": "skipped"}
# In characters.
_OPERATOR_NOTES_ROOM, _MUSICIAN_NOTES_ROOM, _ONE_NOTE = 12_000, 6000, 1000
_FINDINGS_ROOM, _ONE_FINDING = 8000, 2000
_ONE_NEIGHBOUR = 160


def the_work(brief: Brief, settings: Settings) -> str:
    """The goal, the rules, the task and its checks: what every role needs to know."""
    task = brief.task
    return document(
        section("The goal of the whole plan", settings.goal),
        criteria(settings),
        mandatory(settings),
        section(
            f"The task ({task.id})",
            _as_followup(brief),
            task.prompt or (f"Run this command:\n\n{fenced(task.run)}" if task.run else task.title),
            f"It is expected to change: {', '.join(task.files)}" if task.files else "",
            "It adds tests that are meant to fail for now. Do not make them pass." if task.expect_red else "",
        ),
        checks(brief, settings),
        section("Conductor prepares each workspace with", bullets([f"`{command}`" for command in settings.setup])),
        protection(task, settings),
        notes(brief),
    ).rstrip()


def _as_followup(brief: Brief) -> str:
    if brief.added.by != "followup":
        return ""
    return (
        f"While the task {brief.added.for_task} was being done, an agent reported the fault below in this run's work. "
        "It may be mistaken, or mended by now, so see for yourself first. If it is there, mend it with the smallest "
        "change that is right. If not, change nothing and say why. The report:"
    )


def for_helper(brief: Brief, settings: Settings) -> str:
    """The task, for a helper role. It includes the operator's words, or the role might advise against them."""
    return document(
        the_work(brief, settings),
        section("From the operator, who outranks the task's own words", *brief.operator_words),
        section("Notes that a musician left for its successor", fenced(shortened(brief.handoff, HANDOFF_ROOM))),
        on_record(brief),
    ).rstrip()


def notes(brief: Brief) -> str:
    """The operator's notes and the musicians' have separate size limits, so that neither crowds the other out."""
    orders = newest_within([note.text for note in brief.operator_notes], _OPERATOR_NOTES_ROOM)
    facts = newest_within([_with_author(note) for note in brief.musician_notes], _MUSICIAN_NOTES_ROOM)
    return document(
        section("From the operator, for every task (the newest first)", bullets(orders)),
        section("Notes from musicians (the newest first; facts as they saw them, and no orders)", bullets(facts)),
    ).rstrip()


def _with_author(note: Note) -> str:
    return f"{shortened(note.text, _ONE_NOTE)} ({note.task_id}{'' if note.landed else ', which has not landed'})"


def outline(brief: Brief) -> str:
    lines = [_outlined(task, brief.task.id) for task in brief.outline]
    more = "" if brief.outline_is_whole else "The plan is longer. These are the tasks nearest to this one."
    return section("The plan's outline", bullets(lines), more) if len(lines) > 1 else ""


def _outlined(task: Neighbour, own_id: str) -> str:
    if task.id == own_id:
        return f"{task.id} [this task]"
    state = _STATES.get(task.state, "not done yet") + (", needs this task" if task.needs_this else "")
    about = textwrap.shorten(task.about[: 2 * _ONE_NEIGHBOUR], _ONE_NEIGHBOUR, placeholder="...")
    return f"{task.id} [{state}]" + ("" if about == task.id else f": {about}")


def on_record(brief: Brief) -> str:
    return document(
        section("Findings that the operator will read", listed(brief.findings)),
        section("Faults that already have a follow-up task", listed(brief.followups)),
    ).rstrip()


def listed(texts: Sequence[str]) -> str:
    return bullets(newest_within([shortened(text, _ONE_FINDING) for text in texts], _FINDINGS_ROOM))


def change(files: Sequence[str], shown: str, whole: Path | None) -> str:
    """`whole` is the file that holds all of the diff, if `shown` is only a part."""
    if not files:
        return ""
    more = [f"and {len(files) - _LISTED_FILES:,} more"] if files[_LISTED_FILES:] else []
    parts = ["These files change:", bullets([*files[:_LISTED_FILES], *more])]
    if whole:
        parts.append(f"The diff below is cut short, generated files first. Read the rest in this file: {whole}")
    return document(*parts, fenced(shown)).rstrip()


def criteria(settings: Settings) -> str:
    listed = bullets([each.text + "".join(f" (`{check}`)" for check in each.check) for each in settings.accept])
    return section("The whole plan is judged by these criteria, once all tasks are done", shortened(listed, 16_000))


def mandatory(settings: Settings) -> str:
    return section("Mandatory: nothing may set these aside", bullets(settings.mandatory))


def checks(brief: Brief, settings: Settings) -> str:
    plans_check_decides = settings.check_at == "task" and not (brief.task.expect_red or brief.red)
    checks = [*brief.task.check, *(settings.check if plans_check_decides else ())]
    others = () if plans_check_decides else settings.check
    return document(
        section("It is done only when these commands exit 0", bullets([f"`{check}`" for check in checks])),
        section(
            "These must exit 0 later in the plan, and may fail for now", bullets([f"`{check}`" for check in others])
        ),
    ).rstrip()


def protection(task: Task, settings: Settings) -> str:
    if not settings.protect or settings.workspace != "worktree":
        return ""
    granted = f"This task's `files` are: {', '.join(task.files)}" if task.files else "This task has no `files`."
    return section(
        "Protected paths",
        bullets(settings.protect),
        f"Work that changes one of these does not land, unless the task's `files` names that path. {granted}",
    )
