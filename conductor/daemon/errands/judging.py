"""Has criteria judged on the branch's tip: by their own commands, or by the critic."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import anyio
from anyio import to_thread

from conductor.agents import prompts
from conductor.agents.answers import Critique, WrongAnswer, parse_answer, schema_of
from conductor.agents.prompts import critic
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.asking import Asker
from conductor.daemon.errands.checks import Checker, set_up
from conductor.daemon.turn.mail import Errand
from conductor.policy import acceptance, messages
from conductor.policy.errands import Judge
from conductor.policy.events import Judged
from conductor.policy.facts import Outcome
from conductor.policy.failures.retry import Setback
from conductor.policy.rulings import Ruling, Verdict, digest
from conductor.refusal import Refusal
from conductor.sessions.jobs import Job
from conductor.store.database import Database
from conductor.store.queries import findings
from conductor.value import Value
from conductor.workspace import diffs
from conductor.workspace.change import Change
from conductor.workspace.interface import Workspaces

_DIFF_ROOM = 60_000  # characters of the prompt


class Judging(Value):
    db: Database
    sessions: Sessions
    asker: Asker
    checker: Checker
    workspaces: Workspaces
    path: Path  # of the critic's workspace

    async def judge(self, errand: Errand, order: Judge) -> Judged:
        if order.tries:
            rulings = await self._by_command(errand, order)
        elif order.critics:
            rulings = await self._by_critic(errand, order)
        else:
            rulings = acceptance.from_critic(order, {}, "", errand.run)
        return Judged(rulings, await to_thread.run_sync(self.workspaces.has_moved_from, order.commit))

    async def _by_command(self, errand: Errand, order: Judge) -> tuple[Ruling, ...]:
        for check in order.tries:
            result = await self.checker.check(errand, self.workspaces, check)
            if acceptance.is_final(result):
                break
        return acceptance.from_command(order, result, errand.run)

    async def _by_critic(self, errand: Errand, order: Judge) -> tuple[Ruling, ...]:
        opinions: dict[int, tuple[Verdict, str]] = {}  # an answer with gaps still counts for what it has

        async def understand(outcome: Outcome) -> None:
            opinions.update(_opinions_in(parse_answer(Critique, outcome.reading), len(errand.run.settings.accept)))
            if missing := [str(number) for number in order.terms if number not in opinions]:
                raise WrongAnswer(f"Your answer has no verdict on these criteria: {', '.join(missing)}.")

        async def prepare(job: Job) -> Job:
            return await self._open(errand, change, job)

        change = await to_thread.run_sync(self.workspaces.work_of_run, order.commit, errand.run.settings.base)
        prompt = await self._prompt(errand, order, change)
        job = Job("critic", self.path, prompt=prompt, schema=schema_of(Critique))
        occasion = digest(order.tree, order.terms)
        try:
            failed = await self.asker.ask(errand, order.critics, job, understand, occasion=occasion, prepare=prepare)
        finally:
            with anyio.CancelScope(shield=True), suppress(OSError, Refusal):  # `conductor clean` takes what is left
                await to_thread.run_sync(self.workspaces.throw_away, self.path)
        return acceptance.from_critic(order, opinions, failed.why if isinstance(failed, Setback) else "", errand.run)

    async def _prompt(self, errand: Errand, order: Judge, change: Change) -> str:
        shown = ""
        if change.paths:
            diff = await to_thread.run_sync(diffs.fitted, errand.plan.root, change.base, change.commit, _DIFF_ROOM)
            shown = prompts.change(diff.files, diff.shown, None)
        standing = await self.db.read(findings.standing)
        noticed = [f"{each.kind}, in {task_id}: {each}" for _, task_id, each in standing if each.kind != "accept"]
        return critic.critic(errand.run.settings, order.terms, order.earlier_faults, shown, noticed)

    async def _open(self, errand: Errand, change: Change, job: Job) -> Job:
        """Makes a new workspace for each of the critic's sessions, since an earlier one may have changed the files."""
        settings = errand.run.settings
        for role in ("critic", "setup"):  # one that was called off may still be ending there
            await self.sessions.quiet(role)
        await to_thread.run_sync(self.workspaces.throw_away, self.path)
        opened = await to_thread.run_sync(self.workspaces.open_throwaway, self.path, change.commit)
        job = replace(job, writable=self.workspaces.git_folders(self.path))
        if failure := await set_up(self.sessions, self.workspaces, errand, self.path, opened):
            return replace(job, prompt=critic.unprepared(job.prompt, settings, messages.account(failure)))
        if settings.setup and not opened.needs_setup:
            return replace(job, prompt=critic.unprepared(job.prompt, settings))
        return job


def _opinions_in(answer: Critique, total: int) -> Mapping[int, tuple[Verdict, str]]:
    """Refuses the whole answer if one number is wrong, since the others may be off too."""
    numbers = [opinion.number for opinion in answer.criteria]
    if len(set(numbers)) < len(numbers) or not all(1 <= number <= total for number in numbers):
        raise WrongAnswer(f"Give each criterion one verdict, under its number in the list, from 1 to {total}.")
    return {opinion.number: (opinion.verdict, opinion.evidence) for opinion in answer.criteria}
