"""The one model of a run, which every view shows and `status --json` prints."""

import os
import sqlite3
from typing import Any, Literal, TypedDict

from conductor.forge.records import PullRequest
from conductor.policy import budgets
from conductor.store.files import RunFiles
from conductor.store.queries import findings, present
from conductor.store.queries.present import HoldRow, LiveSessionRow, QuestionRow, TaskRow
from conductor.store.queries.reading import fact, reading
from conductor.views.read.moment import Moment
from conductor.views.read.transcript import present_action
from musician.states import FINISHED, State

RunState = Literal["running", "dead", "finished", "unfinished", "refused", "halted", "stopped"]
_BY_EXIT_CODE: dict[int, RunState] = {0: "finished", 1: "unfinished", 2: "refused", 3: "halted"}
_STUCK = (State.AWAITING_OPERATOR, State.ESCALATED)
_UNDERWAY = tuple(state for state in State if state not in (*FINISHED, *_STUCK, State.PENDING))


class Daemon(TypedDict):
    alive: bool
    pid: int | None
    last_heartbeat: str | None


class Question(QuestionRow):
    command: str  # that answers it


class LiveSession(LiveSessionRow):
    action: str  # what it is doing
    remote: bool


class Overview(TypedDict):
    name: str
    goal: str
    state: RunState
    why: str  # it ended
    exit_code: int | None
    daemon: Daemon
    started_at: str | None  # by the newest daemon
    ended_at: str | None
    branch: str | None
    pull_request: PullRequest | None
    command: str | None  # that goes on
    total: int  # without the removed
    counts: dict[str, int]
    unverified: int
    degraded: bool
    degradations: list[str]
    cost_usd: float
    tokens: int
    budget_usd: float | None
    questions: list[Question]
    finding_counts: dict[str, int]  # by kind
    holds: list[HoldRow]
    sessions: list[LiveSession]  # the live ones
    tasks: list[TaskRow]


def overview(now: Moment, *, most: int | None, asked: slice | None = None) -> Overview:
    """With `most`, only so many tasks are read: those that matter now. With `asked`, only those of the questions."""
    db, commands = now.db, now.commands
    settings, memory = (fact(db, key) or {} for key in ("settings", "memory"))
    daemon, counts = present.daemon(db), present.counts(db)
    state, ending = state_of(db, now.files, daemon, counts)
    degradations = present.degradations(db)
    return Overview(
        name=commands.name,
        goal=settings.get("goal", ""),
        state=state,
        why=ending.get("why", ""),
        exit_code=ending.get("status"),
        daemon={
            "alive": state == "running",
            "pid": daemon.pid if state == "running" else None,
            "last_heartbeat": daemon.last_heartbeat,
        },
        started_at=daemon.started_at,
        ended_at=daemon.last_heartbeat if state == "dead" else daemon.completed_at,
        branch=commands.branch,
        pull_request=memory.get("pull_request"),
        command=commands.go_on,
        total=sum(counts.values()) - counts.get(State.REMOVED, 0),
        counts=counts,
        unverified=present.unverified_count(db),
        degraded=bool(degradations),
        degradations=degradations,
        cost_usd=round(memory.get("cost_usd", 0), 6),
        tokens=memory.get("tokens", 0),
        budget_usd=budgets.limit("budget_usd", settings.get("budget_usd"), memory.get("extended", {})),
        questions=with_commands(now, present.open_questions_in(db, asked)) if asked else questions(now),
        finding_counts=findings.counts(db),
        holds=present.holds(db),
        sessions=[_at_work(session) for session in present.live_sessions(db)],
        tasks=present.tasks(db) if most is None or sum(counts.values()) <= most else _foremost(db, counts, most),
    )


def state_of(
    db: sqlite3.Connection, files: RunFiles, daemon: present.DaemonRow, counts: dict[str, int]
) -> tuple[RunState, dict[str, Any]]:
    """With how the run ended, if that still holds."""
    ending = fact(db, "ending") or {}
    if daemon.at_work:
        return "dead" if _has_died(files) else "running", ending
    state = _BY_EXIT_CODE.get(ending.get("status", -1), "stopped")
    # A command that carries out a request may have opened a finished run again.
    return ("stopped", {}) if state == "finished" and counts.keys() - FINISHED else (state, ending)


def _has_died(files: RunFiles) -> bool:
    """Looks again, since the daemon may have ended in good order after the moment that is being read."""
    if files.is_owned():
        return False
    with reading(files) as db:
        return present.daemon(db).at_work


def _foremost(db: sqlite3.Connection, counts: dict[str, int], most: int) -> list[TaskRow]:
    """Each state is read from the index, and no further than there is room."""
    found: list[TaskRow] = []
    for state in (*_STUCK, *_UNDERWAY, State.SKIPPED, State.PENDING):
        if state in counts and len(found) < most:
            room = most - len(found)
            found += present.tasks_in(db, state, min(room, 5) if state is State.PENDING else room)
    return found


def questions(now: Moment, only: int | None = None) -> list[Question]:
    return with_commands(now, present.open_questions(now.db, only))


def with_commands(now: Moment, found: list[QuestionRow]) -> list[Question]:
    return [{**asked, "command": now.commands.answer(now.db, asked)} for asked in found]


def _at_work(session: LiveSessionRow) -> LiveSession:
    action = present_action(session["log_path"], session["adapter"])
    return {**session, "action": action, "remote": session["host"] not in (None, os.uname().nodename)}
