"""The parts of a prompt that every role is shown."""

from collections.abc import Sequence
from pathlib import Path

from conductor.agents.prompts.brief import NOTES_LIMIT, Brief
from conductor.agents.prompts.layout import bullets, document, fenced, section, shortened
from conductor.plan.model import Settings, Task

_LISTED_FILES = 2000


def the_work(brief: Brief, settings: Settings) -> str:
    """The goal, the rules, the task and its checks: what every role needs to know."""
    task = brief.task
    return document(
        section("The goal of the whole plan", settings.goal),
        criteria(settings),
        mandatory(settings),
        section(
            f"The task ({task.id})",
            task.prompt or (f"Run this command:\n\n{fenced(task.run)}" if task.run else task.title),
            f"It is expected to change: {', '.join(task.files)}" if task.files else "",
            "It adds tests that are meant to fail for now. Do not make them pass." if task.expect_red else "",
        ),
        checks(brief, settings),
        protection(task, settings),
    ).rstrip()


def for_helper(brief: Brief, settings: Settings) -> str:
    """A helper role that missed the operator's words would advise or rule against them."""
    return document(
        the_work(brief, settings),
        section("From the operator, who outranks the task's own words", *brief.told),
        section("Notes that a musician left for its successor", fenced(shortened(brief.notes, NOTES_LIMIT))),
    ).rstrip()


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
