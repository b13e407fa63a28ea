"""One task's story, in order."""

import json
import sqlite3
from contextlib import suppress

from conductor.store.schema import seconds_of
from conductor.views.read import overview
from conductor.views.read.commands import Commands
from conductor.views.read.database import Row, require_task, rows, value
from conductor.views.read.transcript import how_it_ended, in_words, who
from musician.states import CONDUCTOR, State

_WORDS = {
    "working": "started",
    "fix_proposed": "fix",
    "needs_review": "asks review",
    "review_approved": "approved",
    "review_failed": "sent back",
    "exit_requested": "interrupted",
    "awaiting_operator": "needs you",
}
# A message is told as part of the change of state that it was written with.
_WRITTEN_WITH = {
    "error": ("error", "context_warning"),
    "fix_proposed": ("fix_proposal", "resumption", "handoff", "rejection", "instruction"),
    "needs_review": ("review_request",),
    "review_approved": ("approval",),
    "review_failed": ("rejection",),
    "exited": ("handoff",),
    "verifying": ("completion",),
}
_TOGETHER = 1.5  # seconds


def word_for(event: str) -> str:
    return _WORDS.get(event, event).replace("_", " ")


def story(db: sqlite3.Connection, commands: Commands, task_id: str) -> Row:
    require_task(db, task_id)
    found = overview.tasks(db, "task_id = ?", task_id)
    task = found[0] if found else {"id": task_id, "title": "The whole run", "state": "", "waits_for": None}
    sessions = rows(
        db,
        """SELECT session_id, role, agent, host, started_at, ended_at, outcome, exit_status, cost_usd, tokens, log_path
             FROM sessions WHERE task_id = ? AND pid IS NOT NULL ORDER BY number""",
        task_id,
    )
    failed = task["state"] == State.AWAITING_OPERATOR or task.get("skip_reason") in ("unanswered", "optional")
    return {
        **task,
        "definition": json.loads(value(db, "SELECT definition FROM definitions WHERE task_id = ?", task_id) or "{}"),
        "workspace": value(db, "SELECT workspace FROM orchestration_tasks WHERE task_id = ?", task_id),
        "cost_usd": sum(session["cost_usd"] or 0 for session in sessions),
        "tokens": sum(session["tokens"] for session in sessions),
        "questions": [asked for asked in overview.questions(db, commands) if asked["task_id"] == task_id],
        "recovery_hints": commands.recovery(db, task_id)[1] if failed else [],
        "sessions": sessions,
        "story": _steps(db, task_id, sessions),
    }


def _steps(db: sqlite3.Connection, task_id: str, sessions: list[Row]) -> list[Row]:
    steps = rows(
        db,
        """SELECT timestamp, event, CASE WHEN event = 'working' THEN '' ELSE detail END AS text FROM events
            WHERE task_id = ? AND event NOT IN ('watching', 'request', 'emergency', 'awaiting_operator') ORDER BY id""",
        task_id,
    )
    untold = list(steps)
    for message in rows(
        db,
        """SELECT CAST(coalesce(timestamp, '') AS TEXT) AS timestamp, coalesce(message_type, 'message') AS event,
                  CAST(coalesce(message, '') AS TEXT) AS text
             FROM orchestration_messages WHERE task_id = ? ORDER BY id""",
        task_id,
    ):
        if step := next((step for step in untold if _belongs(message, step)), None):
            untold = [other for other in untold if other is not step]
            keeps_summary = step["event"] == "error" and step["text"] not in message["text"]
            step["text"] = f"{step['text']}\n{message['text']}" if keeps_summary else message["text"]
        else:
            steps.append(message)
    steps += rows(
        db,
        """SELECT timestamp, CASE sender WHEN ? THEN 'blocker' ELSE sender END AS event, message AS text
             FROM repetiteur_conversation WHERE task_id = ? ORDER BY id""",
        CONDUCTOR,
        task_id,
    )
    steps += [
        {"timestamp": session["started_at"], "event": session["role"], "text": _account(session)}
        for session in sessions
        if session["role"] != "musician" and (session["role"], session["exit_status"]) != ("repetiteur", 0)
    ]
    steps.sort(key=lambda step: (step["timestamp"], step["event"] != "repetiteur"))  # its word, then what came of it
    said = ""
    for step in steps:
        step["word"] = word_for(step["event"])
        if step["event"] == "repetiteur":
            step["text"] = in_words(step["text"])
        if step["event"] == "error":
            said = step["text"].partition("\n")[0]
        elif said and step["text"].endswith(said) and "\n" not in step["text"]:  # each rung repeats the error
            step["text"] = step["text"].removesuffix(said).rstrip(": ")
    return steps


def _belongs(message: Row, step: Row) -> bool:
    with suppress(ValueError):  # a musician may write its own kind of time
        if message["event"] in _WRITTEN_WITH.get(step["event"], ()):
            return abs(seconds_of(message["timestamp"]) - seconds_of(step["timestamp"])) < _TOGETHER
    return False


def _account(session: Row) -> str:
    ending = how_it_ended(session)
    if session["role"] == "check" and session["outcome"] == "exited":
        return "passed" if session["exit_status"] == 0 else f"failed ({ending})"
    return f"{who(session)}: {ending}" if session["agent"] else ending
