"""Tells the operator of a check that has gone idle. Its session notes that in its log, which a node sends home too."""

from pathlib import Path

import anyio

from conductor.agents.events import end_of
from conductor.store import journal
from conductor.store.database import Database
from musician.signs import IDLE_CHECK
from musician.spec import OUTPUT

_LOOK_EVERY = 5


async def warn_if_idle(db: Database, task_id: str, folder: Path) -> None:
    """Runs until it has warned, or is cancelled."""
    while IDLE_CHECK not in end_of(folder / OUTPUT, 4000):
        await anyio.sleep(_LOOK_EVERY)
    await db.transact(journal.note, task_id, "warning", IDLE_CHECK)
