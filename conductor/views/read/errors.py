"""The error log."""

import sqlite3
from collections import defaultdict
from typing import TypedDict

from conductor.store.queries import history
from conductor.store.queries.history import EventRow, FailureRow
from conductor.views.read.commands import RED

_OUTCOMES = {
    "complete": "recovered",
    "skipped": "skipped",
    "removed": "removed",
    "escalated": "escalated",
    "awaiting_operator": "awaiting_operator",
}
_NOT_THE_TASKS = ("agent", "context")
_KEPT_ATTEMPTS = 20


class Attempt(TypedDict):
    attempt: int
    timestamp: str
    response: str
    fix: str


class Context(TypedDict):
    task_id: str
    session_id: str | None
    task_at_fault: bool


# Written as a call, since `class` is a keyword.
Error = TypedDict("Error", {
    "timestamp": str, "error_id": str, "task_id": str, "type": str, "class": str, "severity": str, "tier": str,
    "hard": bool, "message": str, "trace": str, "context": Context, "recovery": list[Attempt], "outcome": str,
})  # fmt: skip


def errors(db: sqlite3.Connection) -> list[Error]:
    """Oldest first."""
    attempts: dict[str, list[Attempt]] = defaultdict(list)
    found = []
    for failure in history.failures(db):
        tried = attempts[failure["task_id"]]
        when, response = failure["timestamp"], failure["response"]
        tried.append(Attempt(attempt=len(tried) + 1, timestamp=when, response=response, fix=failure["fix"]))
        found.append(_error(failure, tried[-_KEPT_ATTEMPTS:]))
    found += map(_of_run, history.unrecorded_failures(db))
    return sorted(found, key=lambda error: error["timestamp"])


def _error(failure: FailureRow, attempts: list[Attempt]) -> Error:
    hard = failure["response"] == "halt"
    outcome = _OUTCOMES.get(failure["task_state"], "in_progress")
    return {
        "timestamp": failure["timestamp"],
        "error_id": f"E{failure['id']}",
        "task_id": failure["task_id"],
        "type": failure["type"],
        "class": failure["name"],
        "severity": failure["severity"],
        "tier": "run" if hard or failure["type"] == "agent" else "session" if failure["severity"] == "low" else "task",
        "hard": hard,
        "message": failure["message"],
        "trace": failure["evidence"],
        "context": {
            "task_id": failure["task_id"],
            "session_id": failure["session_id"],
            "task_at_fault": failure["type"] not in _NOT_THE_TASKS,
        },
        "recovery": attempts,
        "outcome": "halted" if hard else outcome,
    }


def _of_run(event: EventRow) -> Error:
    """The last check, a hook and a halt under `strict` have no row in `failures`."""
    message, _, trace = event["detail"].partition("\n")
    red = message.startswith(RED)
    return {
        "timestamp": event["timestamp"],
        "error_id": f"R{event['id']}",
        "task_id": event["task_id"],
        "type": "recoverable" if red else "critical",
        "class": "CheckFailed" if red else "Halted",
        "severity": "high" if red else "critical",
        "tier": "run",
        "hard": not red,
        "message": message,
        "trace": trace.strip("\n"),
        "context": {"task_id": event["task_id"], "session_id": None, "task_at_fault": False},
        "recovery": [],
        "outcome": "awaiting_operator" if red else "halted",
    }
