"""Keeps the loop going when its database is swept away, or fails it for a moment.

A turn that fails has changed the engine's memory, which no rollback undoes. So the loop begins again as after a kill:
with a new engine, the plan as it was last committed, and the sessions that are alive.
"""

import sqlite3
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import anyio

from conductor.daemon.loop import Daemon
from conductor.daemon.turn.engine import Engine
from conductor.daemon.turn.mail import Effects, Opening
from conductor.log import log
from conductor.plan.model import Plan
from conductor.policy.actions import Finish
from conductor.sessions.host import Host
from conductor.store.database import Database
from conductor.store.files import RunFiles
from conductor.store.sweeping import put_back_from
from musician.protocol import is_busy

_PUT_BACK = "the database was deleted, as by `git clean`, and has been put back whole"
# So many failures within so many seconds halt the run. The pause lets a passing fault pass.
_FAILURES, _WITHIN, _PAUSE = 3, 600, 0.5


class ResumingLoop:
    def __init__(
        self,
        plan: Plan,
        files: RunFiles,
        host: Host,
        opening: Opening | None,
        reread: Callable[[], Plan],
        on_turn: Callable[[Effects], None],
    ) -> None:
        self.plan = plan
        self._files, self._host, self._opening = files, host, opening
        self._reread, self._on_turn = reread, on_turn
        self._is_stopping = False
        self._failed_at: list[float] = []

    async def run(self, notify: Callable[[Plan, Mapping[str, Any]], None]) -> Finish:
        while True:
            async with Database(self._files.db) as db:
                try:
                    finish = await self._attend(db, notify)
                    await db.read(put_back_from, self._files)
                    return finish
                except* sqlite3.Error as errors:
                    error = first_of(errors)
                    if await db.read(put_back_from, self._files):
                        self._tell(_PUT_BACK)
                    elif self._may_pass(error):
                        log.warning("the loop begins again", error=repr(error))
                        self._tell(f"a call to the database failed ({error}), and the run goes on")
                        await anyio.sleep(_PAUSE)
                    else:
                        raise

    async def _attend(self, db: Database, notify: Callable[[Plan, Mapping[str, Any]], None]) -> Finish:
        engine = Engine(self.plan, self._files, host=self._host.name, attending=self._opening is not None)

        def on_turn(effects: Effects) -> None:
            self.plan, self._is_stopping = engine.plan, effects.stopping
            self._opening = self._opening and Opening(self._opening.flags)  # --from and the like are carried out
            self._on_turn(effects)

        daemon = Daemon(db, self._files, self._host, engine, self._reread, lambda n: notify(engine.plan, n), on_turn)
        return await daemon.run(self._opening or Opening())

    def _may_pass(self, error: BaseException) -> bool:
        """Not damage, nor a lock that was waited for already. To begin again would also call off a stop."""
        now = time.monotonic()
        self._failed_at = [*(then for then in self._failed_at if now - then < _WITHIN), now]
        is_passing = isinstance(error, sqlite3.OperationalError) and not is_busy(error)
        return is_passing and not self._is_stopping and len(self._failed_at) < _FAILURES

    def _tell(self, notice: str) -> None:
        self._opening = self._opening and replace(self._opening, notices=[*self._opening.notices, notice])


def first_of(error: BaseException) -> BaseException:
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
