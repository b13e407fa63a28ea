"""Sees each session through, from its committed row to its closed one."""

import errno
import sqlite3
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import anyio
from anyio.abc import TaskGroup

from conductor.daemon.idle_checks import warn_if_idle
from conductor.daemon.turn.mail import Errand, Mail
from conductor.log import log
from conductor.plan.model import Plan
from conductor.plan.secrets import secrets_of
from conductor.policy.events import Ended
from conductor.policy.facts import Failure, Outcome, Session
from conductor.policy.failures import classify, retry
from conductor.policy.failures.retry import Setback
from conductor.refusal import Refusal
from conductor.sessions.host import Host, Leash
from conductor.sessions.jobs import Job, lay_out, outcome_of
from conductor.sessions.retrying import persist
from conductor.store import forge, sessions, tasks
from conductor.store.database import Database
from conductor.store.files import RunFiles
from musician.spec import Exit, Record, is_full

Prepare = Callable[[], Awaitable[Job | Failure]]
Afterwards = Callable[[Outcome], Awaitable[str]]


@dataclass
class _Live:
    session: Session
    leash: Leash
    preparing: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    closed: anyio.Event = field(default_factory=anyio.Event)
    outcome: Outcome | None = None


class Sessions:
    def __init__(
        self,
        db: Database,
        files: RunFiles,
        host: Host,
        group: TaskGroup,
        plan: Callable[[], Plan],
        deliver: Callable[[Mail], Awaitable[None]],
    ) -> None:
        self._db = db
        self._files = files
        self._host = host
        self._group = group
        self._plan = plan
        self._deliver = deliver
        self._live: dict[str, _Live] = {}
        self.spawned: set[str] = set()

    def attend(self, session: Session, prepare: Prepare | None, afterwards: Afterwards | None = None) -> _Live:
        """Without `prepare`, adopts a session that runs already.

        `afterwards` saves a musician's work and gives its diff.
        """
        leash = Leash(self._plan().settings.grace, on_spawn=lambda: self.spawned.add(session.id))
        live = self._live[session.id] = _Live(session, leash)
        self._group.start_soon(self._see_through, live, prepare, afterwards)
        return live

    def end(self, session_id: str) -> None:
        if live := self._live.get(session_id):
            live.preparing.cancel()
            live.leash.end.set()

    def folder(self, session: Session) -> Path:
        return self._files.sessions / session.id

    async def quiet(self, role: str, task_id: str | None = None) -> None:
        """Waits until the sessions that are live in this role have ended: those of one task, or all."""
        for live in list(self._live.values()):
            if live.session.role == role and task_id in (None, live.session.task_id):
                await live.closed.wait()

    async def earlier(self, errand: Errand, purpose: str) -> Outcome | None:
        """The outcome of a session that this or an earlier daemon started for this purpose. Waits if it still runs."""
        session = await self._db.read(sessions.earlier, errand.task_id, errand.move_id, purpose)
        if session and (live := self._live.get(session.id)):
            await live.closed.wait()
            outcome = live.outcome
        elif session and (record := Record.read(self.folder(session))) and record.exit:
            outcome = await self._read(session, record.exit)
        else:
            return None
        return outcome if outcome and not retry.of_session(outcome) else None

    async def run_once(self, errand: Errand, purpose: str, job: Job) -> Outcome:
        """Takes the result of the session that was started for this purpose, if there is one."""
        return await self.earlier(errand, purpose) or await self.run(errand, purpose, job)

    async def run(self, errand: Errand, purpose: str, job: Job) -> Outcome:
        """Runs a session of any role but the musician's, again after a crash. The last crash becomes the outcome."""
        outcome: Outcome

        async def attempt() -> Outcome | Setback:
            nonlocal outcome
            outcome = await self._start(errand, purpose, job)
            if classify.was_interrupted(outcome) and outcome.exit.disk_full:
                raise OSError(errno.ENOSPC, "the disk is full")
            return retry.of_session(outcome) or outcome

        await persist(attempt, errand.relaunches, errand.run.settings.backoff)
        return outcome

    async def _start(self, errand: Errand, purpose: str, job: Job) -> Outcome:
        agent = self._plan().settings.agent_named(job.agent) if job.agent else None
        adapter = (agent.type or "command") if agent else None
        draft = Session(
            "", errand.task_id, job.role, job.agent, adapter, move_id=errand.move_id, workspace=str(job.workspace)
        )

        def insert(db: sqlite3.Connection) -> Session | None:
            if errand.facts and tasks.move_id_of(db, errand.task_id) != errand.move_id:
                return None
            return sessions.insert(db, draft, purpose, self._files.sessions, self._host.name)

        async def prepare() -> Job:
            return job

        await self._end_others(errand, job.role)
        await anyio.lowlevel.checkpoint()
        with anyio.CancelScope(shield=True):  # a row must not be left with nobody to attend it
            session = await self._db.transact(insert)
            live = session and self.attend(session, prepare)
        if not live:
            await anyio.sleep_forever()  # the task has moved on, so this errand is about to be cancelled
        assert live
        try:
            await live.closed.wait()
        except anyio.get_cancelled_exc_class():
            self.end(live.session.id)  # nobody wants its result any more
            raise
        assert live.outcome
        return live.outcome

    async def _end_others(self, errand: Errand, role: str) -> None:
        """Ends the task's other sessions, apart from its musician. The run as a whole has one check at a time."""
        for live in [each for each in self._live.values() if each.session.task_id == errand.task_id]:
            other = live.session.role
            if other != "musician" and (errand.facts or role == other == "check"):
                await self._db.transact(sessions.end, live.session.id, "stopped")
                self.end(live.session.id)
                await live.closed.wait()

    async def _see_through(self, live: _Live, prepare: Prepare | None, afterwards: Afterwards | None) -> None:
        session, folder = live.session, self.folder(live.session)
        async with anyio.create_task_group() as watching:
            if session.role == "check":
                watching.start_soon(warn_if_idle, self._db, session.task_id, folder)
            result = await self._launch(live, prepare) if prepare else await self._host.adopt(folder, live.leash)
            watching.cancel_scope.cancel()
        if isinstance(result, Failure):
            exit = Exit("unclaimed", disk_full=is_full(self._files.folder, Path(session.workspace).parent))
            event = Ended(Outcome(session, exit, result.summary), unprepared=result)
        else:
            outcome = await self._read(session, result)
            ran = session.id in self.spawned and result.how != "unclaimed"
            event = Ended(outcome, diff=await afterwards(outcome) if afterwards and ran else "")
        log.info(
            "session ended", session=session.id, task=session.task_id, role=session.role, **vars(event.outcome.exit)
        )
        self.spawned.discard(session.id)
        await self._deliver(Mail(session.task_id, event))
        live.outcome = event.outcome
        del self._live[session.id]
        live.closed.set()

    async def _launch(self, live: _Live, prepare: Prepare) -> Exit | Failure:
        session = live.session
        try:
            used_forge = await self._db.read(forge.was_used)
            job: Job | Failure | None = None
            with live.preparing:
                job = await prepare()
            if job is None or live.leash.end.is_set():
                return Exit("stopped")
            if isinstance(job, Failure):
                return job
            secrets = secrets_of(self._plan())
            job = replace(job, prompt=secrets.masked(job.prompt), guidance=secrets.masked(job.guidance))
            spec = lay_out(job, session, self.folder(session), self._plan(), self._files.db, used_forge=used_forge)
            log.debug(
                "session started", session=session.id, task=session.task_id, role=session.role, agent=session.agent
            )
            return await self._host.run(job, spec, live.leash)
        except (Refusal, OSError) as error:
            return Failure(
                "WorkspaceLost", "crash", f"the session could not be started: {error}", session_id=session.id
            )

    async def _read(self, session: Session, exit: Exit) -> Outcome:
        arguments = (session, exit, self.folder(session), self._plan())
        # An agent's log can be long. The end of a command's is read at once.
        outcome = await anyio.to_thread.run_sync(outcome_of, *arguments) if session.adapter else outcome_of(*arguments)
        return secrets_of(self._plan()).masked(outcome)
