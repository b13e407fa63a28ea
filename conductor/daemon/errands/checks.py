"""Runs `setup` and checks."""

import itertools
import zlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from anyio import to_thread

from conductor.daemon.attendance import Sessions
from conductor.daemon.turn.mail import Errand
from conductor.policy import classify
from conductor.policy.errands import Check
from conductor.policy.facts import CheckResult, Failure, Outcome
from conductor.sessions.jobs import Job, failed_command, shell
from conductor.store import checks, schedule
from conductor.store.database import Database
from conductor.workspace.worktrees import Worktrees


async def set_up(sessions: Sessions, worktrees: Worktrees | None, errand: Errand, workspace: Path) -> Failure | None:
    commands = errand.run.settings.setup
    purpose = f"setup {zlib.crc32(repr(commands).encode()):08x}"
    # A worktree keeps its own record of whether `setup` has run, so an earlier session's result is of no use there.
    run = sessions.run if worktrees else sessions.run_once
    outcome = await run(errand, purpose, Job("setup", workspace, shell(*commands)))
    failure = _failure("SetupFailed", commands, outcome)
    if worktrees and not failure:
        await to_thread.run_sync(worktrees.mark_set_up, workspace)
    return failure


class Checker:
    def __init__(self, db: Database, sessions: Sessions, folder: Path) -> None:
        """`folder` holds the run's worktrees."""
        self._db = db
        self._sessions = sessions
        self._folder = folder
        self._leased: set[str] = set()

    async def check(self, errand: Errand, worktrees: Worktrees | None, order: Check) -> CheckResult:
        """A workspace is made ready only for a check that has no result yet."""
        owner = order.task.id if order.task else None
        result = CheckResult(owner, order.commands, order.terms, order.commit, order.tree)
        purpose = f"check {order.tree} {order.terms} {order.occasion}".strip()
        outcome = await self._sessions.earlier(errand, purpose)
        if not outcome:
            async with self.workspace(errand, worktrees, order.commit) as (workspace, fresh, failure):
                if failure:
                    return replace(result, failure=failure)
                job = Job("check", workspace, shell(*order.commands), task=order.task)
                outcome = await self._sessions.run(errand, purpose, job)
            result = replace(result, fresh=fresh)
        return replace(
            result,
            failure=_failure("CheckFailed", order.commands, outcome),
            seconds=outcome.exit.seconds,
            session_id=outcome.session.id,
            alone=await self._db.read(checks.ran_alone, outcome.session.id),
        )

    @asynccontextmanager
    async def workspace(
        self, errand: Errand, worktrees: Worktrees | None, commit: str
    ) -> AsyncIterator[tuple[Path, bool, Failure | None]]:
        """Lends one that holds the commit. Also says whether it is new, and how `setup` failed there."""
        if not worktrees:
            yield errand.plan.root, False, None
            return
        # A check that was adopted, or is still being ended, keeps its worktree.
        taken = await self._db.read(schedule.workspaces_in_use) | self._leased
        paths = (self._folder / f"check-{number}" for number in itertools.count(1))
        path = next(path for path in paths if str(path) not in taken)
        self._leased.add(str(path))
        try:
            fresh = not path.exists()
            opened = await to_thread.run_sync(worktrees.open_for_check, path, commit)
            yield path, fresh, await set_up(self._sessions, worktrees, errand, path) if opened.needs_setup else None
        finally:
            self._leased.discard(str(path))


def _failure(name: str, commands: Sequence[str], outcome: Outcome) -> Failure | None:
    failure = classify.of_outcome(outcome, failed_command(commands, outcome))
    return failure and replace(failure, name=name, type="recoverable")
