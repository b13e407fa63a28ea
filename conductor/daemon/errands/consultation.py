"""Takes a blocked task to the Repetiteur: a report goes in, and a revision may come out."""

import json
import sqlite3
import sys
from dataclasses import replace

from anyio import to_thread

from conductor.agents import prompts
from conductor.agents.adapter import Reading
from conductor.agents.answers import Replan, parse_answer, schema_of
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.asking import Asker
from conductor.daemon.errands.musicians import Musicians
from conductor.daemon.turn.mail import Errand
from conductor.plan.revision import Revision, proposed_revision, reasons_to_wait, with_work
from conductor.policy import errands, messages
from conductor.policy.events import Consulted
from conductor.policy.facts import Outcome, TaskFacts
from conductor.policy.failures import classify
from conductor.policy.failures.retry import Setback
from conductor.sessions.jobs import Job
from conductor.store import briefs, journal, plans, tasks
from conductor.store.database import Database
from conductor.store.files import RunFiles
from conductor.value import Value
from conductor.words import clip, some
from musician.states import CONDUCTOR

REPETITEUR = "repetiteur"
_LISTED_TASKS = 200


class Consultation(Value):
    db: Database
    sessions: Sessions
    asker: Asker
    musicians: Musicians
    files: RunFiles

    async def hold(self, errand: Errand, order: errands.Consult) -> Consulted:
        task, settings = errand.task, errand.run.settings
        spec, workspace = task.spec, await self.musicians.workspace_of(errand.task_id) or errand.plan.root
        path = self.files.folder / "blockers" / f"{task.move_id}.md"
        change = await self.musicians.saved(spec.id, await self.musicians.workspace_of(spec.id))
        work, whole = await self.musicians.show(errand, change, path.with_suffix(".diff"))
        report = await self._blocker_report(errand, work)
        path.parent.mkdir(exist_ok=True)
        path.write_text(report, encoding="utf-8", errors="replace")

        async def write_down(purpose: str, sender: str, words: str) -> None:
            await self.db.transact(journal.converse, spec.id, f"{task.move_id} {purpose}", sender, words)

        command = [sys.executable, "-P", "-m", REPETITEUR, str(path)]
        job = Job(REPETITEUR, workspace, command, task=spec, prompt=prompts.repetiteur(report), converses=True)
        if not order.agents:
            if order.alternative:
                command += ["--alternative", order.alternative.model_dump_json(exclude_defaults=True)]
            if order.reason:
                command += ["--reason", order.reason]
            await write_down("alone", CONDUCTOR, report)
            outcome = await self.sessions.run_once(errand, "alone", job)
            await write_down("alone", REPETITEUR, outcome.output)
            return _without_agent(task, outcome)

        last_purpose = ""

        async def before_each(purpose: str, words: str) -> None:
            nonlocal last_purpose
            await write_down(purpose, CONDUCTOR, words if last_purpose else report)
            last_purpose = purpose

        async def understand(outcome: Outcome) -> Consulted:
            reading = outcome.reading
            await write_down(last_purpose, REPETITEUR, json.dumps(reading.answer) if reading.answer else reading.words)
            answer = parse_answer(Replan, reading)
            if answer.verdict == "escalate":
                return Consulted(answer.summary or "it sees no revision that would help")
            current, started = await self.db.read(lambda db: (plans.tasks(db), plans.started(db)))
            revision = await to_thread.run_sync(
                proposed_revision, answer.model_dump(), spec.id, current, started, settings
            )
            reasons = reasons_to_wait(
                revision, current, departs=answer.departs_from_goal, last=order.last, protect=settings.protect
            )
            words = answer.model_dump_json(include={"revise", "add", "remove"}, exclude_defaults=True, indent=2)
            return Consulted(words, revision, tuple(reasons))

        job = replace(job, command=[*command, "--"], read_only=True, schema=schema_of(Replan), attachment=whole)
        result = await self.asker.ask(errand, order.agents, job, understand, before_each)
        return (
            Consulted(f"it gave no answer that could be used. {result.why}") if isinstance(result, Setback) else result
        )

    async def _blocker_report(self, errand: Errand, work: str) -> str:
        task, last = errand.task, errand.task.failures[-1]
        settings = errand.run.settings
        earlier = await self.db.read(plans.consultations, task.spec.id)
        summary = await to_thread.run_sync(self.musicians.workspaces.summary)
        return prompts.document(
            f"# Blocker report: {task.spec.id}",
            prompts.for_helper(await self.db.read(briefs.brief, task.spec, settings), settings),
            prompts.what_failed("What failed", messages.account(last)),
            prompts.last_words(await self.db.read(briefs.last_words, task.spec.id)),
            prompts.section("What was tried", messages.tried(task.failures) or "No fix has been tried on this."),
            prompts.section("Why it was not corrected", last.fix),
            prompts.section("Earlier revisions", prompts.bullets([clip(summary, 2000) for summary in earlier])),
            prompts.section("The plan", await self.db.read(_outline, task.spec.id)),
            prompts.section("Git", summary, work),
        )


def _without_agent(task: TaskFacts, outcome: Outcome) -> Consulted:
    if failure := classify.of_outcome(outcome):
        return Consulted(f"it failed. {messages.account(failure)}")
    answer, spec = parse_answer(Replan, Reading(words=outcome.output)), task.spec
    if answer.verdict == "escalate":
        return Consulted(answer.summary)
    revised = with_work(spec, **answer.revise[0]).model_copy(update={"alternatives": spec.alternatives[1:]})
    return Consulted(answer.summary, Revision("alternative", answer.summary, (revised,)))


def _outline(db: sqlite3.Connection, blocked: str) -> str:
    """The tasks nearest to the blocked one."""
    plan = list(plans.tasks(db).values())
    middle = next(index for index, task in enumerate(plan) if task.id == blocked)
    shown = plan[max(0, middle - _LISTED_TASKS // 2) :][:_LISTED_TASKS]
    lines = []
    for task in shown:
        needs = f"; needs {clip(some(task.needs, 20), 200)}" if task.needs else ""
        work = clip(" ".join((task.prompt or task.run or task.title).split()), 200)
        lines.append(f"{task.id} [{tasks.state_of(db, task.id)}{needs}]: {work}")
    more = f"\n\n{len(plan) - len(shown)} more tasks are not shown." if len(plan) > len(shown) else ""
    return prompts.bullets(lines) + more
