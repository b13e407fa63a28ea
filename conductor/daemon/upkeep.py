"""Duties beside the run: backups, old logs, and an eye on the machine's room."""

import os
import resource
import shutil
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
import psutil

from conductor.log import log
from conductor.refusal import Refusal
from conductor.store import backup, sessions
from conductor.store.files import RunFiles

if TYPE_CHECKING:
    from conductor.daemon.turn.engine import Engine
    from conductor.store.database import Database

LOW_DISK, LOW_MEMORY = 500_000_000, 200_000_000  # bytes, or LOW_SHARE of the whole if that is less
LOW_SHARE = 0.05
KEPT_SESSIONS = 2000  # in a run with a task pool, which has no end
_SHORTEST_PAUSE = 5
_FEWEST_FILES, _FILES_A_JOB = 64, 8  # a job's git command takes six for its pipes


async def keep_up(db: "Database", files: RunFiles, engine: "Engine") -> None:
    backed_up, pause = 0, _SHORTEST_PAUSE
    while True:
        await anyio.sleep(pause)
        if (cursor := engine.cursor) != backed_up:
            began = time.monotonic()
            await back_up(files)
            # However large the database, backups take a hundredth of the time.
            backed_up, pause = cursor, max(_SHORTEST_PAUSE, min(100 * int(time.monotonic() - began + 0.5), 600))
        if engine.plan.settings.task_pool:
            for session_id in await db.transact(sessions.prune, KEPT_SESSIONS):
                await anyio.to_thread.run_sync(shutil.rmtree, files.sessions / session_id, True)


async def back_up(files: RunFiles, *, final: bool = False) -> None:
    """A backup that cannot be written does not stop the run. One that shows the database to be damaged raises."""
    try:
        await anyio.to_thread.run_sync(backup.back_up_finally if final else backup.back_up, files)
    except (OSError, sqlite3.OperationalError) as error:
        log.warning("no backup could be taken", error=str(error))


def allow_open_files(jobs: int) -> None:
    """Raises this process's limit as far as the run may need it. On macOS it starts at only 256."""
    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _FEWEST_FILES + _FILES_A_JOB * jobs
    possible = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
    if possible < _FEWEST_FILES:
        raise Refusal(f"A run needs more than {ceiling} open files. Start it where `ulimit -n` allows {wanted}.")
    if limit != resource.RLIM_INFINITY and limit < possible:
        with suppress(ValueError, OSError):  # macOS has a further ceiling, which it does not report here
            resource.setrlimit(resource.RLIMIT_NOFILE, (possible, ceiling))


def shortage(folders: Iterable[Path]) -> str | None:
    """What the machine is short of. A figure that cannot be read holds nothing up."""
    for folder in folders:
        with suppress(OSError):
            disk = shutil.disk_usage(next(path for path in (folder, *folder.parents) if os.path.exists(path)))
            if disk.free < min(LOW_DISK, LOW_SHARE * disk.total):
                left = f"{disk.free / 1e6:.1f} MB is left for {folder}"
                return f"low disk: {left}. Nothing new starts until there is room."
    with suppress(Exception):  # psutil raises RuntimeError and others on a macOS that is newer than itself
        memory = psutil.virtual_memory()
        if memory.available < min(LOW_MEMORY, LOW_SHARE * memory.total):
            return f"low memory: {memory.available / 1e6:.0f} MB is left. Nothing new starts until there is more."
    return None
