"""Questions about all of the tasks. Those that each turn asks are answered from an index, in any size of plan."""

import heapq
import itertools
import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

from conductor.plan.model import Task
from conductor.policy.admission import Ready
from conductor.store.plans import parse

_UNDERWAY = """(state IN ('working', 'error', 'needs_review', 'review_approved', 'review_failed', 'exited', 'verifying')
                OR state IN ('watching', 'fix_proposed', 'exit_requested') AND (external OR session_id IS NOT NULL))
               AND position IS NOT NULL"""
# Must say the same as the index `tasks_ready`.
_READY = """state IN ('pending', 'watching', 'fix_proposed', 'exit_requested') AND unmet = 0 AND session_id IS NULL
            AND position IS NOT NULL AND (external = 0 OR state = 'pending')"""


def ready(db: sqlite3.Connection, phase: float | None, *, external: bool) -> Generator[Ready, None, None]:
    """In the order in which they should start: those that have run before come first."""

    def of_phase(number: float | None) -> Iterator[tuple[int, float, int, int, str, str | None]]:
        query = f"""SELECT claims = 0, priority, -chain, position, definition, agent
                      FROM orchestration_tasks INDEXED BY tasks_ready JOIN definitions USING (task_id)
                     WHERE {_READY} AND external = ? AND phase IS ?
                     ORDER BY claims = 0, priority, chain DESC, position"""
        # A cursor that is left half read would keep the log from being reset.
        with closing(db.execute(query, (external, number))) as rows:
            yield from map(tuple, rows)

    for *_, definition, agent in heapq.merge(*map(of_phase, {None, phase})):
        yield Ready(parse(definition), agent)


def underway(db: sqlite3.Connection) -> list[Task]:
    rows = db.execute(
        f"""SELECT definition FROM definitions WHERE task_id IN (
                SELECT task_id FROM orchestration_tasks WHERE {_UNDERWAY}
                UNION ALL SELECT task_id FROM sessions WHERE ended_at IS NULL AND role = 'musician')"""
    )
    return [parse(definition) for (definition,) in rows]


def stuck(db: sqlite3.Connection, most: int) -> list[str]:
    """Some of the tasks that are with the Repetiteur or the operator."""
    query = "SELECT task_id FROM orchestration_tasks WHERE state IN ('escalated', 'awaiting_operator') LIMIT ?"
    return [task_id for (task_id,) in db.execute(query, (most,))]


def self_reporting(db: sqlite3.Connection) -> list[str]:
    """The tasks whose owners write their own heartbeats."""
    rows = db.execute(
        f"""SELECT task_id FROM orchestration_tasks AS task
             WHERE {_UNDERWAY} AND session_id IS NOT NULL
               AND NOT EXISTS (SELECT 1 FROM sessions WHERE session_id = task.session_id AND NOT claims_itself)"""
    )
    return [task_id for (task_id,) in rows]


def unsettled(db: sqlite3.Connection) -> tuple[bool, float | None]:
    """Whether any task has yet to finish, and the lowest phase of those."""
    where = "FROM orchestration_tasks INDEXED BY tasks_unsettled WHERE settled = 0 AND position IS NOT NULL"
    found, phase = db.execute(f"SELECT EXISTS (SELECT 1 {where}), (SELECT min(phase) {where})").fetchone()
    return bool(found), phase


def needing_attention(db: sqlite3.Connection) -> list[str]:
    """Every task that a step could have something to say about."""
    rows = db.execute(
        """SELECT task_id FROM orchestration_tasks
            WHERE position IS NOT NULL AND state <> 'pending' AND NOT settled
           UNION SELECT task_id FROM sessions WHERE ended_at IS NULL AND role = 'musician'"""
    )
    return [task_id for (task_id,) in rows]


def started_dependants(db: sqlite3.Connection, task_id: str) -> list[str]:
    """The tasks that need this one, at any remove, and have run."""
    rows = db.execute(
        """WITH RECURSIVE behind (task_id) AS (
               SELECT task_id FROM needs WHERE needed = ?
               UNION SELECT needs.task_id FROM needs JOIN behind ON needed = behind.task_id)
           SELECT task_id FROM behind JOIN orchestration_tasks USING (task_id)
            WHERE state NOT IN ('pending', 'removed') AND skip_reason IS NOT 'operator' ORDER BY position""",
        (task_id,),
    )
    return [found for (found,) in rows]


def workspaces_in_use(db: sqlite3.Connection) -> set[str]:
    rows = db.execute(
        """SELECT workspace FROM orchestration_tasks WHERE workspace IS NOT NULL
           UNION SELECT workspace FROM sessions WHERE ended_at IS NULL"""
    )
    return {path for (path,) in rows}


def free_worktree(db: sqlite3.Connection, folder: Path, kept: int) -> str:
    """Beyond the newest `kept`, skipped tasks give up their worktrees. Their work stays under its ref."""
    db.execute(
        """UPDATE orchestration_tasks SET workspace = NULL WHERE task_id IN (
               SELECT task_id FROM orchestration_tasks INDEXED BY tasks_by_workspace
                WHERE workspace IS NOT NULL AND state = 'skipped' ORDER BY move_id DESC LIMIT -1 OFFSET ?)""",
        (kept,),
    )
    taken = workspaces_in_use(db)
    return next(path for number in itertools.count(1) if (path := str(folder / f"task-{number}")) not in taken)
