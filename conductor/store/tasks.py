"""Reading and moving one task. Every write raises `stamp`, and a move names the state and owner that it expects."""

import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from conductor.plan.added import Added
from conductor.policy.actions import Move
from conductor.policy.facts import TaskFacts
from conductor.store import additions, journal, landings, operator, plans, sessions
from conductor.words import storable
from musician.states import FINISHED, State, may_move


class Signs(NamedTuple):
    """Of its owner's life."""

    beats: int
    pid: int | None


def facts(db: sqlite3.Connection, task_id: str) -> tuple[TaskFacts, Signs] | None:
    rows = db.execute(
        """SELECT definition, state, move_id, previous, why, session_id, agent, skip_reason, claims, on_trial,
                  forced, unheard, beats, pid, added_by, coalesce(added_for, '') AS added_for, added_base,
                  substr(CAST(coalesce(last_error, '') AS TEXT), 1, 2000) AS error,
                  CAST(coalesce(retry_count, 0) AS INTEGER) AS errors,
                  EXISTS (SELECT 1 FROM landings WHERE task_id = :id) AS has_landings,
                  EXISTS (SELECT 1 FROM interventions WHERE task_id = :id AND closed_at IS NULL) AS asks,
                  EXISTS (SELECT 1 FROM sessions WHERE task_id = :id AND ended_at IS NULL) AS attended,
                  EXISTS (SELECT 1 FROM failures WHERE task_id = :id AND forgiven = 0) AS failed
             FROM orchestration_tasks AS task JOIN definitions USING (task_id) LEFT JOIN events ON events.id = move_id
            WHERE task.task_id = :id""",
        {"id": task_id},
    ).fetchall()
    if not rows:
        return None
    row = rows[0]
    state = State(row["state"])
    question = operator.questions(db, task_id)[0] if row["asks"] else None
    task = TaskFacts(
        spec=plans.parse(row["definition"]),
        state=state,
        move_id=row["move_id"],
        added=Added(row["added_by"], row["added_for"], row["added_base"]),
        previous=row["previous"] and State(row["previous"]),
        why=row["why"],
        owner=row["session_id"],
        musician=sessions.musician_of(db, task_id) if row["attended"] else None,
        agent=row["agent"],
        last_error=row["error"],
        retry_count=row["errors"],
        report=journal.report_on(db, task_id, state),
        failures=journal.failures(db, task_id) if row["failed"] else (),
        question=question,
        proposal=plans.proposal(db, task_id) if question and question.subject == "revision" else None,
        skip_reason=row["skip_reason"],
        started=row["claims"] > 0,
        on_trial=bool(row["on_trial"]),
        forced=bool(row["forced"]),
        unheard=bool(row["unheard"]),
        consultations=len(plans.consultations(db, task_id)) if state is State.ESCALATED else 0,
    )
    if row["has_landings"]:
        task = replace(landings.added_to(db, task), revisions=additions.revisions_of(db, task_id))
    return task, Signs(row["beats"], row["pid"] if isinstance(row["pid"], int) else None)


def move_id_of(db: sqlite3.Connection, task_id: str) -> int:
    return int(db.execute("SELECT move_id FROM orchestration_tasks WHERE task_id = ?", (task_id,)).fetchone()[0])


def workspace_of(db: sqlite3.Connection, task_id: str) -> str | None:
    query = "SELECT workspace FROM orchestration_tasks WHERE task_id = ?"
    path: str | None = db.execute(query, (task_id,)).fetchone()[0]
    return path


def move(db: sqlite3.Connection, task_id: str, source: State, owner: str | None, to: Move) -> None:
    assert may_move("conductor", source, to.state), f"{task_id}: no move from {source} to {to.state}"
    settled = to.state in FINISHED and to.skip_reason != "unanswered"
    if source is State.COMPLETE:
        landings.settle_accept(db, task_id)
    # Before the move, while the row still says whether it was settled.
    db.execute(
        """UPDATE orchestration_tasks SET unmet = unmet + CASE WHEN :settled THEN -1 ELSE 1 END
            WHERE task_id IN (SELECT task_id FROM needs WHERE needed = :id)
              AND :settled <> (SELECT settled FROM orchestration_tasks WHERE task_id = :id)""",
        {"id": task_id, "settled": settled},
    )
    moved = db.execute(
        """UPDATE orchestration_tasks
              SET state = :state, why = :why, skip_reason = :skip_reason, settled = :settled,
                  stamp = stamp + 1, move_id = 0,
                  session_id = CASE WHEN NOT :release THEN session_id END,
                  pid = CASE WHEN NOT :release THEN pid END,
                  completed_at = CASE WHEN :state = 'complete' THEN datetime('now') END,
                  workspace = CASE WHEN :state NOT IN ('complete', 'removed') THEN workspace END,
                  forced = :state = 'complete' AND forced
            WHERE task_id = :id AND state = :source AND session_id IS :owner""",
        {
            **vars(to),
            "why": storable(to.why),
            "id": task_id,
            "source": source,
            "owner": owner,
            "settled": settled,
        },
    )
    assert moved.rowcount == 1, f"{task_id} is no longer {source} and owned by {owner}"


def mark(db: sqlite3.Connection, task_id: str, columns: Mapping[str, str | int | None]) -> None:
    """The names of the columns come from the code alone."""
    values = [storable(value) if isinstance(value, str) else value for value in columns.values()]
    assignments = ", ".join(f"{column} = ?" for column in columns)
    db.execute(f"UPDATE orchestration_tasks SET {assignments}, stamp = stamp + 1 WHERE task_id = ?", (*values, task_id))


def note_report(db: sqlite3.Connection, task_id: str, path: str) -> None:
    db.execute(
        "UPDATE orchestration_tasks SET report_path = coalesce(report_path, ?) WHERE task_id = ?", (path, task_id)
    )


def fresh_counts(db: sqlite3.Connection, task_id: str, *, consultations: bool) -> None:
    db.execute("UPDATE failures SET forgiven = 1 WHERE task_id = ? AND forgiven = 0", (task_id,))
    db.execute(
        """UPDATE orchestration_tasks
              SET retry_count = 0, corrections = 0, on_trial = 0,
                  guided_after = (SELECT coalesce(max(id), 0) FROM orchestration_messages)
            WHERE task_id = ?""",
        (task_id,),
    )
    if consultations:
        family = "SELECT family FROM definitions WHERE task_id = ?"
        db.execute(f"UPDATE revisions SET forgiven = 1 WHERE family = ({family})", (task_id,))


def fresh_conversation(db: sqlite3.Connection, task_id: str, agent: str | None) -> None:
    db.execute(
        """UPDATE orchestration_tasks SET agent = ?, fresh_after = (SELECT coalesce(max(number), 0) FROM sessions)
            WHERE task_id = ?""",
        (agent, task_id),
    )


def delete_fallbacks(db: sqlite3.Connection) -> list[str]:
    """The rows that musicians leave when a claim fails. Returns their sessions."""
    where = "WHERE task_id >= 'fallback-' AND task_id < 'fallback.'"
    found = [task_id for (task_id,) in db.execute(f"SELECT task_id FROM orchestration_tasks {where}")]
    if found:
        db.execute(f"DELETE FROM orchestration_tasks {where}")
    return [task_id.removeprefix("fallback-") for task_id in found]


def number_of(db: sqlite3.Connection, task_id: str) -> int:
    return int(db.execute("SELECT rowid FROM orchestration_tasks WHERE task_id = ?", (task_id,)).fetchone()[0])


def state_of(db: sqlite3.Connection, task_id: str) -> State:
    return State(db.execute("SELECT state FROM orchestration_tasks WHERE task_id = ?", (task_id,)).fetchone()[0])
