"""The `findings` table. Those about a change stand from when it reaches the branch until it is reverted or cured."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict
from typing import Literal

from conductor.policy.findings import Effect, Finding, FindingKind
from conductor.policy.landing.tallies import Tally
from conductor.words import storable

_COLUMNS = "kind, path, detail, words"


def record(
    db: sqlite3.Connection, task_id: str, finding: Finding, state: Literal["sent_back", "landing", "stands"] = "stands"
) -> None:
    """A finding that is recorded twice is kept once. One that stands is not set back to `landing`."""
    texts = {column: storable(getattr(finding, column)) for column in _COLUMNS.split(", ")}
    db.execute(
        f"""INSERT INTO findings (task_id, {_COLUMNS}, state, cure)
            VALUES (:task_id, :kind, :path, :detail, :words, :state, :cure)
            ON CONFLICT (task_id, kind, path, detail) DO UPDATE
               SET state = iif(state = 'stands' AND :state <> 'sent_back', state, :state), cured_by = NULL,
                   words = iif(:words = '' AND :state = 'stands', words, :words)""",
        {**texts, "task_id": task_id, "state": state, "cure": finding.cure and json.dumps(asdict(finding.cure))},
    )


def withdraw(db: sqlite3.Connection, kind: FindingKind, task_id: str | None, detail: str | None) -> None:
    """With no task, those of every task. With no detail, whatever they say."""
    db.execute(
        """UPDATE findings SET state = 'withdrawn'
            WHERE state = 'stands' AND kind = ? AND task_id = coalesce(?, task_id) AND detail = coalesce(?, detail)""",
        (kind, task_id, detail),
    )


def record_landing(db: sqlite3.Connection, task_id: str, found: Iterable[Finding], effect: Effect) -> None:
    """Nothing of this shows until `confirm_landing`."""
    curable = db.execute("SELECT id, cure FROM findings WHERE state = 'stands' AND cure IS NOT NULL").fetchall()
    cured = [(task_id, number) for number, cure in curable if effect.includes(_effect(cure))]
    db.executemany("UPDATE findings SET cured_by = ? WHERE id = ?", cured)
    for finding in found:
        record(db, task_id, finding, "landing")


def forget_landing(db: sqlite3.Connection, task_id: str) -> None:
    """A finding with words had been sent back, and must not go back a second time."""
    db.execute("UPDATE findings SET cured_by = NULL WHERE cured_by = ? AND state = 'stands'", (task_id,))
    db.execute(
        "UPDATE findings SET state = iif(words = '', 'withdrawn', 'sent_back') WHERE task_id = ? AND state = 'landing'",
        (task_id,),
    )


def confirm_landing(db: sqlite3.Connection, task_id: str) -> None:
    """The landing's findings now stand. Those that the task was sent back for, and has mended, are withdrawn."""
    db.execute("UPDATE findings SET state = 'cured' WHERE cured_by = ? AND state = 'stands'", (task_id,))
    db.execute(
        """UPDATE findings SET state = iif(state = 'landing', 'stands', 'withdrawn')
            WHERE task_id = ? AND state IN ('landing', 'sent_back')""",
        (task_id,),
    )


def take_back(db: sqlite3.Connection, task_id: str) -> None:
    """Withdraws a reverted task's findings.

    Two kinds stay: the check is still flaky, and a secret is still in the history.
    """
    db.execute(
        "UPDATE findings SET state = 'withdrawn' WHERE task_id = ? AND kind NOT IN ('flaky', 'secret')", (task_id,)
    )
    db.execute(
        "UPDATE findings SET state = 'stands', cured_by = NULL WHERE cured_by = ? AND state = 'cured'", (task_id,)
    )


def sent_back(db: sqlite3.Connection, task_id: str) -> tuple[Finding, ...]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM findings WHERE task_id = ? AND state = 'sent_back'", (task_id,))
    return tuple(Finding(*row) for row in rows)


def _effect(stored: str) -> Effect:
    effect = json.loads(stored)
    return Effect(tuple(effect["adds"]), tuple(effect["removes"]), tuple(Tally(**each) for each in effect["tallies"]))
