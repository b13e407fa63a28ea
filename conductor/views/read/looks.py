"""How each state of a task is shown."""

from conductor.store.queries.present import TaskRow
from musician.states import State

_LOOKS = {
    "pending": ("·", "pending", "dim"),
    "watching": ("○", "offered", "cyan"),
    "error": ("✗", "error", "yellow"),
    "fix_proposed": ("↻", "retrying", "yellow"),
    "needs_review": ("◐", "in review", "cyan"),
    "exit_requested": ("○", "stopped", "yellow"),
    "exited": ("○", "left", "yellow"),
    "verifying": ("◐", "verifying", "cyan"),
    "escalated": ("▲", "escalated", "magenta"),
    "awaiting_operator": ("?", "needs you", "red"),
    "complete": ("✓", "verified", "green"),
    "skipped": ("-", "skipped", "yellow"),
    "removed": ("-", "removed", "dim"),
}


def look_of(task: TaskRow) -> tuple[str, str, str]:
    """A task's sign, word and colour."""
    if task["state"] == State.COMPLETE and not task["verified"]:
        return "✓", "forced" if task["forced"] else "unverified", "yellow"
    return _LOOKS.get(task["state"], ("●", "working", "cyan"))
