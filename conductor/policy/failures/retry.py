"""Whether and when an errand, its session or its question to an agent is tried again.

A task's own failures climb the ladder instead, because their counts must outlast the daemon.
"""

import zlib
from collections import Counter
from typing import Literal

from conductor.policy.facts import Outcome
from conductor.policy.failures import classify
from conductor.value import Value

ANSWERS = 3  # tries for a helper role to give an answer that can be used
LONGEST_BACKOFF = 3600
_WAITS_FOR_ROOM = 24 * 3600  # of a second each

Kind = Literal[
    "blameless",  # a stop, a reboot, or an agent's own trouble
    "no_room",
    "crash",  # also a fault of git or of the disk
    "transient",
    "bad_answer",
    "hopeless",
]


class Setback(Value):
    kind: Kind
    why: str
    delay: float = 0  # seconds that whoever failed asked for


def pause_after(setback: Setback, counts: Counter[Kind], relaunches: int, first_backoff: float) -> float | None:
    """Seconds to wait before the next try, or None to give up. `counts` includes this setback."""
    match setback.kind:
        case "blameless":
            return 0
        case "no_room":
            return 1 if counts["no_room"] <= _WAITS_FOR_ROOM else None
        case "crash":
            if counts["crash"] > relaunches:
                return None
            return backoff(first_backoff, counts["crash"] - 2, setback.why) if counts["crash"] > 1 else 0
        case "transient" | "bad_answer":
            if counts["transient"] + counts["bad_answer"] >= ANSWERS:
                return None
            if setback.kind == "bad_answer":
                return 0
            return max(
                backoff(first_backoff, counts["transient"] - 1, setback.why), min(setback.delay, LONGEST_BACKOFF)
            )
        case "hopeless":
            return None


def backoff(first: float, earlier: int, seed: str) -> float:
    """Doubles with each earlier try. It adds up to a tenth, so that things which failed together return apart."""
    jitter = 1 + zlib.crc32(seed.encode(errors="replace")) / 2**32 / 10
    return min(first * 2.0 ** min(earlier, 30) * jitter, LONGEST_BACKOFF)


def of_session(outcome: Outcome) -> Setback | None:
    """None if the session came to a result of its own, good or bad."""
    if classify.was_interrupted(outcome):
        return Setback("blameless", "the session was interrupted")
    failure = classify.of_outcome(outcome)
    return Setback("crash", failure.summary) if failure and failure.type == "crash" else None


def of_helper(outcome: Outcome) -> Setback | None:
    """None if the agent finished its turn, so that there is an answer to read."""
    failure = classify.of_outcome(outcome)
    if not failure:
        return None
    why = f"{failure.summary}\n{failure.evidence}".strip()
    if failure.type == "agent":
        return Setback("blameless", why)
    if not classify.is_worth_retrying(failure, outcome):
        return Setback("hopeless", why)
    return Setback("transient" if failure.type == "transient" else "bad_answer", why, failure.delay)


def of_fault(why: str, *, no_room: bool, prepared: bool) -> Setback:
    """For an errand that git or the disk has failed. Until the run is prepared, a person is waiting to hear of it."""
    if not prepared:
        return Setback("hopeless", why)
    return Setback("no_room" if no_room else "crash", why)
