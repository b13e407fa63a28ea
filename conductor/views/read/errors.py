"""The error log."""

import sqlite3
from collections import defaultdict

from conductor.views.read.commands import HARD, RED
from conductor.views.read.database import Row, rows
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
    unrecorded = """SELECT * FROM events WHERE event = 'failed' AND (task_id = ? OR detail GLOB ? AND NOT EXISTS (
                        SELECT 1 FROM failures WHERE task_id = events.task_id AND response = 'halt'
                           AND abs(julianday(timestamp) - julianday(events.timestamp)) * 86400 < 5))"""
    found += map(_of_run, rows(db, unrecorded, CONDUCTOR, f"{HARD}*"))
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
