"""The advisor and the reviewer, and whatever is run to apply a fix."""

from dataclasses import replace
from pathlib import Path

from anyio import to_thread

from conductor.agents import prompts
from conductor.agents.answers import Advice, Review, parse_answer, schema_of
from conductor.daemon.errands.asking import Unanswered, ask, run_agent
from conductor.daemon.errands.context import Context
from conductor.daemon.errands.musicians import diff_of, writable_for
from conductor.daemon.turn.mail import Errand
from conductor.policy import classify, ladder, messages, verification
from conductor.policy.events import Advised, Approved, Event, Failed
from conductor.policy.evidence import clip, excerpt
from conductor.policy.facts import Failure, Outcome
from conductor.sessions.jobs import Job, shell
from conductor.workspace.change import Change


async def correct(context: Context, errand: Errand) -> Advised:
    task, settings, failure = errand.task, context.settings, errand.task.failure
    assert failure
    workspace = await folder_to_read(context, errand)
    # A task whose worktree was never made must not have its fix applied in the user's checkout.
    may_write = context.shared or workspace != context.plan.root
    tried, advice = messages.attempts(task.failures[:-1]), Advised()

    if (rule := ladder.rule_for(failure, errand.run)) and rule.run and may_write:
        job = Job("hook", workspace, shell(rule.run), task=task.spec, guidance=messages.account(failure))
        outcome = await context.sessions.earlier(errand, "rule") or await context.sessions.run(errand, "rule", job)
        fault = classify.of_outcome(outcome, rule.run)
        return Advised(
            applied=messages.paragraphs(fault.message if fault else f"`{rule.run}` was run.", excerpt(outcome.output))
        )

    if chain := ladder.advisors(task, failure, errand.run):
        diff = await diff_of(context, task.spec.id, workspace) if may_write else ""
        prompt = prompts.advisor(task.spec, settings, messages.account(failure), tried, diff)
        job = Job("advisor", workspace, task=task.spec, prompt=prompt, read_only=True, schema=schema_of(Advice))
        answer = await ask(context, errand, chain, job, _advice)
        advice = advice if isinstance(answer, Unanswered) else answer

    if may_write and not advice.escalate and (chain := ladder.menders(task, failure, errand.run)):
        fix = messages.paragraphs(advice.root_cause, advice.fix)
        prompt = prompts.mender(task.spec, settings, messages.account(failure), fix, tried)
        job = Job("hook", workspace, task=task.spec, prompt=prompt, writable=writable_for(context, workspace))
        outcome = await run_agent(context, errand, "mend", chain, job)
        advice = replace(advice, applied=f"{outcome.session.agent} worked on it: {clip(outcome.reading.words, 2000)}")
    return advice


async def _advice(outcome: Outcome) -> Advised:
    answer = parse_answer(Advice, outcome.reading)
    return Advised(clip(answer.root_cause, 4000), clip(answer.fix, 8000), escalate=answer.verdict == "escalate")


async def review(context: Context, errand: Errand) -> Event:
    """In mid-task."""
    diff = await diff_of(context, errand.task_id, await folder_to_read(context, errand))
    verdict = await _review(context, errand, diff, finished=False)
    return Failed(verdict) if isinstance(verdict, Failure) else verdict


async def final_review(context: Context, errand: Errand, change: Change | None) -> Failure | None:
    if not context.settings.reviewer or errand.task.forced:
        return None
    diff = await to_thread.run_sync(context.repository.diff, change.base, change.commit) if change else ""
    verdict = await _review(context, errand, diff, finished=True)
    return verdict if isinstance(verdict, Failure) else None


async def _review(context: Context, errand: Errand, diff: str, *, finished: bool) -> Approved | Failure:
    async def understand(outcome: Outcome) -> Review:
        return parse_answer(Review, outcome.reading)

    task, workspace = errand.task, await folder_to_read(context, errand)
    prompt = prompts.reviewer(task.spec, context.settings, task.report or "", diff, finished=finished)
    job = Job("reviewer", workspace, task=task.spec, prompt=prompt, read_only=True, schema=schema_of(Review))
    answer = await ask(context, errand, context.settings.reviewer, job, understand)
    if isinstance(answer, Unanswered):
        return Failure("ReviewerFailed", "review", "the reviewer gave no verdict", answer.why)
    return (
        Approved(answer.feedback)
        if answer.verdict == "approve"
        else verification.rejection(clip(answer.feedback, 8000))
    )


async def folder_to_read(context: Context, errand: Errand) -> Path:
    workspace = await context.workspace_of(errand.task_id)
    return workspace if workspace and workspace.is_dir() else context.plan.root
