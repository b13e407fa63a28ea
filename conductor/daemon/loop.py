"""The daemon: takes a turn whenever something has happened, and sets off what each turn asks for."""

import signal
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import anyio
from anyio.abc import TaskGroup

from conductor.daemon import changes, upkeep
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands import dispatch, musicians
from conductor.daemon.errands.context import Context
from conductor.daemon.turn.engine import Engine
from conductor.daemon.turn.mail import Effects, Errand, Inputs, Mail, Opening
from conductor.log import log
from conductor.plan.model import Plan
from conductor.policy.actions import Finish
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
    taken: bool = False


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
        self._errands: dict[tuple[str, str], _Running] = {}
        self._woken, self._turned = anyio.Event(), anyio.Event()
        self._pulse_at = 0.0
        self._shortage: str | None = None
        self._folders = [files.folder] + ([files.worktrees] if engine.plan.settings.workspace == "worktree" else [])

    async def run(self, opening: Opening) -> Finish:
        async with anyio.create_task_group() as group:
            context = self._context_in(group)
            group.start_soon(self._stop_on_signals)
            effects = await self._turn(context, group, opening)
            group.start_soon(changes.watch, self._files.db, lambda: self._engine.cursor, self._wake)
            group.start_soon(upkeep.keep_up, context)
            while not effects.finish:
                until = min(self._pulse_at, effects.wake_at or self._pulse_at)
                with anyio.move_on_after(until - self._clock.now()):
                    await self._woken.wait()
                effects = await self._turn(context, group, None)
            group.cancel_scope.cancel()
        assert effects.finish
        return effects.finish

    def _context_in(self, group: TaskGroup) -> Context:
        plan = self._engine.plan
        return Context(
            self._db,
            self._files,
            self._host,
            Sessions(self._db, self._files, self._host, group, lambda: self._engine.plan, self._deliver),
            self._engine,
            Repository(plan.root, plan.settings.name),
            self._deliver,
            lambda: self._turned.wait(),
            self._reread,
            anyio.CapacityLimiter(plan.settings.jobs),
        )

    async def _turn(self, context: Context, group: TaskGroup, opening: Opening | None) -> Effects:
        self._woken = anyio.Event()
        letters, self._inbox = self._inbox, []
        self._errands = {key: running for key, running in self._errands.items() if not running.done}
        awake = self._clock.now()
        if pulse := awake >= self._pulse_at:
            self._pulse_at = awake + self._clock.tick
            self._db.check_file()
            self._shortage = upkeep.shortage(self._folders)
        mail, spawned = [letter.mail for letter in letters], set(context.sessions.spawned)
        inputs = Inputs(
            time.time(), awake, mail, set(self._errands), dict(context.parked), spawned, pulse, self._shortage, opening
        )

        effects = await self._db.transact(self._engine.turn, inputs)

        self._set_off(effects, context, group)
        for letter, taken in zip(letters, effects.taken, strict=True):
            letter.taken = taken
            letter.read.set()
        self._turned.set()
        self._turned = anyio.Event()
        return effects

    def _set_off(self, effects: Effects, context: Context, group: TaskGroup) -> None:
        keep_work = partial(musicians.keep_work, context)
        for session in effects.adopted:
            context.sessions.attend(session, None, keep_work if session.role == "musician" else None)
        for performance in effects.performances:
            context.sessions.attend(performance.session, partial(musicians.prepare, context, performance), keep_work)
        for session_id in effects.ending:
            context.sessions.end(session_id)
        for running in self._errands.values():
            errand = running.errand
            if effects.stopping or effects.move_ids.get(errand.task_id, errand.move_id) != errand.move_id:
                running.scope.cancel()
        for errand in effects.errands:
            if errand.key not in self._errands:  # or it is asked for again, once the one that runs is gone
                self._errands[errand.key] = _Running(errand)
                group.start_soon(self._run_errand, context, self._errands[errand.key])
        context.check_slots.total_tokens = context.settings.jobs
        for entry in effects.entries:
            level = log.debug if entry.event in _IN_PASSING else log.info
            level(entry.event, task=entry.task_id, detail=entry.detail[:2000])
        for notice in effects.notices:
            self._notify(notice)
        self._on_turn(effects)

    async def _run_errand(self, context: Context, running: _Running) -> None:
        errand, result = running.errand, None
        log.debug("errand started", errand=errand.kind, task=errand.task_id)
        with running.scope:
            result = await dispatch.carry_out(context, errand)
        running.done = True
        self._post(Mail(errand.task_id, result, errand.move_id if errand.facts else None))

    async def _stop_on_signals(self) -> None:
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            async for _ in signals:
                self._post(Mail(CONDUCTOR, Request("stop")))

    def _post(self, mail: Mail) -> _Letter:
        self._inbox.append(_Letter(mail))
        self._wake()
        return self._inbox[-1]

    async def _deliver(self, mail: Mail) -> bool:
        letter = self._post(mail)
        await letter.read.wait()
        return letter.taken

    def _wake(self) -> None:
        self._woken.set()
