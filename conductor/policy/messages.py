"""What Conductor says to musicians and to the operator about a failure."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from conductor.policy.events import Advised
from conductor.policy.facts import SENT_BACK, Failure, Response, TaskFacts
from conductor.policy.failures import history
from conductor.words import clip

_DISTRUST = (
    "Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: "
    "look at the files before you build on them."
)
_CURES = {
    "CheckFailed": "Make the check pass by mending the work. Do not weaken, skip or delete the check or its tests. "
    "If the check itself is wrong, say why with `musician error`.",
    "MergeConflict": "Edit each file so that both changes survive, and remove every conflict marker. "
    "For a lock file, resolve the files that it is made from, and then make it again with its tool.",
    "ProtectedPath": "Put those files back as they were, and do the task without changing them. If it cannot be done "
    "so, say why with `musician error`.",
    "NoChange": "Make the change that the task asks for. If none is needed, say why with `musician done --no-change "
    '"REASON"`. If only a person can unblock you, run `musician error "NeedsOperator: YOUR QUESTION"`.',
    SENT_BACK: "Mend it, or say why the task needs it this way.",
    "Timeout": "Carry on from what is in the workspace, in smaller steps, and start nothing that waits for ever.",
}
_RECONSIDER = (
    "A reviewer would ask about the following. This spends no correction.\n"
    "Mend it or, if the task needs it this way, leave it and say why in your summary. The user will read your reason."
)
_TO_UNLOCK = "To allow that change, name the path under this task's `files` in the plan, and run `conductor amend`."
_GENERAL_CURE = "Find the cause in the evidence, mend it, and try again."


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def labelled(label: str, text: str) -> str:
    return f"{label}:\n{text}" if text.strip() else ""


def account(failure: Failure) -> str:
    return paragraphs(failure.summary, failure.evidence)


def cure(failure: Failure, advice: Advised) -> str:
    return advice.fix or _CURES.get(failure.name, _GENERAL_CURE)


def fix_proposal(task: TaskFacts, failure: Failure, advice: Advised, limit: int) -> str:
    if failure.response is Response.RECONSIDER:
        return paragraphs(_RECONSIDER, failure.evidence)
    if failure.response is Response.RESOLVE:
        cause = "The base conflicts with the branch" if task.added.by == "sync" else "Other work landed first"
        heading = f"{cause}. This spends no correction."
    else:
        heading = f"Correction {task.count(Response.CORRECT)} of {limit}."
    return paragraphs(
        heading,
        f"Root cause: {advice.root_cause or failure.summary}",
        f"Fix: {cure(failure, advice)}",
        labelled("Already done for you", advice.applied),
        labelled("Evidence", account(failure) if advice.root_cause else failure.evidence),
        labelled("Already tried", tried(task.failures)),
        _repetition(task.failures),
    )


def tried(failures: Sequence[Failure]) -> str:
    """Each failure before the last, what was done about it, and what came of that. A repeat is told once."""
    attempts = [
        f"{_one_line(before.summary)} -> {_one_line(before.fix) or before.response}\n   Then: {_sequel(before, after)}"
        for before, after in pairwise(history.tries(failures))
    ]
    lines, last = [], 0
    for attempt, repeats in groupby(attempts):
        first, last = last + 1, last + len(list(repeats))
        lines.append(f"{first}. {attempt}" if first == last else f"{first} to {last}. {attempt}")
    return "\n".join(lines)


def _sequel(before: Failure, after: Failure) -> str:
    if lines := history.progress(before, after):
        return f"it failed again with smaller figures, from `{_one_line(lines[0])}` to `{_one_line(lines[1])}`."
    if history.is_same(before, after):
        return "it failed in the same way."
    if before.summary == after.summary:
        return "it failed at the same point, with other output."
    return "another failure."


def _repetition(failures: Sequence[Failure]) -> str:
    times = history.repeats(failures)
    return f"This is the same failure {times} times running: take another approach." if times > 1 else ""


def resumption(failure: Failure) -> str:
    return f"You were held up by something that should have passed by now ({failure.summary}). Carry on."


def handoff(failure: Failure) -> str:
    return paragraphs(
        f"The previous session did not finish ({failure.summary}). {_DISTRUST}",
        labelled("What it left for you" if failure.name == "Handoff" else "It ended with", failure.evidence),
    )


def interruption() -> str:
    return f"The previous session was interrupted, through no fault of its own. {_DISTRUST}"


def fresh_start(why: str, failures: Sequence[Failure]) -> str:
    last = ""
    if failures:
        # The evidence of these two is an order about the workspace, which a revision may have made wrong.
        outdated = failures[-1].name in ("ProtectedPath", "MergeConflict")
        last = failures[-1].summary if outdated else account(failures[-1])
    return paragraphs(
        f"This task starts again: {why}",
        "Any earlier work on it is in the workspace. Keep what still serves.",
        labelled("The last attempt ended with", last),
    )


def question(task: TaskFacts, problem: str, choices: Sequence[str]) -> str:
    last = task.failures[-1] if task.failures else None
    return paragraphs(
        problem,
        labelled("Evidence", clip(last.evidence, 1500) if last else ""),
        labelled("Tried", tried(task.failures)),
        _TO_UNLOCK if last and last.name == "ProtectedPath" and "approve" not in choices else "",
    )


def ways_to_answer(task: TaskFacts, choices: Sequence[str], wait: str, *, shared: bool) -> str:
    place = "the project's folder" if shared else "its workspace or on the run's branch"
    meanings = {
        "approve": "go ahead with this",
        "retry": "try again with fresh counts; your note is the fix",
        "fix_applied": f"you have mended it yourself, in {place}",
        "use_alternative": f"your note replaces the {'command' if task.spec.run else 'prompt'}",
        "skip": "go on without it; its work is kept",
        "abort": "halt the run",
    }
    return paragraphs(
        labelled("You can answer", "\n".join(f"  {choice}: {meanings[choice]}" for choice in choices)),
        f"With no answer in {wait}, the run goes on without this task. You can still answer after that."
        if wait
        else "",
    )


def duration(seconds: float) -> str:
    for unit, size in (("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{round(seconds / size, 1):g}{unit}"
    return f"{round(seconds, 1):g}s"


def _one_line(text: str) -> str:
    return clip(" ".join(text.split()), 240)
