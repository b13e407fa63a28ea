"""The daemon: takes a turn whenever something has happened, and sets off what each turn asks for."""

import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import anyio

from conductor.daemon import changes, upkeep, wakefulness
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.dispatch import Dispatcher
from conductor.daemon.turn.engine import Engine
from conductor.daemon.turn.mail import Effects, Errand, Inputs, Key, Mail, Opening
from conductor.log import log
from conductor.plan.model import Plan
from conductor.policy.actions import Finish
from conductor.policy.errands import Visit
from conductor.policy.events import Request
from conductor.sessions.host import Host
from conductor.store.database import Database
from conductor.store.files import RunFiles
from conductor.workspace.repository import Repository
from musician.clock import AwakeClock
from musician.states import CONDUCTOR, State

_IN_PASSING = (State.WATCHING, State.VERIFYING)


@dataclass
class _Running:
    errand: Errand
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    done: bool = False


@dataclass
class _Letter:
    mail: Mail
    read: anyio.Event = field(default_factory=anyio.Event)


class Daemon:
    def __init__(
        self,
        db: Database,
        files: RunFiles,
        host: Host,
        engine: Engine,
        reread: Callable[[], Plan],
        notify: Callable[[Mapping[str, Any]], None],
        on_turn: Callable[[Effects], None],
    ) -> None:
        self._db, self._files, self._host, self._engine = db, files, host, engine
        self._reread, self._notify, self._on_turn = reread, notify, on_turn
        # Often enough to see a heartbeat go stale, and seldom enough to cost nothing.
        self._clock = AwakeClock(max(0.05, min(engine.plan.settings.stale_after / 10, 2)))
        self._inbox: list[_Letter] = []
        self._errands: dict[Key, _Running] = {}
        self._woken, self._turned = anyio.Event(), anyio.Event()
        self._pulse_at = 0.0
        self._shortage: str | None = None
        self._folders = [files.folder] + ([files.worktrees] if engine.plan.settings.workspace == "worktree" else [])

    async def run(self, opening: Opening) -> Finish:
        engine = self._engine
        async with anyio.create_task_group() as group:
            self._group = group
            self._sessions = Sessions(self._db, self._files, self._host, group, lambda: engine.plan, self._deliver)
            repository = Repository(engine.plan.root, engine.plan.settings.name)
            self._dispatcher = Dispatcher(
                self._db, self._files, self._host, self._sessions, repository, self._next_turn, self._reread
            )
            if engine.attending:  # a command that stands in for the daemon leaves its caller's signals alone
                group.start_soon(self._stop_on_signals)
            effects = await self._turn(opening)
            group.start_soon(changes.watch, self._files.db, lambda: engine.cursor, self._wake)
            group.start_soon(upkeep.keep_up, self._db, self._files, engine)
            if engine.attending:
                group.start_soon(wakefulness.keep_awake, lambda: self._must_stay_awake(effects))
            while not effects.finish:
                until = min(self._pulse_at, effects.wake_at or self._pulse_at)
                with anyio.move_on_after(until - self._clock.now()):
                    await self._woken.wait()
                effects = await self._turn(None)
            group.cancel_scope.cancel()
        assert effects.finish
        return effects.finish

    def _must_stay_awake(self, effects: Effects) -> bool:
        """A timer counts as work: a sleeping machine would miss the end of a usage limit."""
        errands = [each for each in self._errands.values() if not isinstance(each.errand.work, Visit)]
        has_work = errands or self._sessions.spawned or effects.performances or effects.wake_at is not None
        return self._engine.plan.settings.keep_awake and bool(has_work)

    async def _turn(self, opening: Opening | None) -> Effects:
        self._woken = anyio.Event()
        letters, self._inbox = self._inbox, []
        self._errands = {key: running for key, running in self._errands.items() if not running.done}
        awake = self._clock.now()
        if pulse := awake >= self._pulse_at:
            self._pulse_at = awake + self._clock.tick
            self._db.check_file()
            self._shortage = upkeep.shortage(self._folders)
        inputs = Inputs(
            time.time(),
            awake,
            mail=[letter.mail for letter in letters],
            errands=set(self._errands),
            parked=dict(self._dispatcher.asker.parked),
            spawned=set(self._sessions.spawned),
            pulse=pulse,
            shortage=self._shortage,
            opening=opening,
        )

        effects = await self._db.transact(self._engine.turn, inputs)

        self._set_off(effects)
        for letter in letters:
            letter.read.set()
        self._turned.set()
        self._turned = anyio.Event()
        return effects

    def _set_off(self, effects: Effects) -> None:
        if effects.adopted or effects.performances:
            musicians = self._dispatcher.musicians(self._engine.plan)
            for session in effects.adopted:
                self._sessions.attend(session, None, musicians.keep_work if session.role == "musician" else None)
            for performance in effects.performances:
                self._sessions.attend(performance.session, partial(musicians.prepare, performance), musicians.keep_work)
        for session_id in effects.ending:
            self._sessions.end(session_id)
        for running in self._errands.values():
            if not effects.still_wants(running.errand):
                running.scope.cancel()
        for key, errand in effects.errands.items():
            if key not in self._errands:  # otherwise it is asked for again, once the one that runs is gone
                self._errands[key] = _Running(errand)
                self._group.start_soon(self._run_errand, self._errands[key])
        for entry in effects.entries:
            level = log.debug if entry.event in _IN_PASSING else log.info
            level(entry.event, task=entry.task_id, detail=entry.detail[:2000])
        for notice in effects.notices:
            self._notify(notice)
        self._on_turn(effects)

    async def _run_errand(self, running: _Running) -> None:
        errand, result = running.errand, None
        log.debug("errand started", errand=errand.name, task=errand.task_id)
        with running.scope:
            result = await self._dispatcher.carry_out(errand)
        running.done = True
        self._post(Mail(errand.task_id, result, errand))

    async def _stop_on_signals(self) -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async for _ in signals:
                self._post(Mail(CONDUCTOR, Request("stop")))

    def _post(self, mail: Mail) -> _Letter:
        self._inbox.append(_Letter(mail))
        self._wake()
        return self._inbox[-1]

    async def _deliver(self, mail: Mail) -> None:
        """Returns once what follows from it is committed."""
        await self._post(mail).read.wait()

    async def _next_turn(self) -> None:
        await self._turned.wait()

    def _wake(self) -> None:
        self._woken.set()
