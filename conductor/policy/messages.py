"""What Conductor says to musicians and to the operator about a failure."""

from collections.abc import Sequence

from conductor.policy.events import Advised
from conductor.policy.evidence import clip, repeats
from conductor.policy.facts import Failure, Response, TaskFacts

OPERATOR_SAYS = "The operator says: "
_DISTRUST = (
    "Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: "
    "look at the files before you build on them."
)
_CURES = {
    "CheckFailed": "Make the check pass by mending the work. Do not weaken, skip or delete the check or its tests.",
    "MergeConflict": "Edit each file so that both changes survive, and remove every conflict marker.",
    "ProtectedPath": "Put those files back as they were, and do the task without changing them.",
    "NoChange": "Make the change that the task asks for. If none is needed, say why with `musician done --no-change "
    '"REASON"`. If only a person can unblock you, run `musician error "NeedsOperator: YOUR QUESTION"`.',
    "Timeout": "Carry on from what is in the workspace, in smaller steps, and start nothing that waits for ever.",
}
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
    if failure.response is Response.RESOLVE:
        heading = "Other work landed first. This spends no correction."
    else:
        heading = f"Correction {task.count(Response.CORRECT)} of {limit}."
    times = repeats(task.failures)
    return paragraphs(
        heading,
        f"Root cause: {advice.root_cause or failure.summary}",
        f"Fix: {cure(failure, advice)}",
        labelled("Already done for you", advice.applied),
        labelled("Evidence", account(failure) if advice.root_cause else failure.evidence),
        f"This is the same failure {times} times running: take another approach." if times > 1 else "",
        labelled("Already tried", attempts(task.failures[:-1])),
    )


def attempts(failures: Sequence[Failure]) -> str:
    counted = [failure for failure in failures if failure.type not in ("agent", "context")]
    return "\n".join(
        f"{number}. {_one_line(failure.summary)} -> {_one_line(failure.fix) or failure.response}"
        for number, failure in enumerate(counted, 1)
    )


def resumption(failure: Failure) -> str:
    return f"You were held up by something that should have passed by now ({failure.summary}). Carry on."


def handoff(failure: Failure) -> str:
    return paragraphs(
        f"The previous session did not finish ({failure.summary}). {_DISTRUST}",
        labelled("What it left for you", failure.evidence),
    )


def interruption() -> str:
    return f"The previous session was interrupted, through no fault of its own. {_DISTRUST}"


def fresh_start(why: str, failures: Sequence[Failure]) -> str:
    last = account(failures[-1]) if failures else ""
    return paragraphs(
        f"This task starts again: {why}",
        "Any earlier work on it is in the workspace. Keep what still serves.",
        labelled("The last attempt ended with", last),
    )


def question(task: TaskFacts, problem: str, choices: Sequence[str], wait: str) -> str:
    last = task.failures[-1] if task.failures else None
    meanings = {
        "approve": "go ahead with this",
        "retry": "try again with fresh counts; your note is the fix",
        "fix_applied": "you have mended it yourself, in its workspace or on the run's branch",
        "use_alternative": f"your note replaces the {'command' if task.spec.run else 'prompt'}",
        "skip": "go on without it; its work is kept",
        "abort": "halt the run",
    }
    return paragraphs(
        problem,
        labelled("Evidence", clip(last.evidence, 1500) if last else ""),
        labelled("Tried", attempts(task.failures[:-1])),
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
