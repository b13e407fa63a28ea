"""Runs `setup` and checks."""

import zlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import anyio
from anyio import to_thread

from conductor.daemon.attendance import Sessions
from conductor.daemon.turn.mail import Errand
from conductor.policy.errands import Check
from conductor.policy.facts import CheckResult, Failure, Outcome
from conductor.policy.failures import classify
from conductor.policy.landing.tallies import Tally, tallies_in
from conductor.sessions.jobs import Job
from conductor.sessions.scripts import failed_line, strict_shell, without_marks
from conductor.store import checks, schedule
from conductor.store.database import Database
from conductor.words import plain
from conductor.workspace.interface import Opened, Workspaces
from musician.spec import OUTPUT

_LONGEST_SUMMARY = 1000  # characters of a test runner's last line


async def set_up(
    sessions: Sessions, workspaces: Workspaces, errand: Errand, path: Path, opened: Opened
) -> Failure | None:
    """Runs `setup` in a workspace that has just been opened, if it needs that."""
    if not opened.needs_setup:
        return None
    commands = errand.run.settings.setup
    purpose = f"setup {zlib.crc32(repr(commands).encode()):08x}"
    run = sessions.run_once if opened.was_left_alone else sessions.run
    outcome = await run(errand, purpose, Job("setup", path, strict_shell(commands)))
    failure = _failure("SetupFailed", commands, outcome)
    await to_thread.run_sync(partial(workspaces.mark_set_up, path, has_failed=failure is not None))
    return failure


class Checker:
    def __init__(self, db: Database, sessions: Sessions) -> None:
        self._db = db
        self._sessions = sessions
        self._leased: set[str] = set()
        self._door = anyio.Lock()
        self._running: set[anyio.Event] = set()  # each is set when its check has ended

    async def check(self, errand: Errand, workspaces: Workspaces, order: Check) -> CheckResult:
        if order.purpose == "probe" and errand.run.settings.setup:
            return await self._probe(errand, workspaces, order)
        result = await self._run(errand, workspaces, order)
        if order.purpose == "recheck" and order.fresh and not result.failure:
            await self._discard_where_it_failed(workspaces, order)
        return result

    async def _probe(self, errand: Errand, workspaces: Workspaces, order: Check) -> CheckResult:
        """What `setup` left in a workspace may have made the check pass, or make it fail now. So both are tried."""
        where = await self._db.read(partial(checks.workspace_of, passed=True), order.tree, order.terms)
        result = await self._run(errand, workspaces, order, where)
        if not result.failure:
            return result
        return await self._run(errand, workspaces, replace(order, fresh=True, occasion=f"{order.occasion} fresh"))

    async def _discard_where_it_failed(self, workspaces: Workspaces, order: Check) -> None:
        """What is left there may be the cause, and would fail the next check too."""
        where = await self._db.read(partial(checks.workspace_of, passed=False), order.tree, order.terms)
        if where and await self._is_free(workspaces, where):
            self._leased.add(where)
            try:
                await to_thread.run_sync(workspaces.remove, Path(where))
            finally:
                self._leased.discard(where)

    async def _is_free(self, workspaces: Workspaces, path: str) -> bool:
        """A row may name a workspace of the project from which this one was copied."""
        return Path(path).parent == workspaces.path_for_check(()).parent and path not in await self._taken()

    async def _taken(self) -> set[str]:
        """A check that was adopted, or is still being ended, keeps its workspace."""
        return {*await self._db.read(schedule.workspaces_in_use), *self._leased}

    async def _run(self, errand: Errand, workspaces: Workspaces, order: Check, where: str | None = None) -> CheckResult:
        """Runs the check, unless a session has run it already. Only then is a workspace made ready for it."""
        owner = order.task.id if order.task else None
        result = CheckResult(owner, order.commands, order.terms, order.commit, order.tree)
        result = replace(result, purpose=order.purpose, fresh=order.fresh)
        purpose = f"check {order.tree} {order.terms} {order.occasion}".strip()
        outcome = await self._sessions.earlier(errand, purpose)
        if not outcome:
            loan = self.workspace(errand, workspaces, order.commit, fresh=order.fresh, preferred=where)
            async with self._admitted(alone=order.alone), loan as (workspace, fresh, failure):
                if failure:
                    return replace(result, failure=failure)
                job = Job("check", workspace, strict_shell(order.commands), task=order.task, is_fresh=fresh)
                outcome = await self._sessions.run(errand, purpose, job)
            result = replace(result, fresh=fresh)
        return replace(
            result,
            failure=_failure("CheckFailed", order.commands, outcome),
            seconds=outcome.exit.seconds,
            session_id=outcome.session.id,
            status=outcome.exit.status,
            timed_out=outcome.exit.how == "timeout",
            tallies=await to_thread.run_sync(_tallies_in, self._sessions.folder(outcome.session) / OUTPUT),
            alone=order.alone or await self._db.read(checks.ran_alone, outcome.session.id),
        )

    @asynccontextmanager
    async def _admitted(self, *, alone: bool) -> AsyncIterator[None]:
        """Waits until the check may run. One that must run alone waits for the others, and keeps new ones out."""
        async with self._door:
            if alone:
                for other in list(self._running):
                    await other.wait()
                await self._sessions.quiet("check")  # those that were adopted, or are being ended
                yield
                return
            ended = anyio.Event()
            self._running.add(ended)
        try:
            yield
        finally:
            self._running.discard(ended)
            ended.set()

    @asynccontextmanager
    async def workspace(
        self,
        errand: Errand,
        workspaces: Workspaces,
        commit: str,
        *,
        is_base: bool = False,
        fresh: bool = False,
        preferred: str | None = None,
    ) -> AsyncIterator[tuple[Path, bool, Failure | None]]:
        """Lends a workspace that holds the commit. Also yields whether it is new, and any failure of `setup` there."""
        if preferred and await self._is_free(workspaces, preferred):
            path = Path(preferred)
        else:
            path = workspaces.path_for_check(await self._taken(), fresh=fresh)
        self._leased.add(str(path))
        try:
            if fresh:
                await to_thread.run_sync(workspaces.remove, path)
            opened = await to_thread.run_sync(partial(workspaces.open_for_check, path, commit, is_base=is_base))
            yield path, opened.is_new, await set_up(self._sessions, workspaces, errand, path, opened)
        finally:
            self._leased.discard(str(path))


def _tallies_in(log: Path) -> tuple[Tally, ...]:
    """From the whole log, since some runners print a line for each test or package."""
    try:
        with log.open(encoding="utf-8", errors="replace") as file:
            return tallies_in(map(plain, iter(partial(file.readline, _LONGEST_SUMMARY), "")))
    except OSError:
        return ()


def _failure(name: str, commands: Sequence[str], outcome: Outcome) -> Failure | None:
    line = failed_line(commands, outcome.output)
    failure = classify.of_outcome(replace(outcome, output=without_marks(outcome.output)), line)
    return failure and replace(failure, name=name, type="recoverable")
