"""The advisor, and whatever is run to apply a fix."""

from dataclasses import replace

from conductor.agents import prompts
from conductor.agents.answers import Advice, parse_answer, schema_of
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.asking import Asker
from conductor.daemon.errands.musicians import Musicians
from conductor.daemon.turn.mail import Errand
from conductor.policy import errands, messages
from conductor.policy.events import Advised
from conductor.policy.facts import Outcome
from conductor.policy.failures import classify
from conductor.policy.failures.evidence import excerpt
from conductor.policy.failures.retry import Setback
from conductor.sessions.jobs import Job, shell
from conductor.store import briefs
from conductor.store.database import Database
from conductor.value import Value
from conductor.words import clip


class Roles(Value):
    db: Database
    sessions: Sessions
    asker: Asker
    musicians: Musicians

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
        brief = await self.db.read(briefs.brief, task.spec, settings)
        if order.advisors:
            change = await self.musicians.saved(task.spec.id, workspace)
            words = await self.db.read(briefs.last_words, task.spec.id)
            async with self.musicians.showing(errand, change) as (work, whole):
                prompt = prompts.advisor(brief, settings, account, tried, words, work)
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


async def _advice(outcome: Outcome) -> Advised:
    answer = parse_answer(Advice, outcome.reading)
    return Advised(clip(answer.root_cause, 4000), clip(answer.fix, 8000), escalate=answer.verdict == "escalate")
