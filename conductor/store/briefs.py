"""What a musician has to be told about its task's past, and about the tasks that it needs."""

import sqlite3

from conductor.agents.prompts import Brief, Predecessor
from conductor.plan.model import Task
from conductor.policy.messages import OPERATOR_SAYS
from musician.states import CONDUCTOR

_PREDECESSORS = 30


def brief(db: sqlite3.Connection, task: Task) -> Brief:
    said = db.execute(
        """SELECT message_type, message FROM orchestration_messages JOIN orchestration_tasks USING (task_id)
            WHERE task_id = ? AND from_session = ?
              AND (id > guided_after OR message_type = 'instruction' AND instr(message, ?) = 1) ORDER BY id""",
        (task.id, CONDUCTOR, OPERATOR_SAYS),  # what `tell` said outlasts fresh counts
    ).fetchall()
    fix = handoff = ""
    told = []
    for message_type, text in said:
        if text.startswith(OPERATOR_SAYS):
            told.append(text)
        elif message_type in ("fix_proposal", "rejection"):
            fix, handoff = text, ""
        elif message_type == "handoff":
            handoff = text
    guidance = "\n\n".join(text for text in (fix, handoff, *told) if text)
    resumption = said[-1][1] if said and said[-1][0] == "resumption" else ""
    return Brief(task, guidance, resumption, _predecessors(db, task))


def _predecessors(db: sqlite3.Connection, task: Task) -> tuple[Predecessor, ...]:
    """Those that it needs, and the skipped ones of earlier phases."""
    if not task.needs and task.phase is None:
        return ()
    rows = db.execute(
        """SELECT task_id, title, state, report_path, (
                  SELECT CAST(message AS TEXT) FROM orchestration_messages AS said
                   WHERE said.task_id = task.task_id AND message_type = 'completion' ORDER BY id DESC LIMIT 1)
             FROM orchestration_tasks AS task
            WHERE task_id IN (SELECT needed FROM needs WHERE task_id = :id
                              UNION SELECT task_id FROM orchestration_tasks WHERE state = 'skipped' AND phase < :phase)
              AND state <> 'removed'
            ORDER BY state <> 'skipped', position DESC LIMIT :most""",
        {"id": task.id, "phase": task.phase, "most": _PREDECESSORS},
    ).fetchall()
    return tuple(
        Predecessor(task_id, title, state == "skipped", words or "", report)
        for task_id, title, state, report, words in reversed(rows)
    )
