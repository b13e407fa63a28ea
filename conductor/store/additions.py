"""What each task was added for, and which tasks were added for it."""

import sqlite3

from conductor.plan.added import Added
from conductor.plan.model import Task
from musician.states import State


def record(db: sqlite3.Connection, task_id: str, added: Added) -> None:
    update = """UPDATE definitions SET added_by = :by, added_for = nullif(:for_task, ''), added_base = :base
                 WHERE task_id = :id"""
    db.execute(update, {**vars(added), "id": task_id})
    if added.revises:  # it is offered to the agent that has the task's conversation
        db.execute(
            """UPDATE orchestration_tasks SET agent = (SELECT agent FROM orchestration_tasks WHERE task_id = ?)
                WHERE task_id = ?""",
            (added.revises, task_id),
        )


def of_task(db: sqlite3.Connection, task_id: str) -> Added:
    query = "SELECT added_by, coalesce(added_for, ''), added_base FROM definitions WHERE task_id = ?"
    return Added(*db.execute(query, (task_id,)).fetchone())


def every(db: sqlite3.Connection) -> dict[str, Added]:
    """Of the tasks that are not in the plan's file."""
    query = "SELECT task_id, added_by, coalesce(added_for, ''), added_base FROM definitions WHERE added_by <> ''"
    rows = db.execute(query)
    return {task_id: Added(*columns) for task_id, *columns in rows}


def revisions_of(db: sqlite3.Connection, task_id: str) -> dict[str, State]:
    """The tasks that revise this one, directly or through other revisions."""
    rows = db.execute(
        """WITH RECURSIVE revision (id) AS (
               SELECT task_id FROM definitions WHERE added_for = ? AND added_by = 'revise'
               UNION SELECT task_id FROM definitions JOIN revision ON added_for = id WHERE added_by = 'revise')
           SELECT id, state FROM revision JOIN orchestration_tasks ON task_id = id ORDER BY position""",
        (task_id,),
    )
    return {found: State(state) for found, state in rows}


def only_for(db: sqlite3.Connection, task_id: str) -> list[str]:
    """The unfinished tasks that were added for this one, at any remove.

    One of the Repetiteur's stays if another task needs it. A revision or a follow-up builds on its task, so it has
    no use without it, whoever waits.
    """
    rows = db.execute(
        """WITH RECURSIVE
           added (id) AS (
               SELECT task_id FROM definitions WHERE added_for = :id
               UNION SELECT task_id FROM definitions JOIN added ON added_for = id),
           wanted (id) AS (
               SELECT needed FROM needs JOIN orchestration_tasks USING (task_id)
                WHERE needed IN added AND NOT settled AND task_id NOT IN added AND task_id <> :id
               UNION SELECT needed FROM needs JOIN wanted ON task_id = id
               UNION SELECT task_id FROM definitions JOIN wanted ON added_for = id)
           SELECT task_id FROM orchestration_tasks JOIN definitions USING (task_id)
            WHERE task_id IN added AND NOT settled AND NOT (added_by = 'repetiteur' AND task_id IN wanted)
            ORDER BY position""",
        {"id": task_id},
    )
    return [found for (found,) in rows]


def followups(db: sqlite3.Connection, of_task: str | None = None) -> list[Task]:
    """All that the run has added, or those of one task."""
    query = "SELECT definition FROM definitions WHERE added_by = 'followup' AND (?1 IS NULL OR added_for = ?1)"
    return [Task.model_validate_json(definition) for (definition,) in db.execute(query, (of_task,))]
