"""What is tried before anything is spent: the base, for a new run, and the agents, at each start."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import anyio
from anyio import to_thread

from conductor.agents.adapter import Trouble
from conductor.agents.registry import adapter_for
from conductor.daemon import branch
from conductor.daemon.errands.checks import ROOT, set_up, trial
from conductor.daemon.errands.context import Context
from conductor.daemon.turn.mail import Errand
from conductor.plan.model import Plan, Settings, Task
from conductor.policy import agents, messages
from conductor.policy.events import Broke, Event, Examined, Prepared
from conductor.policy.facts import Failure
from conductor.store.schema import companions
from conductor.words import some
from conductor.workspace import trees
from conductor.workspace.project import editable_install, suggest_commands, uncommitted_files


async def prepare(context: Context, errand: Errand) -> Event:
    plan, settings, repository = context.plan, context.settings, context.repository
    base = tree = ROOT
    warnings = []
    if not context.shared:
        base = await to_thread.run_sync(repository.resolve_base, settings.base)
        tree = await to_thread.run_sync(repository.tree_of, base)
        await to_thread.run_sync(trees.commit_as_user, plan.root, tree, "A trial of the key, if commits are signed")
        checks = [*settings.check, *(command for task in plan.tasks for command in task.check)]
        if checks and (problem := await to_thread.run_sync(editable_install, plan.root, os.environ)):
            if not settings.setup and not any("PYTHONPATH" in command for command in checks):
                return Broke(problem)
            warnings.append(problem)
        warnings += await to_thread.run_sync(_unseen_files, plan, context.files.db)

    check = None
    if settings.setup or settings.check:
        async with trial(context, errand, base, tree) as checking:
            failure = await checking.prepare()
            if settings.setup and context.shared:
                failure = await set_up(context, errand, plan.root)
            elif settings.setup and context.host.sets_up:  # before any session, so an empty check tries it
                failure = (await checking.check([":"], None)).failure
                failure = failure and replace(failure, message="it ran on a node")
            if failure:
                cure = "Mend the command, or name the ignored files that it needs under `copy`."
                return Broke(_refusal("`setup`", failure, cure, warnings))
            check = await checking.check_plan() if settings.check else None
    if check and check.failure and not settings.expect_red:
        return Broke(_refusal("The plan's check", check.failure, _likely_cure(plan), warnings))
    if not context.shared:
        await to_thread.run_sync(branch.require_own, repository, context.files)  # another may have begun meanwhile
        await to_thread.run_sync(repository.create_branch, base, str(context.files.db))
    return Prepared(check, (*warnings, *_unverified(plan)))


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


def _unseen_files(plan: Plan, db: Path) -> list[str]:
    given = {*plan.sources, *plan.documents}
    files = [
        path for path in uncommitted_files(plan.root) if path not in given and plan.root / path not in companions(db)
    ]
    return [f"musicians will not see what is uncommitted: {some(files, 10)}"] if files else []


def _unverified(plan: Plan) -> list[str]:
    if plan.settings.check or (plan.tasks and all(task.check for task in plan.tasks)):
        return []
    command = suggest_commands(plan.root).check
    cure = f"add `check: {command}`" if command else "add a `check`"
    return [f"the plan has no check, so work lands unverified; {cure}"]


def agents_of(settings: Settings, tasks: Iterable[Task]) -> list[str]:
    """Every agent that the run may call on."""
    names = [*settings.agent, *(name for task in tasks for name in task.agent)]
    for role in ("advisor", "reviewer", "repetiteur"):
        names += getattr(settings, role) or ()
    return list(dict.fromkeys(names))


def notices(plan: Plan) -> list[str]:
    """What a user should know at each start."""
    settings, said = plan.settings, list(plan.notes)
    if names := agents_of(settings, plan.tasks):
        said.append(
            f"agents: {', '.join(names)}. A musician may edit its workspace and run commands without asking, "
            "and cannot git push; helper roles only read"
        )
    unpriced = [name for name in names if not adapter_for(settings.agent_named(name)).prices]
    if unpriced and settings.budget_usd is not None:
        said.append(f"{', '.join(unpriced)} reports no price, so budget_usd cannot bound it; use budget_tokens")
    return said


async def examine(context: Context, errand: Errand) -> Event:
    troubles: list[tuple[str, Trouble]] = []

    async def examine_one(name: str) -> None:
        if trouble := (await context.host.examine(context.settings.agent_named(name))).trouble:
            troubles.append((name, trouble))

    async with anyio.create_task_group() as group:
        for name in agents.built_in(agents_of(context.settings, context.plan.tasks), context.settings):
            group.start_soon(examine_one, name)
    return Examined(tuple(troubles))
