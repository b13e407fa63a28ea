"""The error log."""

import sqlite3
from collections import defaultdict

from conductor.views.database import Row, rows
from musician.states import CONDUCTOR

_OUTCOMES = {
    "complete": "recovered",
    "skipped": "skipped",
    "removed": "removed",
    "escalated": "escalated",
    "awaiting_operator": "awaiting_operator",
}
_NOT_THE_TASKS = ("agent", "context")
_KEPT_ATTEMPTS = 20


def errors(db: sqlite3.Connection) -> list[Row]:
    """Oldest first."""
    attempts: dict[str, list[Row]] = defaultdict(list)
    found = []
    for failure in rows(db, "SELECT * FROM failure_log ORDER BY id"):
        tried = attempts[failure["task_id"]]
        tried.append({"attempt": len(tried) + 1, **{key: failure[key] for key in ("timestamp", "response", "fix")}})
        found.append(_of_task(failure, tried[-_KEPT_ATTEMPTS:]))
    found += map(_of_run, rows(db, "SELECT * FROM events WHERE task_id = ? AND event = 'failed'", CONDUCTOR))
    return sorted(found, key=lambda error: error["timestamp"])


def _of_task(failure: Row, attempts: list[Row]) -> Row:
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


def _of_run(event: Row) -> Row:
    """The last check, the task pool and the like belong to no task, and have no row in `failures`."""
    message, _, trace = event["detail"].partition("\n")
    red = message.startswith("the plan's check fails")
    return {
        "timestamp": event["timestamp"],
        "error_id": f"R{event['id']}",
        "task_id": CONDUCTOR,
        "type": "recoverable" if red else "critical",
        "class": "CheckFailed" if red else "Halted",
        "severity": "high" if red else "critical",
        "tier": "run",
        "hard": not red,
        "message": message,
        "trace": trace.strip("\n"),
        "context": {"task_id": CONDUCTOR, "session_id": None, "task_at_fault": False},
        "recovery": [],
        "outcome": "awaiting_operator" if red else "halted",
    }
