"""What a task's failures say when they are read together: what was mended, what repeats, and what improves."""

import re
from collections.abc import Sequence

from conductor.policy.facts import Failure
from conductor.policy.failures.evidence import gist

# Work reaches these, or a new collision, only once its conflicts are resolved.
_AFTER_MERGING = ("ProtectedPath", "CheckFailed", "Rejected")
# In "line 3 failed", the number names a thing and counts nothing.
_NOT_A_NAME = "".join(f"(?<!{noun} )" for noun in ("line", "command", "step", "test", "case", "job"))
_FAULT_COUNT = re.compile(_NOT_A_NAME + r"\b(\d{1,15}) (?:fail|error|problem|violation|issue|warning)", re.I)
# Times, addresses and temporary paths change by chance, so they are no figures.
_CHANCE = re.compile(
    r"\b\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?)\b|\b\d+:\d\d:[\d.]+|0x[0-9a-f]+|\b[0-9a-f]{7,}\b|/tmp/\S+"
)
_FIGURE = re.compile(r"\d+(?:\.\d+)?")


def tries(failures: Sequence[Failure]) -> list[Failure]:
    """The failures that count against the work: not an agent's trouble, a context warning or a resolved conflict."""
    return [
        failure
        for index, failure in enumerate(failures)
        if failure.type not in ("agent", "context") and not _is_resolved(failure, failures[index + 1 :])
    ]


def _is_resolved(failure: Failure, later: Sequence[Failure]) -> bool:
    got_further = (each.cause == "collision" or (each.name in _AFTER_MERGING and not each.reported) for each in later)
    return failure.name == "MergeConflict" and any(got_further)


def repeats(failures: Sequence[Failure]) -> int:
    """How many times running the last of these failures has happened, with no progress."""
    newest_first = tries(failures)[::-1]
    times = 1
    while times < len(newest_first) and is_same(newest_first[times], newest_first[times - 1]):
        times += 1
    return times


def is_same(before: Failure, after: Failure) -> bool:
    alike = gist(before.summary + before.evidence) == gist(after.summary + after.evidence)
    return alike and not progress(before, after)


def progress(before: Failure, after: Failure) -> tuple[str, str] | None:
    """If one thing failed twice, with smaller figures the second time: the line that shows it, from each output."""
    if gist(before.summary) != gist(after.summary):
        return None
    old_count, new_count = _fault_count(before.evidence), _fault_count(after.evidence)
    if old_count and new_count:
        return (old_count[1], new_count[1]) if new_count[0] < old_count[0] else None
    old_lines = {gist(line): line for line in before.evidence.splitlines()}
    pairs = [(old_lines[gist(line)], line) for line in after.evidence.splitlines() if gist(line) in old_lines]
    changed = [(old, new) for old, new in pairs if _figures(old) != _figures(new)]
    return changed[-1] if changed and all(_figures(new) < _figures(old) for old, new in changed) else None


def _fault_count(output: str) -> tuple[int, str] | None:
    """From the last line that counts faults, such as `3 failed, 7 passed`. Also returns that line."""
    for line in reversed(output.splitlines()):
        if counts := _FAULT_COUNT.findall(line):
            return sum(map(int, counts)), line
    return None


def _figures(line: str) -> list[float]:
    return [float(figure) for figure in _FIGURE.findall(_CHANCE.sub("", line))]
