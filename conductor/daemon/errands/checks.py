"""Runs `setup` and checks."""

import itertools
import zlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from anyio import to_thread

from conductor.daemon.errands.context import Context
from conductor.daemon.turn.mail import Errand, Mail
from conductor.plan.model import Task
from conductor.policy import classify
from conductor.policy.events import Checked
from conductor.policy.facts import Failure, Outcome
from conductor.sessions.jobs import Job, failed_command, shell
from conductor.store import run, schedule
from musician.states import CONDUCTOR

ROOT = "root"  # stands for the tree, in the shared workspace


async def set_up(context: Context, errand: Errand, workspace: Path) -> Failure | None:
    commands = context.settings.setup
    purpose = f"setup {zlib.crc32(repr(commands).encode()):08x}"
    # In a worktree, whether `setup` has run is the worktree's to say.
    outcome = await context.sessions.earlier(errand, purpose) if context.shared else None
    outcome = outcome or await context.sessions.run(errand, purpose, Job("setup", workspace, shell(*commands)))
    failure = _failure("SetupFailed", commands, outcome)
    if not failure and not context.shared:
        await to_thread.run_sync(context.worktrees.mark_set_up, workspace)
    return failure


@dataclass
class Trial:
    """Checks on one tree. A worktree is made ready only for a check that has no result yet."""

    context: Context
    errand: Errand
    commit: str
    tree: str
    workspace: Path | None = None
    used: bool = False  # a check has run there, and may have changed files

    async def check(self, commands: Sequence[str], task: Task | None) -> Checked:
        tried = self._name_of(commands, task)
        if not commands:
            return Checked(tried, None)
        purpose = f"{self.errand.kind} {await self._occasion()} {tried}"
        outcome = await self.context.sessions.earlier(self.errand, purpose)
        if not outcome:
            if (self.used or not self.workspace) and (failure := await self.prepare()):
                return Checked(tried, failure)
            assert self.workspace
            self.used = True
            outcome = await self.context.sessions.run(
                self.errand, purpose, Job("check", self.workspace, shell(*commands), task=task)
            )
        return Checked(tried, _failure("CheckFailed", commands, outcome), outcome.exit.seconds)

    async def check_plan(self, *, trust_green: bool = True) -> Checked:
        """Gives the result of the check that the plan has by then, should it be amended meanwhile."""
        while True:
            commands = self.context.settings.check
            tried = self._name_of(commands, None)
            if trust_green and (await self.context.db.read(run.memory)).green == tried:
                return Checked(tried, None)
            result = await self.check(commands, None)
            if tried == self._name_of(self.context.settings.check, None):
                return result

    async def _occasion(self) -> int | None:
        """What tells this check from an earlier one that was filed alike, and whose result no longer holds."""
        if self.errand.request:
            return self.errand.request.id
        if self.context.shared and not self.errand.facts:
            return await self.context.db.read(schedule.latest_move)
        return None

    def _name_of(self, commands: Sequence[str], task: Task | None) -> str:
        """A result holds for one tree, and for all that decides how it is checked."""
        settings = self.context.settings
        how = (tuple(commands), task and task.workdir, settings.workdir, settings.setup)
        return f"{self.tree} {zlib.crc32(repr(how).encode()):08x}"

    async def prepare(self) -> Failure | None:
        context = self.context
        if context.shared:
            self.workspace = context.plan.root
            return None
        if not self.workspace:
            # A check that was adopted, or is still being ended, keeps its worktree.
            taken = await context.db.read(schedule.workspaces_in_use) | context.leased
            paths = (context.files.worktrees / f"check-{number}" for number in itertools.count(1))
            self.workspace = next(path for path in paths if str(path) not in taken)
            context.leased.add(str(self.workspace))
        opened = await to_thread.run_sync(context.worktrees.open_for_check, self.workspace, self.commit)
        return await set_up(context, self.errand, self.workspace) if opened.needs_setup else None


@asynccontextmanager
async def trial(context: Context, errand: Errand, commit: str = ROOT, tree: str = ROOT) -> AsyncIterator[Trial]:
    async with context.check_slots:
        opened = Trial(context, errand, commit, tree)
        try:
            yield opened
        finally:
            context.leased.discard(str(opened.workspace))


async def gate(context: Context, errand: Errand) -> None:
    """The plan's check, at the end of a phase or of the run. Its result is dropped if any task has moved meanwhile."""
    latest_move = await context.db.read(schedule.latest_move)
    commit = tree = ROOT
    if not context.shared:
        commit = await to_thread.run_sync(context.repository.tip)
        tree = await to_thread.run_sync(context.repository.tree_of, commit)
    async with trial(context, errand, commit, tree) as checks:
        result = await checks.check_plan()
    await context.deliver(Mail(CONDUCTOR, result, latest_move))


def _failure(name: str, commands: Sequence[str], outcome: Outcome) -> Failure | None:
    failure = classify.of_outcome(outcome, failed_command(commands, outcome))
    return failure and replace(failure, name=name, type="recoverable")
