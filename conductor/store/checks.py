"""The `checks` table: each run of a check, and how it went."""

import json
import sqlite3
from dataclasses import astuple

from conductor.policy.facts import CheckResult
from conductor.policy.landing.tallies import Tally


def record(db: sqlite3.Connection, task_id: str, result: CheckResult) -> None:
    """A session that two daemons have both read is written down once."""
    db.execute(
        """INSERT OR IGNORE INTO checks
                  (task_id, session_id, owner, commands, terms, commit_id, tree, fresh, alone, passed, seconds,
                   tallies)
           VALUES (:task_id, :session_id, :owner, :commands, :terms, :commit, :tree, :fresh, :alone, :passed,
                   :seconds, :tallies)""",
        {
            **vars(result),
            "task_id": task_id,
            "commands": json.dumps(result.commands),
            "passed": not result.failure,
            "tallies": json.dumps([astuple(tally) for tally in result.tallies]),
        },
    )


def passes_on(db: sqlite3.Connection, tree: str, *, own: bool = False) -> tuple[CheckResult, ...]:
    """Those of the plan's check, which is not run again on a tree that it has passed. With `own`, the tasks' too."""
    rows = db.execute(
        """SELECT owner, commands, terms, commit_id, fresh, alone, tallies FROM checks
            WHERE tree = ? AND (? OR owner IS NULL) AND passed ORDER BY id""",
        (tree, own),
    )
    return tuple(
        CheckResult(
            owner,
            tuple(json.loads(commands)),
            terms,
            commit,
            tree,
            fresh=bool(fresh),
            alone=bool(alone),
            tallies=tuple(Tally(*each) for each in json.loads(tallies)),
        )
        for owner, commands, terms, commit, fresh, alone, tallies in rows
    )


def newest_run(db: sqlite3.Connection, tree: str, terms: str) -> tuple[str, bool] | None:
    """The session of that check on that tree, and whether it passed."""
    rows = db.execute(
        """SELECT session_id, passed FROM checks WHERE tree = ? AND terms = ? AND session_id IS NOT NULL
            ORDER BY id DESC LIMIT 1""",
        (tree, terms),
    )
    return next(((session_id, bool(passed)) for session_id, passed in rows.fetchall()), None)


def workspace_of(db: sqlite3.Connection, tree: str, terms: str, *, passed: bool) -> str | None:
    """Where that check last passed, or last failed, on that tree."""
    rows = db.execute(
        """SELECT workspace FROM checks CROSS JOIN sessions USING (session_id)
            WHERE tree = ? AND terms = ? AND passed = ? ORDER BY checks.id DESC LIMIT 1""",
        (tree, terms, passed),
    )
    return next((workspace for (workspace,) in rows.fetchall()), None)


def ran_alone(db: sqlite3.Connection, session_id: str) -> bool:
    """Whether no other check's session overlapped this one, which has ended."""
    # Of those that began earlier, only the last few can have been running still.
    rows = db.execute(
        """SELECT 1 FROM sessions AS own JOIN sessions AS other ON other.number > own.number - 1000
            WHERE own.session_id = ? AND other.role = 'check' AND other.number <> own.number
              AND other.started_at < own.ended_at AND coalesce(other.ended_at > own.started_at, 1) LIMIT 1""",
        (session_id,),
    )
    return not rows.fetchall()
