"""Writes the policy's actions to the database, and notes what they ask of the outside world."""

import math
import shlex
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from typing import assert_never

from conductor.daemon.turn.launching import Launching
from conductor.daemon.turn.mail import Effects, Errand, Inputs
from conductor.daemon.turn.timers import Timers
from conductor.plan.model import Plan
from conductor.plan.problems import PlanError
from conductor.plan.revision import Revision
from conductor.plan.secrets import secrets_of
from conductor.policy import actions as do
from conductor.policy import limits, revisions
from conductor.policy.additions import merges_first
from conductor.policy.course import ENDINGS
from conductor.policy.errands import Merge, Offer
from conductor.policy.events import Event
from conductor.policy.facts import Hold, Outcome, RunFacts, TaskFacts
from conductor.policy.landing.items import new_item
from conductor.policy.landing.queue import Queue
from conductor.refusal import Refusal
from conductor.store import (
    additions,
    checks,
    findings,
    journal,
    landings,
    notes,
    operator,
    plans,
    rulings,
    run,
    schedule,
    sessions,
    shipments,
    tasks,
)
from conductor.store.files import RunFiles
from conductor.store.queries import steering
from conductor.store.queries.findings import counts as finding_counts
from conductor.store.schema import timestamp
from conductor.words import counted
from musician.spec import REPORT
from musician.states import CONDUCTOR, State

_WITH_WORDS = (
    do.Say,
    do.Record,
    do.RecordFix,
    do.Ask,
    do.Note,
    do.KeepNote,
    do.Reply,
    do.RecordFinding,
    do.RecordRuling,
    do.RecordLanding,
)


def words_for(hold: Hold) -> str:
    return f"{hold.detail} Work resumes at {timestamp(hold.until)[:19]} UTC." if hold.until else hold.detail


class Writer:
    """Lasts for one turn."""

    plan: Plan
    run: RunFacts

    def __init__(
        self, db: sqlite3.Connection, inputs: Inputs, queue: Queue, timers: Timers, files: RunFiles, host: str
    ) -> None:
        self.effects = Effects()
        self.queue = queue
        self._db = db
        self._inputs = inputs
        self._timers = timers
        self._files = files
        self._host = host

    def load(self, plan: Plan, attending: bool) -> None:
        self.plan = plan
        self.secrets = secrets_of(plan)
        self.run = RunFacts(
            plan.settings, self._inputs.now, run.holds(self._db), run.memory(self._db), plan.names_agent, attending
        )

    def apply(self, task: TaskFacts | None, actions: Iterable[do.Action]) -> list[tuple[str, Event | None]]:
        """Returns the events that other steps must now be given."""
        db, task_id = self._db, task.spec.id if task else CONDUCTOR
        told: list[tuple[str, Event | None]] = []
        for action in actions:
            if isinstance(action, _WITH_WORDS):
                action = self.secrets.masked(action)
            match action:
                case do.Move():
                    assert task
                    tasks.move(db, task_id, task.state, task.owner, action)
                    task = replace(task, state=action.state, owner=None if action.release else task.owner)
                case do.Release():
                    assert task
                    tasks.mark(db, task_id, {"session_id": None, "pid": None})
                    task = replace(task, owner=None)
                case do.Mark(columns):
                    tasks.mark(db, task_id, columns)
                case do.Say(message_type, text, sender, message_kind):
                    journal.say(db, task_id, sender, message_type, text, message_kind)
                case do.Record(failure, of_run):
                    journal.record(db, task_id, failure, self.run.now, of_run)
                case do.RecordFix(fix, response):
                    journal.record_fix(db, task_id, fix, response)
                case do.FreshCounts(consultations):
                    tasks.fresh_counts(db, task_id, consultations=consultations)
                case do.FreshConversation(agent):
                    tasks.fresh_conversation(db, task_id, agent)
                case do.End(reason):
                    assert task and task.musician
                    sessions.end(db, task.musician.id, reason)
                case do.Ask():
                    self._ask(task_id, action)
                case do.Announce(number, url):
                    journal.note(db, CONDUCTOR, "notice", f"pull request {number}: {url}")
                    self._notify("pull_request", CONDUCTOR, f"Pull request {number}: {url}", number=number, url=url)
                case do.Answer(question, choice, note):
                    steering.answer(db, question, choice, note)
                case do.Close(question):
                    operator.close(db, question)
                case do.Revise(revision, apply=False):
                    plans.record(db, revision, task_id, applied=False)
                case do.Revise(revision):
                    told += self._revise(task_id, revision)
                case do.AddHold(hold):
                    self._add_hold(hold)
                case do.LiftHold(hold):
                    run.lift_hold(db, hold)
                    self.run = replace(self.run, holds=run.holds(db))
                    if hold.reason not in ENDINGS:
                        journal.note(db, CONDUCTOR, "hold_lifted", f"{hold.scope}: {hold.reason}")
                case do.Remember(changes):
                    run.remember(db, changes)
                    self.run = replace(self.run, memory=run.memory(db))
                case do.Enqueue():
                    move_id = task.move_id if task else journal.newest_event(db)
                    self.queue = self.queue.joined(new_item(task, move_id, action, self.run))
                case do.RecordCheck(result):
                    checks.record(db, task_id, result)
                case do.RecordFinding(finding, owner, sent_back):
                    findings.record(db, owner or task_id, finding, "sent_back" if sent_back else "stands")
                case do.RecordRuling(ruling):
                    rulings.record(db, ruling)
                case do.WithdrawFindings(kind, owner, detail):
                    findings.withdraw(db, kind, owner, detail)
                case do.KeepNote(text, author):
                    notes.keep(db, author, text)
                case do.RecordLanding():
                    assert task
                    landings.record(db, task_id, task.spec.prompt, action)
                case do.ForgetLanding():
                    assert task
                    landings.forget(db, task_id, task.move_id)
                case do.ConfirmLanding(accept_due):
                    landings.confirm(db, task_id, accept_due=accept_due)
                case do.SettleAccept():
                    landings.settle_accept(db, task_id)
                case do.Cover():
                    landings.cover(db)
                case do.RecordShipment(request, shipped):
                    shipments.record(db, request.id, self.secrets.masked(shipped))
                case do.Note(event, detail):
                    journal.note(db, task_id, event, detail)
                case do.Reply():
                    self._reply(task_id, action)
                case do.Tell(other, event):
                    told.append((other, event))
                case do.TellDependants(event):
                    told += [(other, event) for other in schedule.started_dependants(db, task_id)]
                case do.TellAdded(event):
                    told += [(other, event) for other in additions.only_for(db, task_id)]
                case do.Start(work):
                    self._start(Errand(work, self.plan, self.run, task))
                case do.Launch(other, agent):
                    self._launch(other, agent)
                case do.Wake(seconds):
                    self._timers.set(task_id, self._inputs.awake + seconds)
                case do.Finish():
                    self.effects.finish = action
                case _:
                    assert_never(action)
        return told

    def close(self, outcome: Outcome) -> None:
        session = outcome.session
        sessions.close(self._db, outcome)
        if session.role == "musician" and outcome.reading.words:
            tasks.note_report(self._db, session.task_id, str(self._files.sessions / session.id / REPORT))

    def finish(self, finish: do.Finish) -> None:
        was_stopped = self.run.stopping and run.was_left_running(self._db)
        self.apply(None, [do.LiftHold(hold) for hold in self.run.holds if hold.reason in ENDINGS])
        if self.run.attending or was_stopped:
            run.note_daemon_ended(self._db)
            run.put(self._db, "ending", vars(finish))
            journal.note(self._db, CONDUCTOR, "run_ended", finish.why)
            event = "halted" if finish.status == ENDINGS["halt"] else "run_ended"
            found = sum(finding_counts(self._db).values())
            advice = f"\n\nRead first: {counted(found, 'finding')}, at the top of `conductor report`." if found else ""
            self._notify(event, CONDUCTOR, finish.why + advice, exit_code=finish.status, findings=found)

    def call_off(self, task_id: str, kind: str = "") -> None:
        """Ends the errand of an item in the merge queue, or the run's of this kind."""
        self.effects.errands.pop((task_id, kind), None)
        self.effects.called_off.add((task_id, kind))

    def _start(self, errand: Errand) -> None:
        """It replaces an errand from earlier in this turn, which was for a state that the task has left."""
        if not self.run.stopping:
            self.effects.errands[errand.key] = errand
            self.effects.called_off.discard(errand.key)

    def _launch(self, task_id: str, agent: str | None) -> None:
        launching = Launching(self._db, task_id, agent)
        task, workspace = launching.task, launching.workspace(self.plan, self._files)
        if self.run.memory.gated:
            self.apply(None, [do.Remember({"gated": False})])
        if task.unheard:
            tasks.mark(self._db, task_id, {"unheard": False})  # the brief is read after this
        if task.spec.external or merges_first(task):
            tasks.mark(self._db, task_id, {"workspace": workspace})
            self._start(Errand(Offer() if task.spec.external else Merge(), self.plan, self.run, task))
            return
        if task.state is State.PENDING:
            self.apply(task, [do.Move(State.WATCHING, f"offered to {agent}" if agent else "")])
        self.effects.performances.append(launching.performance(workspace, self.plan, self.run, self._files, self._host))

    def _revise(self, task_id: str, revision: Revision) -> list[tuple[str, Event]]:
        db, is_proposal = self._db, revision.origin == "repetiteur"
        try:
            if is_proposal:
                revisions.require_unstarted(revision, task_id, plans.started(db))
            changed = plans.revise(db, revision, task_id, self.run.settings)
        except PlanError as error:
            if is_proposal and revision != plans.proposal(db, task_id):
                # It still spends a consultation, or the Repetiteur could be asked for ever.
                plans.record(db, revision, task_id, applied=False)
            return [(task_id, revisions.rejected(revision, str(error)))]
        journal.note(db, task_id, "revision", f"{revision.origin}: {revision.summary}")
        return revisions.applied(revision, task_id, changed)

    def _ask(self, task_id: str, question: do.Ask) -> None:
        deadline = self.run.now + self.run.settings.operator_wait
        number = operator.ask(self._db, task_id, question, deadline)
        headline = question.text.partition("\n")[0]
        journal.note(self._db, task_id, "question", f"{number}: {headline}", number)
        flags = ["--question"] if plans.has(self._db, str(number)) else []  # a task has that number for its id
        command = shlex.join(["conductor", "answer", str(number), "CHOICE", *flags, "--db", str(self._files.db)])
        until = timestamp(deadline)[:19] if math.isfinite(deadline) else None
        words = f"{question.text}\n\nTo answer: {command}"
        self._notify("question", task_id, words, question_id=number, choices=question.choices, deadline=until)

    def _add_hold(self, hold: Hold) -> None:
        words, until = words_for(hold), timestamp(hold.until)[:19] if hold.until else None
        if limits.is_news(hold, self.run):
            self._notify("hold", CONDUCTOR, words, reason=hold.reason, until=until)
        run.add_hold(self._db, hold)
        self.run = replace(self.run, holds=run.holds(self._db))
        if hold.reason not in ENDINGS or hold.reason in ("stop", "drain"):  # the run's last words tell of the others
            journal.note(self._db, CONDUCTOR, "hold", words)

    def _reply(self, task_id: str, reply: do.Reply) -> None:
        if reply.request.id is not None:
            operator.reply(self._db, reply.request.id, reply.result, reply.refused, reply.added)
        elif reply.refused:
            raise Refusal(reply.result)  # a flag of `start`, which has then changed nothing
        journal.note(self._db, task_id, "refused" if reply.refused else "steered", reply.result)

    def _notify(self, event: str, task_id: str, message: str, **more: object) -> None:
        about = {"run": self.run.settings.name, "task_id": task_id, "timestamp": timestamp(self.run.now)}
        self.effects.notices.append({"event": event, **about, "message": self.secrets.masked(message), **more})
