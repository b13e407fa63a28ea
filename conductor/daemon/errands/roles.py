"""The advisor and the reviewer, and whatever is run to apply a fix."""

from dataclasses import dataclass, replace

from anyio import to_thread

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
from conductor.workspace.change import Change


@dataclass
class Roles:
    sessions: Sessions
    asker: Asker
    musicians: Musicians

    async def correct(self, errand: Errand, order: errands.Correct) -> Advised:
        task, settings, failure = errand.task, errand.run.settings, errand.task.failure
        assert failure
        # Without a workspace of its own, a task must not have its fix applied in the user's checkout.
        workspace = await self.musicians.workspace_of(errand.task_id)
        account, tried, advice = messages.account(failure), messages.attempts(task.failures[:-1]), Advised()
        if workspace and order.rule and order.rule.run:
            command = order.rule.run
            job = Job("hook", workspace, shell(command), task=task.spec, guidance=account)
            outcome = await self.sessions.run_once(errand, "rule", job)
            fault = classify.of_outcome(outcome, command)
            headline = fault.message if fault else f"`{command}` was run."
            return Advised(applied=messages.paragraphs(headline, excerpt(outcome.output)))
        if order.advisors:
            diff = await self.musicians.diff_of(task.spec.id, workspace) if workspace else ""
            prompt = prompts.advisor(task.spec, settings, account, tried, diff)
            folder = workspace or errand.plan.root
            job = Job("advisor", folder, task=task.spec, prompt=prompt, read_only=True, schema=schema_of(Advice))
            answer = await self.asker.ask(errand, order.advisors, job, _advice)
            advice = advice if isinstance(answer, Setback) else answer
        if workspace and order.menders and not advice.escalate:
            fix = messages.paragraphs(advice.root_cause, advice.fix)
            prompt = prompts.mender(task.spec, settings, account, fix, tried)
            job = Job("hook", workspace, task=task.spec, prompt=prompt, writable=self.musicians.writable_for(workspace))
            outcome = await self.asker.run_agent(errand, "mend", order.menders, job)
            words = clip(outcome.reading.words, 2000)
            advice = replace(advice, applied=f"{outcome.session.agent} worked on it: {words}")
        return advice

    async def review(self, errand: Errand) -> Approved | Failed:
        """In mid-task."""
        workspace = await self.musicians.workspace_of(errand.task_id)
        diff = await self.musicians.diff_of(errand.task_id, workspace) if workspace else ""
        return await self._review(errand, diff, finished=False)

    async def final_review(self, errand: Errand, change: Change | None) -> Approved | Failed:
        diff = await to_thread.run_sync(self.musicians.workspaces.diff, change) if change else ""
        return await self._review(errand, diff, finished=True)

    async def _review(self, errand: Errand, diff: str, *, finished: bool) -> Approved | Failed:
        async def understand(outcome: Outcome) -> Review:
            return parse_answer(Review, outcome.reading)

        task, settings = errand.task, errand.run.settings
        workspace = await self.musicians.workspace_of(errand.task_id) or errand.plan.root
        prompt = prompts.reviewer(task.spec, settings, task.report or "", diff, finished=finished)
        job = Job("reviewer", workspace, task=task.spec, prompt=prompt, read_only=True, schema=schema_of(Review))
        answer = await self.asker.ask(errand, settings.reviewer, job, understand)
        if isinstance(answer, Setback):
            return Failed(Failure("ReviewerFailed", "review", "the reviewer gave no verdict", answer.why))
        if answer.verdict == "approve":
            return Approved(answer.feedback)
        return Failed(verification.rejection(clip(answer.feedback, 8000)))


async def _advice(outcome: Outcome) -> Advised:
    answer = parse_answer(Advice, outcome.reading)
    return Advised(clip(answer.root_cause, 4000), clip(answer.fix, 8000), escalate=answer.verdict == "escalate")
