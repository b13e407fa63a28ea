"""What an agent has to be told about a task's past, and about the tasks that it needs."""

import sqlite3

from conductor.agents.prompts.brief import Brief, Neighbour, Predecessor
from conductor.plan.model import Settings, Task
from conductor.policy.findings import Finding
from conductor.policy.landing.summaries import wants_subject
from conductor.store import additions, notes, run
from conductor.store.queries.said import summary
from musician.states import CONDUCTOR, State

_PREDECESSORS, _FINDINGS, _REJECTIONS = 30, 50, 5
_NEIGHBOURS = 20  # on each side of a task


def brief(db: sqlite3.Connection, task: Task, settings: Settings) -> Brief:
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
    added = additions.of_task(db, task.id)
    outline, outline_is_whole = ((), True) if task.run else _outline(db, task.id)
    return Brief(
        task,
        added,
        advice=tuple(text for text in (rejection, fix, handoff) if text),
        handoff=_handoff(db, task.id),
        told=_told(db, task.id),
        resumption=resumption,
        predecessors=predecessors,
        unlisted=unlisted,
        red=run.memory(db).red,
        outline=outline,
        outline_is_whole=outline_is_whole,
        operator_notes=notes.newest(db, of_operator=True),
        musician_notes=notes.newest(db, of_operator=False),
        summary=summary(db, task.id),
        wants_subject=wants_subject(task, added, settings),
        findings=_findings(db, task.id, added.revises),
        followups=_open_followups(db, task.id),
    )


def _told(db: sqlite3.Connection, task_id: str) -> tuple[str, ...]:
    """All that the operator has said about the task. It outlasts revisions, edits and fresh counts."""
    rows = db.execute(
        """SELECT message FROM orchestration_messages CROSS JOIN message_kinds ON message_id = id
            WHERE task_id = ? AND kind = 'operator' GROUP BY message ORDER BY max(id)""",
        (task_id,),
    )
    return tuple(text for (text,) in rows)


def _handoff(db: sqlite3.Connection, task_id: str) -> str:
    """What a musician last left for its successor. Empty once the work has been handed in."""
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
        else Predecessor(task_id, title, False, summary(db, task_id), report, _flags(db, task_id))
        for task_id, title, state, why, report, _ in reversed(rows)
    )
    return found, rows[0][-1] - len(rows) if rows else 0


def _outline(db: sqlite3.Connection, task_id: str) -> tuple[tuple[Neighbour, ...], bool]:
    """The tasks around this one in the plan, and whether that is all of them."""

    def side(comparison: str, order: str) -> list[Neighbour]:
        rows = db.execute(
            f"""SELECT task_id,
                       coalesce(iif(title LIKE '%...', json_extract(definition, '$.prompt'), NULL), title),
                       state, EXISTS (SELECT 1 FROM needs WHERE task_id = task.task_id AND needed = :id)
                  FROM orchestration_tasks AS task CROSS JOIN definitions USING (task_id)
                 WHERE position {comparison} (SELECT position FROM orchestration_tasks WHERE task_id = :id)
                   AND state <> 'removed'
                 ORDER BY position {order} LIMIT {2 * _NEIGHBOURS + 2}""",
            {"id": task_id},
        )
        return [Neighbour(id, about, state, bool(needs_this)) for id, about, state, needs_this in rows]

    before, onward = side("<", "DESC")[::-1], side(">=", "ASC")
    every, room = before + onward, 2 * _NEIGHBOURS + 1
    first = max(0, min(len(before) - _NEIGHBOURS, len(every) - room))
    return tuple(every[first : first + room]), len(every) <= room


def _findings(db: sqlite3.Connection, task_id: str, revised: str | None) -> tuple[str, ...]:
    """The newest first."""
    rows = db.execute(
        """SELECT task_id, kind, path, detail FROM findings WHERE task_id IN (?, ?) AND +state = 'stands'
            ORDER BY id DESC LIMIT ?""",
        (task_id, revised, _FINDINGS),
    )
    return tuple(f"{kind}, by {owner}: {Finding(kind, path, detail)}" for owner, kind, path, detail in rows)


def _flags(db: sqlite3.Connection, task_id: str) -> tuple[str, ...]:
    query = "SELECT detail FROM findings WHERE task_id = ? AND kind = 'flag' AND +state = 'stands' ORDER BY id LIMIT ?"
    return tuple(text for (text,) in db.execute(query, (task_id, _FINDINGS)))


def _open_followups(db: sqlite3.Connection, task_id: str) -> tuple[str, ...]:
    """The newest first, without this task itself."""
    rows = db.execute(
        """SELECT json_extract(definition, '$.prompt') FROM definitions CROSS JOIN orchestration_tasks USING (task_id)
            WHERE added_by = 'followup' AND NOT settled AND task_id <> ? ORDER BY position DESC""",
        (task_id,),
    )
    return tuple(text for (text,) in rows if text)


def last_words(db: sqlite3.Connection, task_id: str) -> str:
    """What a musician of the task said last, as it finished or left. Errors are left out, since `failures` has them."""
    rows = db.execute(
        """SELECT CAST(message AS TEXT) FROM orchestration_messages
            WHERE task_id = ? AND from_session IS NOT ? AND message <> ''
              AND message_type IN ('completion', 'handoff', 'review_request')
            ORDER BY id DESC LIMIT 1""",
        (task_id, CONDUCTOR),
    )
    return next((text for (text,) in rows.fetchall()), "")


def rejections(db: sqlite3.Connection, task_id: str) -> tuple[str, ...]:
    """The reviewer's, since the task last landed. The newest comes first."""
    rows = db.execute(
        """SELECT evidence FROM failures WHERE task_id = :id AND type = 'review' AND name = 'Rejected'
              AND move_id > (SELECT coalesce(max(id), 0) FROM events WHERE task_id = :id AND previous = 'complete')
            ORDER BY id DESC LIMIT :most""",
        {"id": task_id, "most": _REJECTIONS},
    )
    return tuple(text for (text,) in rows)
