"""The advisor and the reviewer, and whatever is run to apply a fix."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from conductor.agents import prompts
from conductor.agents.answers import Advice, Review, parse_answer, schema_of
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.asking import Asker
from conductor.daemon.errands.musicians import Musicians
from conductor.daemon.turn.mail import Errand
from conductor.policy import classify, errands, messages, verification
from conductor.policy.events import Advised, Approved, Failed
from conductor.policy.evidence import clip, excerpt
from conductor.policy.facts import Failure, Outcome
from conductor.policy.retry import Setback
from conductor.sessions.jobs import Job, shell
from conductor.store import briefs
from conductor.store.database import Database
from conductor.workspace.change import Change


@dataclass
class Roles:
    db: Database
    sessions: Sessions
    asker: Asker
    musicians: Musicians
    folder: Path  # for diffs that are too long for a prompt

    async def correct(self, errand: Errand, order: errands.Correct) -> Advised:
        task, settings, failure = errand.task, errand.run.settings, errand.task.failure
        assert failure
        # Without a workspace of its own, a task must not have its fix applied in the user's checkout.
        workspace = await self.musicians.workspace_of(errand.task_id)
        account, tried, advice = messages.account(failure), messages.tried(task.failures), Advised()
        if workspace and order.rule and order.rule.run:
            command = order.rule.run
            job = Job("hook", workspace, shell(command), task=task.spec, guidance=account)
            outcome = await self.sessions.run_once(errand, "rule", job)
            fault = classify.of_outcome(outcome, command)
            headline = fault.message if fault else f"`{command}` was run."
            return Advised(applied=messages.paragraphs(headline, excerpt(outcome.output)))
        brief = await self.db.read(briefs.brief, task.spec)
        if order.advisors:
            async with self._showing(errand, await self.musicians.saved(task.spec.id, workspace)) as (work, whole):
                prompt = prompts.advisor(brief, settings, account, tried, work)
                folder = workspace or errand.plan.root
                job = Job(
                    "advisor",
                    folder,
                    task=task.spec,
                    prompt=prompt,
                    read_only=True,
                    schema=schema_of(Advice),
                    attachment=whole,
                )
                answer = await self.asker.ask(errand, order.advisors, job, _advice)
            advice = advice if isinstance(answer, Setback) else answer
        if workspace and order.menders and not advice.escalate:
            fix = messages.paragraphs(advice.root_cause, advice.fix)
            prompt = prompts.mender(brief, settings, account, fix, tried)
            job = Job("hook", workspace, task=task.spec, prompt=prompt, writable=self.musicians.writable_for(workspace))
            outcome = await self.asker.run_agent(errand, "mend", order.menders, job)
            words = clip(outcome.reading.words, 2000)
            advice = replace(advice, applied=f"{outcome.session.agent} worked on it: {words}")
        return advice

    async def review(self, errand: Errand) -> Approved | Failed:
        """In mid-task."""
        workspace = await self.musicians.workspace_of(errand.task_id)
        change = await self.musicians.saved(errand.task_id, workspace)
        return await self._review(errand, change, errand.task.report or "", finished=False)

    async def final_review(self, errand: Errand, change: Change | None) -> Approved | Failed:
        return await self._review(errand, change, await self.db.read(briefs.summary, errand.task_id), finished=True)

    async def _review(self, errand: Errand, change: Change | None, words: str, *, finished: bool) -> Approved | Failed:
        async def understand(outcome: Outcome) -> Review:
            return parse_answer(Review, outcome.reading)

        task, settings = errand.task, errand.run.settings
        workspace = await self.musicians.workspace_of(errand.task_id) or errand.plan.root
        brief = await self.db.read(briefs.brief, task.spec)
        async with self._showing(errand, change) as (work, whole):
            prompt = prompts.reviewer(brief, settings, words, work, finished=finished)
            job = Job(
                "reviewer",
                workspace,
                task=task.spec,
                prompt=prompt,
                read_only=True,
                schema=schema_of(Review),
                attachment=whole,
            )
            answer = await self.asker.ask(errand, settings.reviewer, job, understand)
        if isinstance(answer, Setback):
            return Failed(Failure("ReviewerFailed", "review", "the reviewer gave no verdict", answer.why))
        if answer.verdict == "approve":
            return Approved(answer.feedback)
        return Failed(verification.rejection(clip(answer.feedback, 8000)))

    @asynccontextmanager
    async def _showing(self, errand: Errand, change: Change | None) -> AsyncIterator[tuple[str, Path | None]]:
        file = self.folder / f"{errand.move_id}.diff"
        try:
            yield await self.musicians.show(errand, change, file)
        finally:
            file.unlink(missing_ok=True)


async def _advice(outcome: Outcome) -> Advised:
    answer = parse_answer(Advice, outcome.reading)
    return Advised(clip(answer.root_cause, 4000), clip(answer.fix, 8000), escalate=answer.verdict == "escalate")
