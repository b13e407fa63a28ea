"""The one model of a run, which every view shows and `status --json` prints."""

import json
import os
import sqlite3
from typing import Literal

from conductor.store.files import RunFiles
from conductor.value import Value
from conductor.views.read.commands import Commands
from conductor.views.read.database import Row, fact, reading, rows, value
from conductor.views.read.transcript import present_action
from musician.states import CONDUCTOR, FINISHED, State

RunState = Literal["running", "dead", "finished", "unfinished", "refused", "halted", "stopped"]
_BY_EXIT_CODE: dict[int, RunState] = {0: "finished", 1: "unfinished", 2: "refused", 3: "halted"}
_TASK = "task_id AS id, title, state, waits_for, since, why, agent, corrections, verified, forced, skip_reason, landing"
_STUCK = (State.AWAITING_OPERATOR, State.ESCALATED)
_UNDERWAY = tuple(state for state in State if state not in (*FINISHED, *_STUCK, State.PENDING))


class Overview(Value):
    name: str
    goal: str
    state: RunState
    why: str  # it ended
    exit_code: int | None
    daemon: Row
    started_at: str | None  # by the newest daemon
    ended_at: str | None
    branch: str | None
    command: str | None  # that goes on
    total: int  # without the removed
    counts: dict[str, int]
    unverified: int
    degraded: bool
    degradations: list[str]
    cost_usd: float
    tokens: int
    budget_usd: float | None
    questions: list[Row]
    holds: list[Row]
    sessions: list[Row]  # the live ones
    tasks: list[Row]


def overview(db: sqlite3.Connection, files: RunFiles, commands: Commands, *, most: int | None) -> Overview:
    """With `most`, only so many tasks are read: those that matter now."""
    settings, memory, ending = (fact(db, key) or {} for key in ("settings", "memory", "ending"))
    podium = rows(db, "SELECT * FROM orchestration_tasks WHERE task_id = ?", CONDUCTOR)[0]
    counts = dict(
        db.execute("SELECT state, count(*) FROM orchestration_tasks WHERE position IS NOT NULL GROUP BY state")
    )
    if podium["state"] == State.WORKING:
        state: RunState = "dead" if _has_died(files) else "running"
    else:
        # A command that carries out a request holds the lock too, and may have opened a finished run again.
        state = _BY_EXIT_CODE.get(ending.get("status", -1), "stopped")
        if state == "finished" and counts.keys() - FINISHED:
            state, ending = "stopped", {}
    degradations = _degradations(db)
    return Overview(
        name=commands.name,
        goal=settings.get("goal", ""),
        state=state,
        why=ending.get("why", ""),
        exit_code=ending.get("status"),
        daemon={
            "alive": state == "running",
            "pid": podium["pid"] if state == "running" else None,
            "last_heartbeat": podium["last_heartbeat"],
        },
        started_at=podium["started_at"],
        ended_at=podium["last_heartbeat"] if state == "dead" else podium["completed_at"],
        branch=commands.branch,
        command=commands.go_on,
        total=sum(counts.values()) - counts.get(State.REMOVED, 0),
        counts=counts,
        unverified=value(
            db,
            """SELECT count(*) FROM orchestration_tasks INDEXED BY tasks_unverified
                WHERE state = 'complete' AND verified = 0""",
        ),
        degraded=bool(degradations),
        degradations=degradations,
        cost_usd=round(memory.get("cost_usd", 0), 6),
        tokens=memory.get("tokens", 0),
        budget_usd=memory.get("extended", {}).get("budget_usd") or settings.get("budget_usd"),
        questions=questions(db, commands),
        holds=rows(
            db,
            """SELECT scope, reason, detail, since, until FROM holds
                WHERE coalesce(until > strftime('%Y-%m-%d %H:%M:%f', 'now'), 1)""",
        ),
        sessions=_live_sessions(db),
        tasks=tasks(db) if most is None or sum(counts.values()) <= most else _foremost(db, counts, most),
    )


def _has_died(files: RunFiles) -> bool:
    """A daemon that has ended in good order since the moment that is being read has not."""
    if files.is_owned():
        return False
    with reading(files) as now:
        return bool(value(now, "SELECT state = 'working' FROM orchestration_tasks WHERE task_id = ?", CONDUCTOR))


def tasks(db: sqlite3.Connection, where: str = "1", *values: object, most: int = -1) -> list[Row]:
    found = rows(db, f"SELECT {_TASK} FROM task_overview WHERE {where} ORDER BY position LIMIT ?", *values, most)
    for task in found:
        task["verified"], task["forced"] = bool(task["verified"]), bool(task["forced"])
    return found


def _foremost(db: sqlite3.Connection, counts: dict[str, int], most: int) -> list[Row]:
    """Each state is read from the index, and no further than there is room."""
    found: list[Row] = []
    for state in (*_STUCK, *_UNDERWAY, State.SKIPPED, State.PENDING):
        if state in counts and len(found) < most:
            room = most - len(found)
            found += tasks(db, "state = ?", state, most=min(room, 5) if state is State.PENDING else room)
    return found


def questions(db: sqlite3.Connection, commands: Commands, only: int | None = None) -> list[Row]:
    asked = rows(db, "SELECT * FROM open_questions WHERE id = coalesce(?, id) ORDER BY id", only)
    memory = fact(db, "memory") or {}
    for question in asked:
        question["choices"] = json.loads(question["choices"])
        question["command"] = commands.answer(question, memory)
    return asked


def _degradations(db: sqlite3.Connection) -> list[str]:
    """What the run has gone on without. A task that has moved on since no longer counts."""
    found = db.execute(
        """SELECT task_id || ' was skipped' || CASE skip_reason
                      WHEN 'optional' THEN ' as optional' WHEN 'operator' THEN ' by the operator'
                      ELSE ' for want of an answer' END
             FROM orchestration_tasks WHERE state = 'skipped'
           UNION ALL
           SELECT task_id || ' was forced past its checks' FROM orchestration_tasks INDEXED BY tasks_unverified
            WHERE state = 'complete' AND verified = 0 AND forced = 1
           UNION ALL
           SELECT detail FROM events INDEXED BY events_degraded CROSS JOIN orchestration_tasks USING (task_id)
            WHERE event = 'degraded' AND id > move_id AND state <> 'skipped' AND NOT forced"""
    )
    return [words for (words,) in found]


def _live_sessions(db: sqlite3.Connection) -> list[Row]:
    live = rows(
        db,
        """SELECT session_id, task_id, role, agent, host, pid, started_at, waiting, adapter, log_path
             FROM sessions INDEXED BY sessions_open WHERE ended_at IS NULL ORDER BY number""",
    )
    for session in live:
        session["action"] = present_action(session["log_path"], session.pop("adapter"))
        session["remote"] = session["host"] not in (None, os.uname().nodename)
    return live
