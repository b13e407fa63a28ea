"""The words and colours in which the page and the HTML report tell of a run."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from conductor.store.queries.history import Step
from conductor.store.queries.present import TaskRow
from conductor.store.schema import seconds_of
from conductor.views.read.branch import ChangedTest
from conductor.views.read.findings import FindingRow
from conductor.views.read.looks import look_of
from conductor.views.read.overview import Overview, Question
from conductor.views.read.review import Review
from conductor.views.text import headline, sentence
from conductor.words import counted
from musician.states import State

ANSWERS = {
    "approve": "Approve",
    "retry": "Retry",
    "fix_applied": "I have fixed it",
    "use_alternative": "Use my note instead",
    "skip": "Skip",
    "abort": "Abort the run",
}
GROUPS = {
    "stuck": ("stuck", "red"),
    "underway": ("underway", "cyan"),
    "landed": ("landed", "green"),
    "skipped": ("skipped", "yellow"),
    "pending": ("pending", "dim"),
    "removed": ("removed", "dim"),
}
VERDICT_COLOURS = {"met": "green", "unmet": "red", "unknown": "yellow"}
EVENT_COLOURS = {
    **dict.fromkeys(("complete", "review_approved"), "green"),
    **dict.fromkeys(("error", "skipped", "degraded", "warning", "hold", "review_failed"), "yellow"),
    **dict.fromkeys(("failed", "question"), "red"),
    **dict.fromkeys(("escalated", "revision", "repetiteur"), "magenta"),
}
_GRAVE_FINDINGS, _MILD_FINDINGS = ("secret", "regressed", "stranded", "accept"), ("review", "flaky", "junk")
# For a step of a story that came with no words.
_BARE_STEPS = {
    "working": "A musician took it up.",
    "verifying": "The work is done, and goes on to land.",
    "needs_review": "The musician waits for a review.",
    "escalated": "It goes to the Repetiteur.",
    "failed": "It has failed for good.",
    "skipped": "The run goes on without it.",
    "exited": "The musician left before it was done.",
}
_HELD = {"drain": "draining", "pause": "paused"}
RUN_COLOURS = {"running": "cyan", "finished": "green", "stopped": "yellow"}
_SILENCE = 20  # seconds; a daemon writes a heartbeat every two


class Look(NamedTuple):
    sign: str
    word: str
    colour: str


class Verdict(NamedTuple):
    """The answer to "what needs me, and can I merge this?"."""

    title: str
    reasons: str
    colour: str


def look(task: TaskRow) -> Look:
    """A task that was skipped for want of an answer still waits for one."""
    if task["state"] == State.SKIPPED and task["skip_reason"] == "unanswered":
        return Look("?", "needs you", "red")
    return Look(*look_of(task))


def held_as(run: Overview) -> str | None:
    """The operator's own hold, which `resume` lifts."""
    reasons = {hold["reason"] for hold in run["holds"]}
    return next((word for reason, word in _HELD.items() if reason in reasons), None)


def run_look(run: Overview) -> Look:
    state = run["state"]
    if state == "dead":
        return Look("✗", "daemon dead", "red")
    if state != "running":
        return Look("✓" if state == "finished" else "■", state, RUN_COLOURS.get(state, "red"))
    heartbeat = run["daemon"]["last_heartbeat"]
    if heartbeat and time.time() - seconds_of(heartbeat) > _SILENCE:
        return Look("?", "daemon silent", "red")
    held = held_as(run)
    return Look("■", held, "yellow") if held else Look("●", "running", "cyan")


def meanings(question: Question) -> str:
    """What the question says of its choices."""
    return question["question"].removeprefix(question["problem"]).strip()


def told(step: Step) -> str:
    if step["event"] == "question" and step["text"].isdecimal():
        return f"You were asked question {step['text']}."
    return step["text"].strip().lstrip("# ") or _BARE_STEPS.get(step["event"], "")


def within(text: str, most: int | None, command: str) -> str:
    """A text that is cut says where all of it is."""
    return text if most is None or len(text) <= most else f"{text[:most]}\n[Cut here. `{command}` prints all of it.]"


def gist(summary: str, title: str) -> str:
    """A summary's first line may be the task's title."""
    return headline(" ".join(summary.removeprefix(f"{title}\n").split()), 240)


def finding_colour(kind: str) -> str:
    return "red" if kind in _GRAVE_FINDINGS else "dim" if kind in _MILD_FINDINGS else "yellow"


def untold(tests: list[ChangedTest], findings: list[FindingRow]) -> list[ChangedTest]:
    """The changes to tests that no finding tells of already, deletions first."""
    found = {(finding["task_id"], finding["path"]) for finding in findings if finding["kind"] == "tests"}
    rest = [test for test in tests if (test["task_id"], test["path"]) not in found]
    return sorted(rest, key=lambda test: test["fate"] != "deleted")


def ways_to_steer(task: TaskRow) -> tuple[str, ...]:
    """The buttons of a task, the likeliest first."""
    match task["state"]:
        case "" | State.REMOVED:
            return ()
        case State.COMPLETE:
            return ("revise", "revert") if task["landing"] else ("revise",)
        case State.SKIPPED if task["skip_reason"] != "unanswered":
            return ("retry",)
        case State.SKIPPED | State.AWAITING_OPERATOR:
            return ("retry", "skip")
        case State.WORKING | State.PENDING:
            return ("tell", "skip")
    return ("tell", "retry", "skip")


def note_for(task: TaskRow | None) -> tuple[str, str]:
    """What is done with a note on one of a task's lines, and that in words."""
    choice = next(iter(ways_to_steer(task)), "add") if task else "add"
    name = task["id"] if task else ""
    effects = {
        "revise": f"Adds a task that revises {name}.",
        "tell": f"Resumes {name} with your note.",
        "retry": f"Runs {name} again, with your note as the fix.",
        "add": "No task of this run wrote it, so this adds a new one.",
    }
    return choice, effects[choice]


def verdict(run: Review, asked: int) -> Verdict:
    """`asked` counts the open questions, of which `run` may hold only a page."""
    landed, caveats = run["counts"].get(State.COMPLETE, 0), list(_caveats(run))
    progress = f"{landed:,} of {counted(run['total'], 'task')} landed"
    reasons = sentence("; ".join([progress + (", all verified" if landed and not run["unverified"] else ""), *caveats]))
    if asked:
        return Verdict(f"{counted(asked, 'question')} {'needs' if asked == 1 else 'need'} you", reasons, "red")
    if run["state"] == "running":
        return Verdict("Paused" if held_as(run) == "paused" else "Still at work", reasons, "cyan")
    if run["state"] != "finished":
        return Verdict("Not finished", f"{reasons} {headline(sentence(run['why']))}".strip(), run_look(run).colour)
    if run["merged"]:
        return Verdict("Merged", reasons, "yellow" if caveats else "green")
    if caveats:
        return Verdict("Read this before you merge" if run["next"] else "Finished, with caveats", reasons, "yellow")
    return Verdict("Ready to merge" if run["next"] else "Finished", f"{reasons} Nothing needs you.", "green")


def _caveats(run: Review) -> Iterator[str]:
    if run["unverified"]:
        yield f"{run['unverified']:,} unverified"
    if run["findings"]:
        yield counted(len(run["findings"]), "finding")
    if (met := sum(criterion["verdict"] == "met" for criterion in run["accept"])) < len(run["accept"]):
        yield f"{met:,} of {len(run['accept']):,} criteria met so far"
    if run["tests"]:
        yield f"tests changed or deleted in {counted(len({test['path'] for test in run['tests']}), 'file')}"
    if run["degraded"] and not run["questions"]:  # a task whose question waits counts as skipped too
        skipped = run["counts"].get(State.SKIPPED)
        yield f"{skipped:,} skipped" if skipped else "the run is degraded"
    if run["for_a_person"]:
        yield f"{counted(len(run['for_a_person']), 'step')} for a person"
    if run["base"] and run["base"]["behind"] and not run["merged"]:
        yield f"{run['base']['ref']} has moved on"
    if run["git_problem"]:
        yield "git could not be read"
