"""Puts a question to an agent in a helper role, until there is an answer that can be used."""

import shutil
import sqlite3
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import anyio
from anyio import to_thread

from conductor.agents import prompts
from conductor.agents.answers import WrongAnswer
from conductor.agents.registry import adapter_for
from conductor.daemon.errands.context import Context
from conductor.daemon.turn.mail import Errand
from conductor.plan.problems import PlanError
from conductor.policy import classify, limits
from conductor.policy.facts import Outcome, RunFacts
from conductor.policy.ladder import TRIES, backoff
from conductor.sessions.jobs import Job
from conductor.store import run, sessions
from conductor.value import Value
from conductor.workspace.files import throwaway_copy

T = TypeVar("T")


class Unanswered(Value):
    why: str


async def ask(
    context: Context,
    errand: Errand,
    chain: Sequence[str],
    job: Job,
    understand: Callable[[Outcome], Awaitable[T]],
    before_each: Callable[[str, str], Awaitable[None]] | None = None,
) -> T | Unanswered:
    """`understand` raises WrongAnswer or PlanError for an answer that the agent should mend."""
    prompt, why = job.prompt, ""
    for attempt in range(TRIES):
        purpose = f"{job.role} {attempt + 1}"
        if before_each:
            await before_each(purpose, why or prompt)
        outcome = await run_agent(context, errand, purpose, chain, replace(job, prompt=prompt))
        if failure := classify.of_outcome(outcome):
            why = f"{failure.summary}\n{failure.evidence}".strip()
            if not classify.is_worth_retrying(failure, outcome):
                break
            if attempt + 1 < TRIES and failure.type == "transient":
                await anyio.sleep(max(backoff(context.settings.backoff, attempt, purpose), min(failure.delay, 3600)))
            continue
        try:
            return await understand(outcome)
        except (WrongAnswer, PlanError) as error:
            why = str(error)
            prompt = prompts.again(job.prompt, why)
    return Unanswered(why)


async def run_agent(context: Context, errand: Errand, purpose: str, chain: Sequence[str], job: Job) -> Outcome:
    """An agent's own trouble spends no try: this waits for it, or takes the chain's next."""
    outcome = await context.sessions.earlier(errand, purpose)
    while not outcome or classify.trouble_of(outcome):
        agent = await _available(context, errand, chain)
        if not job.read_only or adapter_for(context.settings.agent_named(agent)).reads_only:
            outcome = await context.sessions.run(errand, purpose, replace(job, agent=agent))
            continue
        copy = context.files.worktrees / f"copy-{errand.move_id}"
        await to_thread.run_sync(shutil.rmtree, copy, True)
        try:
            await to_thread.run_sync(throwaway_copy, job.workspace, copy)
            outcome = await context.sessions.run(errand, purpose, replace(job, agent=agent, workspace=copy))
        finally:
            with anyio.CancelScope(shield=True):
                await to_thread.run_sync(shutil.rmtree, copy, True)
    return outcome


async def _available(context: Context, errand: Errand, chain: Sequence[str]) -> str:
    def choose(db: sqlite3.Connection) -> str | None:
        return limits.helper_agent(chain, sessions.calling(db), RunFacts(context.settings, time.time(), run.holds(db)))

    if agent := await context.db.read(choose):
        return agent
    with context.parking(errand.task_id, chain):
        while not (agent := await context.db.read(choose)):
            await context.next_turn()
    return agent
