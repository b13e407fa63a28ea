"""One task's story, in order."""

import sqlite3
from contextlib import suppress
from typing import Any

from conductor.policy.failures.hints import Hint
from conductor.store.queries import history, present, said
from conductor.store.queries.history import SessionRow, Step
from conductor.store.queries.present import TaskRow
from conductor.store.schema import seconds_of
from conductor.views.read.moment import Moment
from conductor.views.read.overview import Question, with_commands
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
    "revision": "new plan",  # to a user, a revision is what `conductor revise` adds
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
    **{kind: (kind,) for kind in ("note", "flag", "followup")},
}
_TOGETHER = 1.5  # seconds
_WHOLE_RUN = TaskRow(
    id=CONDUCTOR, title="The whole run", state="", waits_for=None, since=None, why="", agent=None, corrections=0,
    verified=False, forced=False, skip_reason=None, landing=None,
)  # fmt: skip


class Story(TaskRow):
    definition: dict[str, Any]
    summary: str  # its musicians'
    workspace: str | None
    cost_usd: float
    tokens: int
    questions: list[Question]
    recovery_hints: list[Hint]
    sessions: list[SessionRow]
    story: list[Step]


def word_for(event: str) -> str:
    return _WORDS.get(event, event).replace("_", " ")


def story(now: Moment, task_id: str) -> Story:
    now.require_task(task_id)
    db = now.db
    task, sessions = present.task(db, task_id) or _WHOLE_RUN, history.sessions_of(db, task_id)
    failed = task["state"] == State.AWAITING_OPERATOR or task["skip_reason"] in ("unanswered", "optional")
    return {
        **task,
        "definition": present.definition_of(db, task_id),
        "summary": said.summary(db, task_id),
        "workspace": present.workspace_of(db, task_id),
        "cost_usd": sum(session["cost_usd"] or 0 for session in sessions),
        "tokens": sum(session["tokens"] for session in sessions),
        "questions": with_commands(now, present.open_questions_about(db, task_id)),
        "recovery_hints": now.commands.recovery(db, task_id)[1] if failed else [],
        "sessions": sessions,
        "story": _steps(db, task_id, sessions),
    }


def _steps(db: sqlite3.Connection, task_id: str, sessions: list[SessionRow]) -> list[Step]:
    steps = history.steps_of(db, task_id)
    untold = list(steps)
    for message in history.messages_of(db, task_id):
        if step := next((step for step in untold if _belongs(message, step)), None):
            untold = [other for other in untold if other is not step]
            keeps_summary = step["event"] == "error" and step["text"] not in message["text"]
            step["text"] = f"{step['text']}\n{message['text']}" if keeps_summary else message["text"]
        else:
            steps.append(message)
    steps += history.consultations_of(db, task_id)
    steps += [
        {"timestamp": session["started_at"], "event": session["role"], "text": _account(session)}
        for session in sessions
        if session["role"] != "musician" and (session["role"], session["exit_status"]) != ("repetiteur", 0)
    ]
    steps.sort(key=lambda step: (step["timestamp"], step["event"] != "repetiteur"))  # its word, then what came of it
    error = ""
    for step in steps:
        step["word"] = word_for(step["event"])
        if step["event"] == "repetiteur":
            step["text"] = in_words(step["text"])
        if step["event"] == "error":
            error = step["text"].partition("\n")[0]
        elif error and step["text"].endswith(error) and "\n" not in step["text"]:  # each rung repeats the error
            step["text"] = step["text"].removesuffix(error).rstrip(": ")
    return steps


def _belongs(message: Step, step: Step) -> bool:
    with suppress(ValueError):  # a musician may write its own kind of time
        if message["event"] in _WRITTEN_WITH.get(step["event"], ()):
            return abs(seconds_of(message["timestamp"]) - seconds_of(step["timestamp"])) < _TOGETHER
    return False


def _account(session: SessionRow) -> str:
    ending = how_it_ended(session)
    if session["role"] == "check" and session["outcome"] == "exited":
        return "passed" if session["exit_status"] == 0 else f"failed ({ending})"
    return f"{who(session)}: {ending}" if session["agent"] else ending
