"""The reviewer: in mid-task on the musician's workspace, and at the end on the tree that would land."""

from dataclasses import replace
from pathlib import Path

from anyio import to_thread

from conductor.agents import prompts
from conductor.agents.answers import Review, parse_answer, schema_of
from conductor.agents.events import end_of
from conductor.agents.prompts.brief import CheckOutput, Submission
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.asking import Asker
from conductor.daemon.errands.checks import Checker
from conductor.daemon.errands.musicians import Musicians
from conductor.daemon.turn.mail import Errand
from conductor.plan.secrets import secrets_of
from conductor.policy.errands import FinalReview, check_of
from conductor.policy.events import Approved, Failed
from conductor.policy.facts import Failure, Outcome
from conductor.policy.failures.evidence import excerpt
from conductor.policy.failures.retry import Setback
from conductor.policy.landing import verification
from conductor.sessions.jobs import Job
from conductor.store import briefs, checks
from conductor.store.database import Database
from conductor.value import Value
from conductor.words import clip
from conductor.workspace.change import Change
from musician.spec import ERRORS, OUTPUT


class Reviews(Value):
    db: Database
    sessions: Sessions
    asker: Asker
    checker: Checker
    musicians: Musicians

    async def in_mid_task(self, errand: Errand) -> Approved | Failed:
        workspace = await self.musicians.workspace_of(errand.task_id)
        change = await self.musicians.saved(errand.task_id, workspace)
        return await self._ask(errand, workspace or errand.plan.root, change, Submission(errand.task.report or ""))

    async def before_landing(self, errand: Errand, order: FinalReview) -> Approved | Failed:
        built, plan = order.built, errand.plan
        work = Submission(
            finished=True,
            checks=await self._checks_on(errand, built.tree),
            findings=tuple(f"{finding.kind}: {finding}" for finding in order.findings),
        )
        if errand.run.shared:
            return await self._ask(errand, plan.root, None, work)
        ticked = tuple(dict.fromkeys(file for file, _ in plan.origins.get(errand.task_id, ())))
        change = order.change and replace(order.change, base=built.parent, commit=built.commit)
        # A reviewer that was adopted keeps its workspace, and `setup` in another would end it.
        await self.sessions.quiet("reviewer", errand.task_id)
        async with self.checker.workspace(errand, self.musicians.workspaces, built.commit) as (workspace, _, _):
            return await self._ask(errand, workspace, change, replace(work, ticked=ticked))

    async def _ask(self, errand: Errand, folder: Path, change: Change | None, work: Submission) -> Approved | Failed:
        async def understand(outcome: Outcome) -> Review:
            return parse_answer(Review, outcome.reading)

        task, settings = errand.task.spec, errand.run.settings
        brief = await self.db.read(briefs.brief, task, settings)
        rejections = await self.db.read(briefs.rejections, task.id)
        async with self.musicians.showing(errand, change) as (shown, whole):
            words = (work.finished and brief.summary) or work.words
            prompt = prompts.reviewer(brief, settings, replace(work, words=words, change=shown, rejections=rejections))
            job = Job("reviewer", folder, task=task, prompt=prompt, read_only=True, schema=schema_of(Review))
            answer = await self.asker.ask(errand, settings.reviewer, replace(job, attachment=whole), understand)
        if isinstance(answer, Setback):
            return Failed(Failure("ReviewerFailed", "review", "the reviewer gave no verdict", answer.why))
        if answer.verdict == "approve":
            return Approved(answer.feedback, tuple(answer.followups))
        return Failed(verification.rejection(clip(answer.feedback, 8000)), tuple(answer.followups))

    async def _checks_on(self, errand: Errand, tree: str) -> tuple[CheckOutput, ...]:
        """The task's own check and the plan's, as far as they have run on that tree."""
        found = []
        for owner in (errand.task.spec, None):
            check = check_of(owner, errand.run.settings)
            if run := await self.db.read(checks.newest_run, tree, check.terms):
                session_id, passed = run
                output = await to_thread.run_sync(_output_in, self.musicians.files.sessions / session_id)
                found.append(CheckOutput(check.commands, passed, excerpt(secrets_of(errand.plan).masked(output))))
        return tuple(found)


def _output_in(folder: Path) -> str:
    return "\n".join(end_of(folder / name) for name in (OUTPUT, ERRORS))
