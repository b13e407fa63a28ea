"""The `landings` table: each time that a task has landed or been reverted, in that order."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable
from dataclasses import replace

from conductor.policy.actions import RecordLanding
from conductor.policy.facts import OwnCheck, TaskFacts
from conductor.store import additions, findings, plans
from conductor.workspace.change import Landing


def added_to(db: sqlite3.Connection, task: TaskFacts) -> TaskFacts:
    """The task with all that its rows say of it."""
    rows = db.execute("SELECT * FROM landings WHERE task_id = ? ORDER BY id DESC", (task.spec.id,)).fetchall()
    work = [row for row in rows if row["state"] != "reverted" and row["note"] != "reverted"]
    recorded = (row["commit_id"] for row in rows if (row["state"], row["move_id"]) == ("recorded", task.move_id))
    accept_due = any(row["accept_due"] for row in rows)
    return replace(
        task,
        rerun=any(row["prompt"] == task.spec.prompt for row in work),
        recorded=next(recorded, None),
        landed=next((row["commit_id"] for row in work if row["commit_id"] and row["state"] == "landed"), ""),
        accept_due=accept_due,
        accepts_next=accept_due and first_owed(db) == task.spec.id,
    )


def record(db: sqlite3.Connection, task_id: str, prompt: str | None, landing: RecordLanding) -> None:
    db.execute(
        """INSERT INTO landings (task_id, move_id, state, commit_id, tree, prompt, note, covers, verified)
           SELECT task_id, move_id, 'recorded', :commit, :tree, :prompt, :note, :covers, :note = ''
             FROM orchestration_tasks WHERE task_id = :id""",
        {**vars(landing), "id": task_id, "prompt": prompt},
    )
    findings.record_landing(db, task_id, landing.findings, landing.effect)


def forget(db: sqlite3.Connection, task_id: str, move_id: int) -> None:
    """For a commit that was recorded, and that the branch never moved to."""
    db.execute("DELETE FROM landings WHERE task_id = ? AND move_id = ? AND state = 'recorded'", (task_id, move_id))
    findings.forget_landing(db, task_id)


def confirm(db: sqlite3.Connection, task_id: str, *, accept_due: bool) -> None:
    """The task's newest row has reached the branch."""
    [(number, note, covers)] = db.execute(
        "SELECT id, note, covers FROM landings WHERE task_id = ? ORDER BY id DESC LIMIT 1", (task_id,)
    )
    if note == "reverted":
        _take_back(db, task_id)
    db.execute("UPDATE landings SET state = 'landed', accept_due = ? WHERE id = ?", (accept_due, number))
    findings.confirm_landing(db, task_id)
    if covers:
        cover(db)


def cover(db: sqlite3.Connection) -> None:
    db.execute("UPDATE landings SET verified = 1 WHERE note = 'unverified' AND verified = 0 AND state = 'landed'")


def restore(db: sqlite3.Connection, found: Iterable[Landing]) -> None:
    """Adds the rows that a lost database had for these commits, which come oldest first."""
    for landing in found:
        if landing.note == "reverted":
            _take_back(db, landing.task_id)
        db.execute("DELETE FROM landings WHERE task_id = ? AND commit_id = ?", (landing.task_id, landing.commit))
        db.execute(
            """INSERT INTO landings (task_id, move_id, state, commit_id, prompt, note, verified)
               SELECT task_id, 0, 'landed', :commit, CASE WHEN :same THEN json_extract(definition, '$.prompt') END,
                      :note, :note = ''
                 FROM definitions WHERE task_id = :task_id""",
            {**vars(landing), "same": landing.work in ("", work_of(db, landing.task_id))},
        )


def _take_back(db: sqlite3.Connection, task_id: str) -> None:
    db.execute(
        """UPDATE landings SET state = 'reverted'
            WHERE task_id IN (SELECT value FROM json_each(?)) AND note <> 'reverted'""",
        (_with_revisions(db, task_id),),
    )
    for each in (task_id, *additions.revisions_of(db, task_id)):
        findings.take_back(db, each)


def _with_revisions(db: sqlite3.Connection, task_id: str) -> str:
    return json.dumps([task_id, *additions.revisions_of(db, task_id)])


def commits_of(db: sqlite3.Connection, task_id: str) -> list[tuple[str, bool]]:
    """Its own and its revisions', oldest first, each with whether it is known to have reached the branch."""
    rows = db.execute(
        """SELECT commit_id, state = 'landed' FROM landings
            WHERE task_id IN (SELECT value FROM json_each(?))
              AND state <> 'reverted' AND note <> 'reverted' AND commit_id <> '' ORDER BY id""",
        (_with_revisions(db, task_id),),
    )
    return [(commit, bool(landed)) for commit, landed in rows]


def unrelated_to(db: sqlite3.Connection, task_id: str, most: int) -> dict[str, str]:
    """The newest commits of the tasks that this one does not need at any remove, each with its task."""
    rows = db.execute(
        """WITH RECURSIVE related (task_id) AS (
               VALUES (?) UNION SELECT needed FROM needs JOIN related USING (task_id))
           SELECT commit_id, task_id FROM landings JOIN definitions USING (task_id)
            WHERE state = 'landed' AND note <> 'reverted' AND commit_id <> '' AND added_by <> 'sync'
              AND task_id NOT IN related AND NOT (added_by = 'revise' AND added_for IN related)
            ORDER BY id DESC LIMIT ?""",
        (task_id, most),
    )
    return dict(rows.fetchall())


def reverts(db: sqlite3.Connection) -> dict[str, str]:
    """The commit of each revert after which its task has not landed again, with that task."""
    rows = db.execute(
        """SELECT commit_id, task_id FROM landings
            WHERE id IN (SELECT max(id) FROM landings WHERE state = 'landed' GROUP BY task_id)
              AND note = 'reverted' AND commit_id <> '' """
    )
    return dict(rows.fetchall())


def confirmed(db: sqlite3.Connection) -> set[str]:
    """Every commit that the database has seen reach the branch."""
    return {commit for (commit,) in db.execute("SELECT commit_id FROM landings WHERE state <> 'recorded'")}


def newest(db: sqlite3.Connection) -> dict[str, str]:
    """The newest commit of each complete task that has one, oldest first."""
    rows = db.execute(
        """SELECT task_id, commit_id FROM landings
             WHERE state = 'landed' AND note <> 'reverted' AND commit_id <> ''
               AND task_id IN (SELECT task_id FROM orchestration_tasks WHERE state = 'complete') ORDER BY id"""
    )
    return dict(rows.fetchall())


def own_checks(db: sqlite3.Connection) -> tuple[OwnCheck, ...]:
    """Of the complete tasks that passed theirs when they landed, in that order."""
    rows = db.execute(
        """SELECT definition, tree, max(landings.id) FROM landings
             JOIN orchestration_tasks AS task USING (task_id) JOIN definitions USING (task_id)
            WHERE landings.state = 'landed' AND note <> 'reverted' AND (commit_id <> '' OR tree <> '')
              AND task.state = 'complete' AND NOT forced AND json_extract(definition, '$.check') IS NOT NULL
            GROUP BY task_id ORDER BY 3"""
    )
    return tuple(OwnCheck(plans.parse(definition), tree) for definition, tree, _ in rows)


def last_commit(db: sqlite3.Connection) -> str | None:
    """Of any kind, so a revert too."""
    query = "SELECT commit_id FROM landings WHERE state <> 'recorded' AND commit_id <> '' ORDER BY id DESC LIMIT 1"
    return next((commit for (commit,) in db.execute(query)), None)


def first_owed(db: sqlite3.Connection) -> str | None:
    """The task whose `post_accept` is next."""
    rows = db.execute("SELECT task_id FROM landings WHERE accept_due = 1 ORDER BY id LIMIT 1").fetchall()
    return str(rows[0][0]) if rows else None


def settle_accept(db: sqlite3.Connection, task_id: str) -> None:
    db.execute("UPDATE landings SET accept_due = 0 WHERE task_id = ? AND accept_due = 1", (task_id,))


def work_of(db: sqlite3.Connection, task_id: str) -> str:
    """A digest of the prompt or command that the plan's file gives a task. Empty if the task came from elsewhere."""
    rows = db.execute(
        """SELECT coalesce(json_extract(source, '$.prompt'), json_extract(source, '$.run')) FROM definitions
            WHERE task_id = ?""",
        (task_id,),
    ).fetchall()
    return hashlib.sha256(rows[0][0].encode()).hexdigest()[:12] if rows and rows[0][0] else ""
