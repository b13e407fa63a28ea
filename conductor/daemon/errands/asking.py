"""Puts a question to an agent in a helper role, until there is an answer that can be used."""

import shutil
import sqlite3
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import anyio
from anyio import to_thread

from conductor.agents import prompts
from conductor.agents.answers import WrongAnswer
from conductor.agents.registry import adapter_for
from conductor.daemon.attendance import Sessions
from conductor.daemon.turn.mail import Errand
from conductor.plan.problems import PlanError
from conductor.policy import limits
from conductor.policy.facts import Outcome
from conductor.policy.failures import classify, retry
from conductor.policy.failures.retry import Setback
from conductor.sessions.jobs import Job
from conductor.sessions.retrying import persist
from conductor.store import run, sessions
from conductor.store.database import Database
from conductor.workspace.files import throwaway_copy

T = TypeVar("T")
Prepare = Callable[[Job], Awaitable[Job]]


@dataclass
class Asker:
    db: Database
    sessions: Sessions
    folder: Path  # for copies of a workspace
    next_turn: Callable[[], Awaitable[None]]
    parked: dict[str, Sequence[str]] = field(default_factory=dict)  # tasks whose errand waits, and for which agents

    async def ask(
        self,
        errand: Errand,
        chain: Sequence[str],
        job: Job,
        understand: Callable[[Outcome], Awaitable[T]],
        before_each: Callable[[str, str], Awaitable[None]] | None = None,
        *,
        occasion: str = "",
        prepare: Prepare | None = None,
    ) -> T | Setback:
        """`understand` raises WrongAnswer or PlanError for an answer that the agent should mend.

        `occasion` tells this question from others in the same role. `prepare` is called before each new session.
        """
        tries: list[Setback] = []
        prompt = job.prompt

        async def attempt() -> T | Setback:
            nonlocal prompt
            purpose = f"{job.role} {len(tries) + 1} {occasion}".strip()
            if before_each:
                await before_each(purpose, tries[-1].why if tries else prompt)
            outcome = await self.run_agent(errand, purpose, chain, replace(job, prompt=prompt), prepare)
            setback = retry.of_helper(outcome)
            if not setback:
                try:
                    return await understand(outcome)
                except (WrongAnswer, PlanError) as error:
                    setback = Setback("bad_answer", str(error))
                    prompt = prompts.again(job.prompt, setback.why)
            tries.append(setback)
            return setback

        return await persist(attempt, errand.relaunches, errand.run.settings.backoff)

    async def run_agent(
        self, errand: Errand, purpose: str, chain: Sequence[str], job: Job, prepare: Prepare | None = None
    ) -> Outcome:
        """Runs the job until an agent gets through it.

        An agent's own trouble spends no try: the next in the chain runs.
        """
        outcome = await self.sessions.earlier(errand, purpose)
        while not outcome or classify.trouble_of(outcome):
            assigned = replace(job, agent=await self._available(errand, chain))
            outcome = await self._run(errand, purpose, await prepare(assigned) if prepare else assigned)
        return outcome

    async def _run(self, errand: Errand, purpose: str, job: Job) -> Outcome:
        assert job.agent
        if not job.read_only or adapter_for(errand.run.settings.agent_named(job.agent)).reads_only:
            return await self.sessions.run(errand, purpose, job)
        copy = self.folder / f"copy-{errand.move_id}"
        await to_thread.run_sync(shutil.rmtree, copy, True)
        try:
            await to_thread.run_sync(throwaway_copy, job.workspace, copy)
            if job.attachment:  # some agents can read nothing outside their folder
                inside = copy / f"conductor-{job.attachment.name}"
                await to_thread.run_sync(shutil.copyfile, job.attachment, inside)
                job = replace(job, prompt=job.prompt.replace(str(job.attachment), str(inside)))
            return await self.sessions.run(errand, purpose, replace(job, workspace=copy))
        finally:
            with anyio.CancelScope(shield=True):
                await to_thread.run_sync(shutil.rmtree, copy, True)

    async def _available(self, errand: Errand, chain: Sequence[str]) -> str:
        def choose(db: sqlite3.Connection) -> str | None:
            facts = replace(errand.run, now=time.time(), holds=run.holds(db))
            return limits.helper_agent(chain, sessions.calling(db), facts)

        try:
            while not (agent := await self.db.read(choose)):
                self.parked[errand.task_id] = chain
                await self.next_turn()
            return agent
        finally:
            self.parked.pop(errand.task_id, None)
