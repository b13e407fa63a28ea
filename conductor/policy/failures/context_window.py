"""A musician's warning that its context is filling up. It is no failure, and spends no count."""

import re

from conductor.policy.actions import Action, Move, Say
from conductor.policy.facts import Failure, TaskFacts
from musician.states import State

CAUTION, LIMIT = 75, 80  # percent


def usage(text: str) -> float | None:
    found = re.search(r"context[ _]usage\W*(\d+(?:\.\d+)?)\s*%", text, re.I)
    return float(found[1]) if found else None


def answer(task: TaskFacts, warning: Failure) -> list[Action]:
    text = f"{warning.message}\n{warning.evidence}"
    used = usage(text)
    flags = [
        bool(re.search(r"self[- _]correction\W*yes", text, re.I)),
        bool(re.search(r"deviations?\W*0*[1-9]", text, re.I)),
        any(earlier.type == "context" and earlier.session_id == warning.session_id for earlier in task.failures[:-1]),
    ]
    if (used or 0) >= LIMIT or sum(flags) >= 2:
        words = "Stop now. Write down what is done and what is left, and hand off: `musician handoff TEXT`."
        return [Say("rejection", words, kind="context"), Move(State.REVIEW_FAILED, "told to hand off")]
    if used is not None and used < CAUTION and not any(flags):
        return [
            Say("approval", "There is room enough. Carry on.", kind="context"),
            Move(State.REVIEW_APPROVED, "context is fine"),
        ]
    words = "Finish the present step only. Then write down what is left, and hand off: `musician handoff TEXT`."
    return [Say("instruction", words), Move(State.FIX_PROPOSED, "told to finish the present step")]


def caution_for_successor(task: TaskFacts, leaving: Failure) -> str:
    warnings = [f for f in task.failures if f.type == "context" and f.session_id == leaving.session_id]
    used = max(usage(f"{each.message}\n{each.evidence}") or 0 for each in [leaving, *warnings])
    if used > LIMIT or leaving.name == "ContextFull":
        return "Its context was nearly full, when mistakes are likeliest: verify its last step again before you go on."
    return ""
