"""What the policy is shown of the run when the forge has been visited."""

import json
import sqlite3

from conductor.forge.records import PullRequest
from conductor.policy.forge.facts import ID_PREFIX, AddedTask, Desk, OpenQuestion
from conductor.store import run, schedule
from musician.states import State


def desk(db: sqlite3.Connection) -> Desk:
    tasks = db.execute(
        """SELECT task_id, settled, task.state, coalesce((
                      SELECT commit_id FROM landings
                       WHERE landings.task_id = task.task_id AND state = 'landed' AND note <> 'reverted'
                       ORDER BY id DESC), '')
             FROM orchestration_tasks AS task WHERE task_id GLOB ?""",
        (f"{ID_PREFIX}*",),
    ).fetchall()
    questions = db.execute(
        """SELECT id, task_id, subject, problem, choices, json_extract(definition, '$.run') IS NOT NULL
             FROM interventions LEFT JOIN definitions USING (task_id)
            WHERE closed_at IS NULL AND answer IS NULL ORDER BY id"""
    ).fetchall()
    return Desk(
        {id: AddedTask(bool(settled), state == State.COMPLETE, commit) for id, settled, state, commit in tasks},
        [
            OpenQuestion(id, task_id, subject, problem, tuple(json.loads(choices)), bool(of_command))
            for id, task_id, subject, problem, choices, of_command in questions
        ],
        at_rest=not schedule.unsettled(db)[0],
    )


def last_landing(db: sqlite3.Connection) -> int:
    """It grows whenever the run moves its branch. 0 if it never has."""
    query = "SELECT id FROM landings WHERE state <> 'recorded' AND commit_id <> '' ORDER BY id DESC LIMIT 1"
    return next((int(number) for (number,) in db.execute(query).fetchall()), 0)


def note_use(db: sqlite3.Connection) -> None:
    """For a run whose plan may name no forge, and for which the operator has used one."""
    run.put(db, "used_forge", True)


def was_used(db: sqlite3.Connection) -> bool:
    return bool(run.get(db, "used_forge"))


def note_pull_request(db: sqlite3.Connection, opened: PullRequest) -> None:
    """In one statement, since a daemon may be writing the rest of the run's memory.

    A daemon that follows the pull request then publishes again: only its report says that the run is whole, and so
    closes the issue.
    """
    update = """UPDATE run
                   SET value = json_remove(json_set(value, '$.pull_request', json(?)),
                                           '$.forge.tried', '$.forge.published')
                 WHERE key = 'memory'"""
    db.execute(update, (json.dumps(opened),))
