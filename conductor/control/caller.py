"""Who may steer a run: anyone but its own agents.

This guards against an agent's mistake. One that is set on steering can still write to the database.
"""

import os
import sqlite3
from contextlib import closing, suppress

from conductor.refusal import Refusal
from conductor.store.files import RunFiles
from conductor.store.queries import steering
from musician import processes
from musician.protocol import connect


def require_operator(files: RunFiles) -> None:
    if _is_copyist(files) or _is_agent(files):
        raise Refusal(
            "You are one of this run's agents, and only its operator may steer it. "
            'If your task needs a person, run `musician error "NeedsOperator: YOUR QUESTION"`.'
        )


def _is_copyist(files: RunFiles) -> bool:
    """The Copyist works before there is a database, so only its environment shows what it is."""
    root = os.environ.get("CONDUCTOR_ROOT")
    return os.environ.get("CONDUCTOR_ROLE") == "copyist" and bool(root and files.db.is_relative_to(root))


def _is_agent(files: RunFiles) -> bool:
    """Goes by the session's id, or else by the process's ancestors, since some agents hide their variables."""
    # Every version of the database has these columns. One that is missing or damaged can tell nothing.
    with suppress(sqlite3.Error), closing(connect(files.db, mode="ro")) as db:
        if steering.is_agents_session(db, os.environ.get("CONDUCTOR_SESSION_ID", "")):
            return True
        agents = set(steering.live_agents(db))
        return bool(agents) and any(processes.identify(pid) in agents for pid in _forebears())
    return False


def _forebears() -> set[int]:
    """This process, its ancestors, and the leaders of their sessions."""
    line: dict[int, int] = {}
    pid = os.getpid()
    while pid not in line and (process := processes.look_up(pid)):
        line[pid], pid = process.session, process.parent
    return {*line, *line.values()}
