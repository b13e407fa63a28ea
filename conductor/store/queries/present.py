"""How a run stands now: its tasks, questions, holds and live sessions."""

import json
import sqlite3
from typing import Any, NamedTuple, TypedDict

from conductor.store.queries.reading import column, rows, value
from musician.states import CONDUCTOR

_TASK = """SELECT task_id AS id, title, state, waits_for, since, why, agent, corrections, verified, forced, skip_reason,
                  landing FROM task_overview"""
# The first condition only narrows the search, so that a large run's status need not work out every task.
_UNVERIFIED = """task_overview WHERE task_id IN (SELECT task_id FROM landings WHERE verified = 0)
                                 AND +state = 'complete' AND verified = 0"""


class TaskRow(TypedDict):
    id: str
    title: str
    state: str
    waits_for: str | None
    since: str | None
    why: str
    agent: str | None
    corrections: int
    verified: bool
    forced: bool
    skip_reason: str | None
    landing: str | None


class QuestionRow(TypedDict):
    id: int
    task_id: str
    subject: str
    question: str
    problem: str  # the question without its list of choices
    choices: list[str]
    asked_at: str
    deadline: str | None


class HoldRow(TypedDict):
    scope: str
    reason: str
    detail: str
    since: str
    until: str | None


class LiveSessionRow(TypedDict):
    session_id: str
    task_id: str
    role: str
    agent: str | None
    host: str | None
    pid: int | None
    started_at: str
    waiting: str | None
    adapter: str | None
    log_path: str | None


class DaemonRow(NamedTuple):
    """The newest daemon. `at_work` stays true if it was killed."""

    at_work: bool
    pid: int | None
    started_at: str | None
    completed_at: str | None
    last_heartbeat: str | None


def daemon(db: sqlite3.Connection) -> DaemonRow:
    query = """SELECT state = 'working', pid, started_at, completed_at, last_heartbeat
                 FROM orchestration_tasks WHERE task_id = ?"""
    return DaemonRow(*db.execute(query, (CONDUCTOR,)).fetchone())


def counts(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT state, count(*) FROM orchestration_tasks WHERE position IS NOT NULL GROUP BY state"))


def tasks(db: sqlite3.Connection) -> list[TaskRow]:
    return _tasks(db, "ORDER BY position")


def tasks_in(db: sqlite3.Connection, state: str, most: int) -> list[TaskRow]:
    return _tasks(db, "WHERE state = ? ORDER BY position LIMIT ?", state, most)


def task(db: sqlite3.Connection, task_id: str) -> TaskRow | None:
    return next(iter(_tasks(db, "WHERE task_id = ?", task_id)), None)


def _tasks(db: sqlite3.Connection, clauses: str, *values: object) -> list[TaskRow]:
    found = rows(db, f"{_TASK} {clauses}", *values)
    for row in found:
        row["verified"], row["forced"] = bool(row["verified"]), bool(row["forced"])
    return found


def task_ids(db: sqlite3.Connection) -> list[str]:
    return column(db, "SELECT task_id FROM definitions")


def state_of(db: sqlite3.Connection, task_id: str) -> str | None:
    """None if there is no such task."""
    return next(iter(column(db, "SELECT state FROM orchestration_tasks WHERE task_id = ?", task_id)), None)


def is_settled(db: sqlite3.Connection, task_id: str) -> bool:
    return bool(value(db, "SELECT settled FROM orchestration_tasks WHERE task_id = ?", task_id))


def workspace_of(db: sqlite3.Connection, task_id: str) -> str | None:
    return next(iter(column(db, "SELECT workspace FROM orchestration_tasks WHERE task_id = ?", task_id)), None)


def definition_of(db: sqlite3.Connection, task_id: str) -> dict[str, Any]:
    return dict(json.loads(value(db, "SELECT definition FROM definitions WHERE task_id = ?", task_id) or "{}"))


def own_checks(db: sqlite3.Connection) -> dict[str, list[str]]:
    found = db.execute("SELECT task_id, definition FROM definitions")
    return {task_id: json.loads(definition).get("check", []) for task_id, definition in found}


def unverified_count(db: sqlite3.Connection) -> int:
    return int(value(db, f"SELECT count(*) FROM {_UNVERIFIED}"))


def unverified_ids(db: sqlite3.Connection) -> list[str]:
    return column(db, f"SELECT task_id FROM {_UNVERIFIED} ORDER BY position")


def degradations(db: sqlite3.Connection) -> list[str]:
    """What the run has gone on without. A task that has moved on since no longer counts."""
    return column(
        db,
        f"""SELECT task_id || ' was skipped' || CASE skip_reason
                       WHEN 'optional' THEN ' as optional' WHEN 'operator' THEN ' by the operator'
                       ELSE ' for want of an answer' END
              FROM orchestration_tasks WHERE state = 'skipped'
            UNION ALL
            SELECT task_id || ' was forced past its checks' FROM {_UNVERIFIED} AND forced = 1
            UNION ALL
            SELECT detail FROM events INDEXED BY events_degraded CROSS JOIN orchestration_tasks USING (task_id)
             WHERE event = 'degraded' AND id > move_id AND state <> 'skipped'
               AND NOT EXISTS (SELECT 1 FROM task_overview WHERE task_id = events.task_id AND forced)""",
    )


def open_questions(db: sqlite3.Connection, only: int | None = None) -> list[QuestionRow]:
    return _questions(db, "ORDER BY id") if only is None else _questions(db, "WHERE id = ?", only)


def open_questions_in(db: sqlite3.Connection, span: slice) -> list[QuestionRow]:
    return _questions(db, "ORDER BY id LIMIT ? OFFSET ?", span.stop - span.start, span.start)


def open_questions_about(db: sqlite3.Connection, task_id: str) -> list[QuestionRow]:
    return _questions(db, "WHERE asked.task_id = ? ORDER BY id", task_id)


def _questions(db: sqlite3.Connection, clauses: str, *values: object) -> list[QuestionRow]:
    query = f"SELECT asked.*, problem FROM open_questions asked JOIN interventions USING (id) {clauses}"
    found = rows(db, query, *values)
    for row in found:
        row["choices"] = json.loads(row["choices"])
    return found


def open_question_count(db: sqlite3.Connection) -> int:
    return int(value(db, "SELECT count(*) FROM open_questions"))


def is_paused(db: sqlite3.Connection) -> bool:
    return bool(value(db, "SELECT 1 FROM holds WHERE reason = 'pause'"))


def is_set_aside(db: sqlite3.Connection) -> bool:
    return bool(value(db, "SELECT 1 FROM run WHERE key = 'set_aside'"))


def holds(db: sqlite3.Connection) -> list[HoldRow]:
    query = """SELECT scope, reason, detail, since, until FROM holds
                WHERE coalesce(until > strftime('%Y-%m-%d %H:%M:%f', 'now'), 1)"""
    return rows(db, query)


def live_sessions(db: sqlite3.Connection) -> list[LiveSessionRow]:
    query = """SELECT session_id, task_id, role, agent, host, pid, started_at, waiting, adapter, log_path
                 FROM sessions INDEXED BY sessions_open WHERE ended_at IS NULL ORDER BY number"""
    return rows(db, query)


def open_sync(db: sqlite3.Connection) -> str | None:
    """The first that has yet to finish."""
    query = """SELECT task_id FROM definitions JOIN orchestration_tasks USING (task_id)
                WHERE added_by = 'sync' AND NOT settled ORDER BY position"""
    return next(iter(column(db, query)), None)
