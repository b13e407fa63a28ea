"""The `sessions` table. A row is committed before its process is spawned, and closed once all of it is gone."""

import itertools
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from conductor.agents.adapter import Usage
from conductor.policy.facts import Ending, Outcome, Session
from conductor.value import Value
from musician.spec import OUTPUT
from musician.states import AWAITING_ANSWER, CONDUCTOR

_SESSION = """session_id, task_id, role, agent, adapter, claims_itself, ending, move_id, slot, workspace,
              total_usd, total_tokens"""


class Conversation(Value):
    id: str
    spent: Usage  # as its agent counts it


def live(db: sqlite3.Connection) -> list[Session]:
    return [Session(*row) for row in db.execute(f"SELECT {_SESSION} FROM sessions WHERE ended_at IS NULL")]


def calling(db: sqlite3.Connection) -> Counter[str]:
    """For each agent, its sessions that may be calling its provider. One that waits for an answer is not."""
    rows = db.execute(
        """SELECT sessions.agent, role, state FROM sessions JOIN orchestration_tasks USING (task_id)
            WHERE ended_at IS NULL AND sessions.agent IS NOT NULL"""
    )
    return Counter(agent for agent, role, state in rows if not (role == "musician" and state in AWAITING_ANSWER))


def by_id(db: sqlite3.Connection, session_id: str) -> Session:
    return Session(*db.execute(f"SELECT {_SESSION} FROM sessions WHERE session_id = ?", (session_id,)).fetchone())


def musician_of(db: sqlite3.Connection, task_id: str) -> Session | None:
    query = f"SELECT {_SESSION} FROM sessions WHERE task_id = ? AND ended_at IS NULL AND role = 'musician'"
    return next((Session(*row) for row in db.execute(query, (task_id,)).fetchall()), None)


def earlier(db: sqlite3.Connection, task_id: str, move_id: int, purpose: str) -> Session | None:
    """The newest session that ran, or still runs, for this very purpose, unless Conductor cut it short."""
    rows = db.execute(
        f"""SELECT {_SESSION} FROM sessions
             WHERE task_id = ? AND move_id = ? AND purpose = ? AND pid IS NOT NULL AND ending IS NULL
             ORDER BY number DESC LIMIT 1""",
        (task_id, move_id, purpose),
    ).fetchall()
    return Session(*rows[0]) if rows else None


def insert(db: sqlite3.Connection, draft: Session, purpose: str, folder: Path, host: str) -> Session:
    """Gives the draft its id and its slot."""
    number = db.execute("SELECT coalesce(max(number), 0) + 1 FROM sessions").fetchone()[0]
    taken = {slot for (slot,) in db.execute("SELECT slot FROM sessions WHERE ended_at IS NULL")}
    # The random part keeps apart the sessions of different runs, whose processes are told by their id.
    new = replace(
        draft, id=f"s{number}-{os.urandom(4).hex()}", slot=next(n for n in itertools.count() if n not in taken)
    )
    db.execute(
        """INSERT INTO sessions (number, session_id, task_id, role, agent, adapter, claims_itself, move_id, slot,
                                 workspace, total_usd, total_tokens, purpose, host, log_path)
           VALUES (:number, :id, :task_id, :role, :agent, :adapter, :claims_itself, :move_id, :slot,
                   :workspace, :total_usd, :total_tokens, :purpose, :host, :log_path)""",
        {**vars(new), "number": number, "purpose": purpose, "host": host, "log_path": str(folder / new.id / OUTPUT)},
    )
    return new


def void_unspawned(db: sqlite3.Connection) -> None:
    """Closes the rows that no process has entered. If one starts late, it finds its row closed and exits."""
    db.execute(
        "UPDATE sessions SET ended_at = datetime('now'), outcome = 'void' WHERE ended_at IS NULL AND pid IS NULL"
    )


def end(db: sqlite3.Connection, session_id: str, reason: Ending) -> None:
    db.execute(
        "UPDATE sessions SET ending = ? WHERE session_id = ? AND ended_at IS NULL AND ending IS NULL",
        (reason, session_id),
    )


def end_needless(db: sqlite3.Connection, *, stopping: bool) -> None:
    """Ends each check, helper role and hook whose task has changed state since it began."""
    db.execute(
        """UPDATE sessions SET ending = 'stopped'
            WHERE ended_at IS NULL AND ending IS NULL AND role <> 'musician'
              AND (? OR task_id <> ? AND move_id <> (
                       SELECT move_id FROM orchestration_tasks AS task WHERE task.task_id = sessions.task_id))""",
        (stopping, CONDUCTOR),
    )


def close(db: sqlite3.Connection, outcome: Outcome) -> None:
    reading, exit, session = outcome.reading, outcome.exit, outcome.session
    db.execute(
        """UPDATE sessions
              SET ended_at = strftime('%Y-%m-%d %H:%M:%f', 'now'), exit_status = ?, cost_usd = ?, tokens = ?,
                  conversation = ?, total_usd = ?, total_tokens = ?,
                  outcome = CASE WHEN pid IS NULL THEN 'void' WHEN ending = 'stale' THEN 'stale' ELSE ? END
            WHERE session_id = ?""",
        (
            exit.status,
            reading.usage.cost_usd,
            min(reading.usage.tokens, 2**62),
            reading.conversation,
            reading.running_total.cost_usd,
            min(reading.running_total.tokens, 2**62),
            exit.how,
            session.id,
        ),
    )


def beats(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT session_id, beats FROM sessions WHERE ended_at IS NULL").fetchall())


def conversation_for(db: sqlite3.Connection, task_id: str, agent: str | None) -> Conversation | None:
    """The one that a musician goes on with."""
    found = conversation_about(db, [task_id], agent)
    return found[0] if found else None


def conversation_about(
    db: sqlite3.Connection, task_ids: Sequence[str], agent: str | None
) -> tuple[Conversation, str] | None:
    """The newest of these tasks' conversations, if that agent held it, and the workspace in which it did."""
    rows = db.execute(
        """SELECT conversation, total_usd, total_tokens, sessions.agent, sessions.workspace
             FROM sessions JOIN orchestration_tasks USING (task_id)
            WHERE task_id IN (SELECT value FROM json_each(?))
              AND role = 'musician' AND conversation IS NOT NULL AND number > fresh_after
            ORDER BY number DESC LIMIT 1""",
        (json.dumps(task_ids),),
    ).fetchall()
    return next(((Conversation(row[0], Usage(row[1], row[2])), row[4]) for row in rows if row[3] == agent), None)


def prune(db: sqlite3.Connection, keep: int) -> Collection[str]:
    """Forget the logs of all but the newest sessions, unless their task still needs looking at."""
    old = """number <= (SELECT max(number) FROM sessions) - ? AND ended_at IS NOT NULL AND log_path IS NOT NULL
             AND task_id IN (SELECT task_id FROM orchestration_tasks WHERE settled OR position IS NULL)"""
    ids = [session_id for (session_id,) in db.execute(f"SELECT session_id FROM sessions WHERE {old}", (keep,))]
    db.execute(f"DELETE FROM sessions WHERE {old} AND task_id = ? AND role = 'hook'", (keep, CONDUCTOR))
    db.execute(f"UPDATE sessions SET log_path = NULL WHERE {old}", (keep,))
    return ids
