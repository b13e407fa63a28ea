"""The error log."""

import sqlite3
from collections import defaultdict
from typing import TypedDict

from conductor.store.queries import history
from conductor.store.queries.history import FailureRow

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


class ErrorContext(TypedDict):
    task_id: str
    session_id: str | None
    task_at_fault: bool


# Written as a call, since `class` is a keyword.
Error = TypedDict("Error", {
    "timestamp": str, "error_id": str, "task_id": str, "type": str, "class": str, "severity": str, "tier": str,
    "hard": bool, "message": str, "trace": str, "context": ErrorContext, "recovery": list[Attempt],
    "outcome": str,
})  # fmt: skip


def errors(db: sqlite3.Connection) -> list[Error]:
    """Oldest first."""
    attempts: dict[str, list[Attempt]] = defaultdict(list)
    found = []
    for failure in history.failures(db):
        if failure["of_run"]:
            found.append(_error(failure, []))
            continue
        tried = attempts[failure["task_id"]]
        when, response = failure["timestamp"], failure["response"]
        tried.append(Attempt(attempt=len(tried) + 1, timestamp=when, response=response, fix=failure["fix"]))
        found.append(_error(failure, tried[-_KEPT_ATTEMPTS:]))
    return found


def _error(failure: FailureRow, attempts: list[Attempt]) -> Error:
    hard, of_run = failure["response"] == "halt", failure["of_run"]
    holds_the_run = hard or of_run or failure["type"] == "agent"
    outcome = "awaiting_operator" if of_run else _OUTCOMES.get(failure["task_state"], "in_progress")
    return {
        "timestamp": failure["timestamp"],
        "error_id": f"E{failure['id']}",
        "task_id": failure["task_id"],
        "type": failure["type"],
        "class": failure["name"],
        "severity": failure["severity"],
        "tier": "run" if holds_the_run else "session" if failure["severity"] == "low" else "task",
        "hard": hard,
        "message": failure["message"],
        "trace": failure["evidence"],
        "context": {
            "task_id": failure["task_id"],
            "session_id": failure["session_id"],
            "task_at_fault": not of_run and failure["type"] not in _NOT_THE_TASKS,
        },
        "recovery": attempts,
        "outcome": "halted" if hard else outcome,
    }
