"""What has happened in a run: its events, sessions, failures, revisions and costs."""

import json
import sqlite3
from typing import NotRequired, TypedDict

from conductor.store.queries.reading import column, rows, value
from musician.states import CONDUCTOR

MILESTONES = """'run_started', 'run_ended', 'complete', 'error', 'escalated', 'question', 'answer', 'skipped',
                 'revision', 'hold', 'fallback', 'steered', 'warning', 'recovered'"""
_SESSIONS = """SELECT session_id, task_id, role, agent, adapter, host, started_at, ended_at, outcome, exit_status,
                      cost_usd, tokens, log_path FROM sessions WHERE pid IS NOT NULL"""
_FAILURES = "SELECT log.*, of_run FROM failure_log log JOIN failures USING (id)"
_SUMS = "sum(sessions) AS sessions, sum(cost_usd) AS cost_usd, sum(tokens) AS tokens FROM costs"


class EventRow(TypedDict):
    id: int
    timestamp: str
    task_id: str
    event: str
    detail: str


class Step(TypedDict):
    """A line of a task's story."""

    timestamp: str
    event: str
    text: str
    word: NotRequired[str]  # the event, as a person would say it


class SessionRow(TypedDict):
    session_id: str
    task_id: str
    role: str
    agent: str | None
    adapter: str | None
    host: str | None
    started_at: str
    ended_at: str | None
    outcome: str | None
    exit_status: int | None
    cost_usd: float | None
    tokens: int
    log_path: str | None


class FailureRow(TypedDict):
    id: int
    timestamp: str
    task_id: str
    session_id: str | None
    name: str
    type: str
    message: str
    evidence: str
    response: str
    fix: str
    severity: str
    task_state: str
    of_run: bool


class RevisionRow(TypedDict):
    timestamp: str
    origin: str
    task_id: str
    summary: str
    put: list[str]
    remove: list[str]
    applied: bool


class CostRow(TypedDict):
    task_id: NotRequired[str]
    agent: NotRequired[str]
    role: NotRequired[str]
    sessions: int
    cost_usd: float | None
    tokens: int


def newest_event(db: sqlite3.Connection) -> int:
    return int(value(db, "SELECT coalesce(max(id), 0) FROM events"))


def events_after(db: sqlite3.Connection, cursor: int) -> list[EventRow]:
    return rows(db, "SELECT id, timestamp, task_id, event, detail FROM events WHERE id > ? ORDER BY id", cursor)


def milestones(db: sqlite3.Connection) -> list[EventRow]:
    query = f"SELECT id, timestamp, task_id, event, detail FROM events WHERE event IN ({MILESTONES}) ORDER BY id"
    return rows(db, query)


def steps_of(db: sqlite3.Connection, task_id: str) -> list[Step]:
    """A move that a musician made has only its session's id for a detail, which tells a reader nothing."""
    query = """SELECT timestamp, event,
                      CASE WHEN event = 'working' OR detail IN (SELECT session_id FROM sessions)
                           THEN '' ELSE detail END AS text
                 FROM events
                WHERE task_id = ? AND event NOT IN ('watching', 'request', 'emergency', 'awaiting_operator')
                ORDER BY id"""
    return rows(db, query, task_id)


def messages_of(db: sqlite3.Connection, task_id: str) -> list[Step]:
    query = """SELECT CAST(coalesce(timestamp, '') AS TEXT) AS timestamp, coalesce(message_type, 'message') AS event,
                      CAST(coalesce(message, '') AS TEXT) AS text
                 FROM orchestration_messages WHERE task_id = ? ORDER BY id"""
    return rows(db, query, task_id)


def consultations_of(db: sqlite3.Connection, task_id: str) -> list[Step]:
    query = """SELECT timestamp, CASE sender WHEN ? THEN 'blocker' ELSE sender END AS event, message AS text
                 FROM repetiteur_conversation WHERE task_id = ? ORDER BY id"""
    return rows(db, query, CONDUCTOR, task_id)


def sessions_of(db: sqlite3.Connection, task_id: str) -> list[SessionRow]:
    """Those whose process ran."""
    return rows(db, f"{_SESSIONS} AND task_id = ? ORDER BY number", task_id)


def session_count(db: sqlite3.Connection) -> int:
    return int(value(db, "SELECT coalesce(max(number), 0) FROM sessions"))


def failures(db: sqlite3.Connection) -> list[FailureRow]:
    return rows(db, f"{_FAILURES} ORDER BY log.timestamp, id")


def last_failure(db: sqlite3.Connection, task_id: str, *, of_run: bool) -> FailureRow | None:
    query = f"{_FAILURES} WHERE log.task_id = ? AND of_run = ? ORDER BY id DESC LIMIT 1"
    return next(iter(rows(db, query, task_id, of_run)), None)


def question_asked_in(db: sqlite3.Connection, event_id: int) -> int:
    return int(value(db, "SELECT question_id FROM events WHERE id = ?", event_id) or 0)


def revisions(db: sqlite3.Connection) -> list[RevisionRow]:
    """Those that Conductor or the operator made while the run went on."""
    query = """SELECT timestamp, origin, task_id, summary, put, remove, applied FROM revisions
                WHERE origin NOT IN ('plan', 'pool') ORDER BY id"""
    found = rows(db, query)
    for row in found:
        row["put"] = [task["id"] for task in json.loads(row["put"])]
        row["remove"], row["applied"] = json.loads(row["remove"]), bool(row["applied"])
    return found


def cost_by_agent(db: sqlite3.Connection) -> list[CostRow]:
    return rows(db, f"SELECT agent, role, {_SUMS} GROUP BY agent, role ORDER BY 4 DESC, 5 DESC")


def cost_by_task(db: sqlite3.Connection) -> list[CostRow]:
    return rows(db, f"SELECT task_id, {_SUMS} GROUP BY task_id ORDER BY 3 DESC, 4 DESC")


def landed_commits(db: sqlite3.Connection, task_id: str) -> list[str]:
    """Those of the task that no revert has taken back, oldest first."""
    query = """SELECT commit_id FROM landings
                WHERE task_id = ? AND state = 'landed' AND note <> 'reverted' AND commit_id <> '' ORDER BY id"""
    return column(db, query, task_id)
