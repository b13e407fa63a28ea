"""The views of one task: its story and its logs."""

import os

from starlette.exceptions import HTTPException

from conductor.refusal import Refusal
from conductor.store.queries import browsing, history
from conductor.store.queries.history import SessionRow
from conductor.views.read.branch import changed_tests, diffstats_of
from conductor.views.read.findings import standing
from conductor.views.read.story import Story, story
from conductor.views.read.transcript import how_it_ended, who
from conductor.views.read.windows import Log, logs_of
from conductor.views.web import charts
from conductor.views.web.visit import Visit

_STEPS, _SESSIONS, _CHECKS = 30, 20, 6  # on one page
_END_OF_A_CHECK = 2000  # bytes of its output


def task_of(visit: Visit) -> Story:
    task_id = visit.address.query.get("id", "")
    try:
        visit.now.require_task(task_id)
    except Refusal as refusal:
        raise HTTPException(404, str(refusal)) from refusal
    return story(visit.now, task_id)


def summary(visit: Visit) -> str:
    db, task = visit.now.db, task_of(visit)
    sessions = {session["session_id"]: session for session in task["sessions"]}
    checks = []
    for check in browsing.checks_of(db, task["id"], _CHECKS):
        session = sessions.get(check["session_id"] or "")
        output = logs_of(visit.run.files, session)["output"].window(None, _END_OF_A_CHECK) if session else None
        checks.append((check, output))
    stats = diffstats_of(visit.now, history.landed_commits(db, task["id"]))
    return visit.draw(
        "task.html",
        task=task,
        checks=checks,
        findings=[finding for finding in standing(visit.now) if finding["task_id"] == task["id"]],
        tests=changed_tests(visit.now, stats),
        diffstat=stats.get(task["landing"] or ""),
        needed_by=browsing.needed_by(db, task["id"]),
        added_for=browsing.added_for(db, task["id"]),
        steps=visit.paging(len(task["story"]), _STEPS),
    )


def log(visit: Visit) -> str:
    task, query = task_of(visit), visit.address.query
    sessions = task["sessions"]
    if not sessions:
        return visit.draw("log.html", task=task, session=None)
    session = _chosen(sessions, query.get("session"))
    logs = logs_of(visit.run.files, session)
    name = query.get("log") or next(iter(logs))
    if name not in logs:
        raise HTTPException(404, f"This session has no {name!r}. It has: {', '.join(logs)}.")
    at, found = _place(visit, logs[name])
    first = max(0, sessions.index(session) - _SESSIONS // 2)
    return visit.draw(
        "log.html",
        task=task,
        session=session,
        nearby=[
            (number, each, who(each), how_it_ended(each), charts.SPAN_COLOURS[charts.kind_of(each)])
            for number, each in enumerate(sessions[first : first + _SESSIONS], first + 1)
        ],
        logs=logs,
        name=name,
        window=logs[name].window(at),
        found=found,
        this_host=os.uname().nodename,
    )


def _chosen(sessions: list[SessionRow], session_id: str | None) -> SessionRow:
    """By default the newest musician's."""
    if not session_id:
        return next((session for session in reversed(sessions) if session["role"] == "musician"), sessions[-1])
    for session in sessions:
        if session["session_id"] == session_id:
            return session
    raise HTTPException(404, f"This task has had no session {session_id!r}.")


def _place(visit: Visit, log: Log) -> tuple[int | None, int | None]:
    """Where to read from, and where the words that are sought were found."""
    address = visit.address
    at, percent, words = address.number("at"), address.number("percent"), address.query.get("find")
    if words and (found := log.find(words, address.number("after") or 0)) is not None:
        return log.line_start(found) if at is None else at, found
    return at if percent is None else log.size * min(percent, 99) // 100, None
