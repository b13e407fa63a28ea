"""What an agent has to be told about a task's past, and about the tasks that it needs."""

import sqlite3

from conductor.agents.prompts import Brief, Predecessor
from conductor.plan.model import Task
from conductor.store import run
from musician.states import CONDUCTOR, State

_PREDECESSORS = 30


def brief(db: sqlite3.Connection, task: Task) -> Brief:
    said = db.execute(
        """SELECT message_type, message FROM orchestration_messages JOIN orchestration_tasks USING (task_id)
             LEFT JOIN message_kinds ON message_id = id
            WHERE task_id = ? AND from_session = ? AND id > guided_after AND kind IS NULL ORDER BY id""",
        (task.id, CONDUCTOR),
    ).fetchall()
    fix = rejection = handoff = ""
    for message_type, text in said:
        if message_type == "fix_proposal":
            fix, handoff = text, ""
        elif message_type == "rejection":
            rejection, fix, handoff = text, "", ""
        elif message_type == "approval":
            rejection = ""
        elif message_type == "handoff":
            handoff = text
    resumption = said[-1][1] if said and said[-1][0] == "resumption" else ""
    predecessors, unlisted = _predecessors(db, task)
    return Brief(
        task,
        advice=tuple(text for text in (rejection, fix, handoff) if text),
        notes=_notes(db, task.id),
        told=_told(db, task.id),
        resumption=resumption,
        predecessors=predecessors,
        unlisted=unlisted,
        red=run.memory(db).red,
    )


def _told(db: sqlite3.Connection, task_id: str) -> tuple[str, ...]:
    """All that the operator has said about the task. It outlasts revisions, edits and fresh counts."""
    rows = db.execute(
        """SELECT message FROM orchestration_messages CROSS JOIN message_kinds ON message_id = id
            WHERE task_id = ? AND kind = 'operator' GROUP BY message ORDER BY max(id)""",
        (task_id,),
    )
    return tuple(text for (text,) in rows)


def _notes(db: sqlite3.Connection, task_id: str) -> str:
    """What a musician last left for its successor. It stands until the work is handed in."""
    rows = db.execute(
        """SELECT CAST(message AS TEXT) FROM orchestration_messages
            WHERE task_id = :id AND message_type = 'handoff' AND from_session IS NOT :conductor AND message <> ''
              AND (SELECT event FROM events WHERE task_id = :id AND event IN ('exited', 'verifying')
                    ORDER BY id DESC LIMIT 1) IS NOT 'verifying'
            ORDER BY id DESC LIMIT 1""",
        {"id": task_id, "conductor": CONDUCTOR},
    )
    return next((text for (text,) in rows.fetchall()), "")


def _predecessors(db: sqlite3.Connection, task: Task) -> tuple[tuple[Predecessor, ...], int]:
    """Those that it needs and the skipped ones of earlier phases, and how many more of them there are."""
    if not task.needs and task.phase is None:
        return (), 0
    rows = db.execute(
        """SELECT task_id, title, state, why, report_path, count(*) OVER () FROM orchestration_tasks
            WHERE task_id IN (SELECT needed FROM needs WHERE task_id = :id
                              UNION SELECT task_id FROM orchestration_tasks WHERE state = 'skipped' AND phase < :phase)
              AND state IN ('complete', 'skipped')
            ORDER BY state <> 'skipped', position DESC LIMIT :most""",
        {"id": task.id, "phase": task.phase, "most": _PREDECESSORS},
    ).fetchall()
    found = tuple(
        Predecessor(task_id, title, True, why)
        if state == State.SKIPPED
        else Predecessor(task_id, title, False, summary(db, task_id), report)
        for task_id, title, state, why, report, _ in reversed(rows)
    )
    return found, rows[0][-1] - len(rows) if rows else 0


def summary(db: sqlite3.Connection, task_id: str) -> str:
    """What the task's musicians said as they finished. After a correction, the last of them tells only of that."""
    rows = db.execute(
        """SELECT CAST(message AS TEXT) FROM orchestration_messages
            WHERE task_id = :id AND message_type = 'completion' AND message <> ''
              AND timestamp >= (SELECT coalesce(max(timestamp), '') FROM events
                                 WHERE task_id = :id AND previous = 'complete')
            GROUP BY message ORDER BY min(id)""",
        {"id": task_id},
    )
    return "\n\n".join(text for (text,) in rows)
