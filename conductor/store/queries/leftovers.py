"""What a run still needs of its workspaces and logs, for `clean`."""

import sqlite3
from typing import NamedTuple

from conductor.store.queries.reading import column

# The next daemon takes these up where they are, so their worktrees and logs must stay.
_IN_FLIGHT = """(session_id IS NOT NULL OR state IN ('verifying', 'error', 'exited', 'escalated')
                 OR external AND state IN ('watching', 'fix_proposed', 'exit_requested')
                 OR task_id IN (SELECT task_id FROM sessions WHERE ended_at IS NULL)) AND position IS NOT NULL"""


class Work(NamedTuple):
    task_id: str
    workspace: str | None
    in_flight: bool


def work(db: sqlite3.Connection) -> list[Work]:
    return [Work(*row) for row in db.execute(f"SELECT task_id, workspace, {_IN_FLIGHT} FROM orchestration_tasks")]


def sessions_with_spare_logs(db: sqlite3.Connection, *, of_unfinished_tasks: bool) -> list[str]:
    query = f"""SELECT session_id FROM sessions WHERE ended_at IS NOT NULL AND task_id IN (
                    SELECT task_id FROM orchestration_tasks
                     WHERE settled OR position IS NULL OR ? AND NOT ({_IN_FLIGHT}))"""
    return column(db, query, of_unfinished_tasks)
