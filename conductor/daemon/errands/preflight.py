"""What is tried before anything is spent: the base, for a new run, and the agents, at each start."""

import os
from dataclasses import replace
from pathlib import Path

import anyio
from anyio import to_thread

from conductor.agents.adapter import Health
from conductor.daemon import branch
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.checks import Checker
from conductor.daemon.turn.mail import Errand
from conductor.plan.model import Plan
from conductor.policy import agents, examination, messages
from conductor.policy.errands import Check, check_of
from conductor.policy.events import Broke, Event, Examined, Prepared
from conductor.policy.facts import Failure
from conductor.refusal import Refusal
from conductor.sessions.host import Host
from conductor.store.files import RunFiles
from conductor.store.schema import companions
from conductor.value import Value
from conductor.words import some
from conductor.workspace.installs import install_made
from conductor.workspace.interface import Base, Workspaces
from conductor.workspace.project import suggest_commands
from conductor.workspace.repository import Repository


class BaseTrial(Value):
    sessions: Sessions
    checker: Checker
    workspaces: Workspaces
    files: RunFiles

    async def prepare(self, errand: Errand, check: Check | None, *, sets_up_remotely: bool) -> Event:
        plan = errand.plan
        base = await to_thread.run_sync(self.workspaces.try_base, plan.settings.base)
        warnings = [*await to_thread.run_sync(self._foreign_imports, plan), *_unseen(base, plan, self.files.db)]
        if plan.settings.setup and (failure := await self._set_up(errand, base, sets_up_remotely)):
            cure = "Mend the command, or name the ignored files that it needs under `copy`."
            return Broke(_refusal("`setup`", failure, cure, warnings))
        if plan.settings.setup and not errand.run.shared:
            problem = await to_thread.run_sync(install_made, plan.root, self.files.worktrees, os.environ)
            if problem:
                return Broke(problem)
        result = None
        if check:
            on_base = replace(check, commit=base.commit, tree=base.tree)
            result = await self.checker.check(errand, self.workspaces, on_base)
        if result and result.failure and not plan.settings.expect_red:
            return Broke(_refusal("The plan's check", result.failure, _likely_cure(plan), [*base.warnings, *warnings]))
        await to_thread.run_sync(branch.require_own, plan, self.files)  # another may have begun meanwhile
        await to_thread.run_sync(self.workspaces.begin, base, self.files.db)
        if plan.settings.uses_forge and not errand.run.shared:
            await to_thread.run_sync(Repository(plan.root, plan.settings.name).note_forge)
        return Prepared(result, (*base.warnings, *warnings, *_unverified(plan)))

    async def _set_up(self, errand: Errand, base: Base, remotely: bool) -> Failure | None:
        if remotely:  # a node runs it before any session, so an empty check tries it
            terms = check_of(None, errand.run.settings).terms
            empty = Check((":",), None, base.commit, base.tree, terms, "setup")
            failure = (await self.checker.check(errand, self.workspaces, empty)).failure
            return failure and replace(failure, message="it ran on a node")
        async with self.checker.workspace(errand, self.workspaces, base.commit, is_base=True) as (_, _, failure):
            return failure

    def _foreign_imports(self, plan: Plan) -> list[str]:
        """Raises Refusal where the run's checks could not be trusted."""
        checks = [*plan.settings.check, *(command for task in plan.tasks for command in task.check)]
        problem = self.workspaces.foreign_imports(os.environ) if checks else None
        if problem and not plan.settings.setup and not any("PYTHONPATH" in command for command in checks):
            raise Refusal(problem)
        return [problem] if problem else []


def _refusal(what: str, failure: Failure, cure: str, warnings: list[str]) -> str:
    headline = f"{what} fails before any task has run: {failure.message}"
    return messages.paragraphs(headline, failure.evidence, *(f"Note: {warning}" for warning in warnings), cure)


def _likely_cure(plan: Plan) -> str:
    cures = []
    if plan.settings.workspace == "worktree":
        cures.append(
            "It ran in a clean worktree: commit what it needs, and name ignored files such as .env under `copy`."
        )
        if plan.settings.setup:
            cures.append("It has only the dependencies that `setup` installs.")
        elif setup := suggest_commands(plan.root).setup:
            cures.append(f"Its dependencies are probably missing: try `setup: {setup}`.")
    return "\n".join([*cures, "If it is meant to fail until the tasks are done, set `expect_red: true`."])


def _unseen(base: Base, plan: Plan, db: Path) -> list[str]:
    files = [path for path in base.unseen if plan.root / path not in companions(db)]
    return [f"musicians will not see what is uncommitted: {some(files, 10)}"] if files else []


def _unverified(plan: Plan) -> list[str]:
    if plan.settings.check or (plan.tasks and all(task.check for task in plan.tasks)):
        return []
    command = suggest_commands(plan.root).check
    cure = f"add `check: {command}`" if command else "add a `check`"
    return [f"the plan has no check, so work lands unverified; {cure}"]


async def examine(host: Host, errand: Errand) -> Event:
    settings = errand.plan.settings
    names = agents.built_in(examination.agents_of(settings, errand.plan.tasks), settings)
    healths: dict[str, Health] = {}

    async def examine_one(name: str) -> None:
        healths[name] = await host.examine(settings.agent_named(name))

    async with anyio.create_task_group() as group:
        for name in examination.due(names, errand.run):
            group.start_soon(examine_one, name)
    return Examined(healths)
