"""Carries out a form's action once, and only on what the user saw.

A form is drawn with a digest of its subject's state, which includes how often this server has done that action to it.
So a form that is sent again, or whose subject has moved on, no longer matches.
"""

import hashlib
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, assert_never

from conductor.refusal import Refusal
from conductor.run import Run
from conductor.store.queries import browsing, history, present
from conductor.views.read.moment import Moment
from conductor.views.web.actions import ACTIONS, Form, Subject


class Outcome(NamedTuple):
    words: str
    status: int = 200


@dataclass
class _Record:
    """Of one action on one target."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    times: int = 0
    last_sent: tuple[str, Form] | None = None
    last_result: str = ""


class Steering:
    def __init__(self) -> None:
        self._records: dict[tuple[Path, str, str], _Record] = {}

    def state(self, now: Moment, action: str, target: str) -> str:
        record = self._records.get((now.files.db, action, target))
        facts = (record.times if record else 0, _facts(now, ACTIONS[action].subject, target))
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]

    def carry_out(self, run: Run, action: str, seen: str, form: Form) -> Outcome:
        record = self._records.setdefault((run.files.db, action, form.target), _Record())
        with record.lock:
            if record.last_sent == (seen, form):
                return Outcome(f"That was done already, and was not done again: {record.last_result}")
            try:
                with run.moment() as now:
                    if self.state(now, action, form.target) != seen:
                        return Outcome(_stale(ACTIONS[action].subject, form.target), 409)
                result = ACTIONS[action].perform(run, form)
            except Refusal as refusal:
                return Outcome(str(refusal), 409)
            record.times += 1
            record.last_sent, record.last_result = (seen, form), result
            return Outcome(result)


def _facts(now: Moment, subject: Subject, target: str) -> object:
    db = now.db
    match subject:
        case "question":
            # With its time, since a run that begins afresh counts its questions from 1 again.
            found = present.open_questions(db, int(target)) if target.isdecimal() and len(target) < 19 else []
            return [question["asked_at"] for question in found]
        case "task":
            # Not its exact state, or a task that fails quickly again and again could never be skipped.
            return browsing.group_of(db, target), history.landed_commits(db, target)
        case "daemon":
            daemon = present.daemon(db)
            return daemon.at_work, daemon.started_at, present.is_paused(db)
        case "branch":
            return browsing.landing_count(db)
        case "plan":
            return None
        case _:
            assert_never(subject)


def _stale(subject: Subject, target: str) -> str:
    if subject == "question":
        return f"Nothing was done: question {target} is no longer open."
    changed = target if subject == "task" else "the run" if subject == "daemon" else f"the {subject}"
    return f"Nothing was done: {changed} has changed since this page showed it. Look again, and repeat it if need be."
