"""One turn of the loop: observe, let the policy decide, and write that down, all in one transaction.

The engine touches nothing but the database. Time and news come in as `Inputs`, and work for the outside world goes out
as `Effects`, so the same code runs under the daemon and under a simulation.
"""

import os
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from conductor.daemon.timers import Stopwatches, Timers
from conductor.daemon.turn import Effects, Inputs, Mail, Opening, Recovery
from conductor.daemon.writer import Writer
from conductor.plan.model import Plan
from conductor.policy import agents, course, limits, operator
from conductor.policy.actions import Action, Mark, Note, Remember, Reply
from conductor.policy.admission import Admission, Floor, admit
from conductor.policy.amendment import amend
from conductor.policy.events import (
    Checked,
    ClaimBlocked,
    Ended,
    Event,
    Failed,
    Request,
    Reread,
    Resumed,
    Rewritten,
    Settled,
)
from conductor.policy.facts import Failure, Question, Standing
from conductor.policy.steering import TASK_ACTIONS
from conductor.policy.step import step
from conductor.refusal import Refusal
from conductor.store import journal, plans, run, schedule, sessions, tasks
from conductor.store import operator as desk
from conductor.store.files import RunFiles
from musician.processes import look_up
from musician.states import CONDUCTOR, FINISHED, State

# Errors go first, then reviews, then completions.
_URGENCY: dict[str, int] = {State.ERROR: 0, State.NEEDS_REVIEW: 1, State.VERIFYING: 2}
_MOST_STEPS = 100  # for one task in one turn; a policy that needs more is going in circles


class Engine:
    def __init__(
        self,
        plan: Plan,
        files: RunFiles,
        *,
        host: str = "",
        attending: bool = True,
        is_alive: Callable[[int], object] = look_up,
    ) -> None:
        self.plan = plan
        self.cursor = 0  # the newest event that was read
        self._files, self._host, self.attending, self._is_alive = files, host, attending, is_alive
        self._worktrees = files.worktrees if plan.settings.workspace == "worktree" else Path()
        self._timers = Timers()
        self._ages, self._silences, self._session_silences = Stopwatches(), Stopwatches(), Stopwatches()
        self._stopping = False

    def turn(self, db: sqlite3.Connection, inputs: Inputs) -> Effects:
        self._db, self._inputs, self._effects = db, inputs, Effects()
        self._writer = Writer(db, inputs, self._effects, self._timers, self._files, self._worktrees, self._host)
        self._writer.load(self.plan, self.attending)
        self._dirty = dict.fromkeys(self._timers.pop_due(inputs.awake), 3)
        written = db.total_changes
        if inputs.opening:
            self._open(inputs.opening)
        self._effects.taken = [self._deliver(mail) for mail in inputs.mail]
        if inputs.pulse:
            self._take_pulses()
        while True:
            before = db.total_changes
            self._read_events()
            self._serve_requests()
            for task_id in sorted(self._dirty, key=self._dirty.__getitem__):
                self._step(task_id, None)
            self._dirty.clear()
            self._oversee()
            if db.total_changes == before:
                break
        return self._conclude(wrote=db.total_changes != written)

    # One task

    def _step(self, task_id: str, event: Event | None) -> None:
        for _ in range(_MOST_STEPS):
            if not (task := self._observe(task_id)):
                return
            before = self._db.total_changes
            self._apply(task, step(task, event, self._writer.run))
            if event is None and self._db.total_changes == before:
                self._effects.episodes[task_id] = task.episode
                if task.state in FINISHED:
                    for memory in (self._ages, self._silences, self._timers):
                        memory.drop(task_id)
                return
            event = None
        raise AssertionError(f"the policy does not come to rest on {task}")

    def _observe(self, task_id: str) -> Standing | None:
        if not (found := tasks.standing(self._db, task_id)):
            return None
        (task, signs), now = found, self._inputs.awake
        return replace(
            task,
            age=self._ages.read(task_id, task.episode, now),
            silence=self._silences.read(task_id, (task.episode, signs.beats), now),
            owner_died=bool(task.owner and signs.pid and not task.musician and not self._is_alive(signs.pid)),
        )

    def _apply(self, task: Standing | None, actions: list[Action]) -> None:
        for task_id, event in self._writer.apply(task, actions):
            self._tell(task_id, event)

    def _tell(self, task_id: str, event: Event | None) -> None:
        if task_id != CONDUCTOR:
            self._step(task_id, event)
        elif isinstance(event, Reread):
            self._amend(event)
        elif isinstance(event, Checked):
            at_end = not schedule.unsettled(self._db)[0]
            self._apply(None, course.gated(event, self._writer.run, at_end, plans.ids(self._db)))
        elif event:
            self._apply(None, course.react(event, self._writer.run))

    # What has happened

    def _deliver(self, mail: Mail) -> bool:
        if isinstance(mail.event, Ended):
            # Conductor may have decided to end it since it was launched.
            outcome = replace(mail.event.outcome, session=sessions.by_id(self._db, mail.event.outcome.session.id))
            self._writer.close(outcome)
            self._session_silences.drop(outcome.session.id)
            self._apply(None, agents.after_session(outcome, self._writer.run))
            if outcome.session.role == "musician":
                self._step(mail.task_id, replace(mail.event, outcome=outcome))
            return True
        current = mail.episode is None or mail.episode == tasks.episode_of(self._db, mail.task_id)
        self._tell(mail.task_id, mail.event if current else None)
        return current

    def _read_events(self) -> None:
        for entry in journal.events_after(self._db, self.cursor):
            self.cursor = entry.id
            self._effects.entries.append(entry)
            if entry.event == "emergency":
                self._emergency(entry.task_id, entry.detail)
            elif entry.event == "claim_blocked":
                self._claim_blocked(entry.detail)
            elif entry.id > self._effects.episodes.get(entry.task_id, 0) and entry.event in (*State, "answer"):
                self._dirty[entry.task_id] = _URGENCY.get(entry.event, 3)
        if self._writer.run.stopping and not self._stopping:
            self._stopping = True
            self._dirty |= dict.fromkeys(schedule.needing_attention(self._db), 3)

    def _emergency(self, task_id: str, words: str) -> None:
        task = self._observe(task_id)
        if task and task.state not in FINISHED and task.landing is None:
            self._step(task_id, Failed(Failure("Emergency", "critical", words, session_id=task.owner, reported=True)))
        else:
            self._apply(None, operator.halt(self._writer.run, f"emergency: {words}"))

    def _claim_blocked(self, claimant: str) -> None:
        for session in sessions.live(self._db):
            if session.id == claimant:
                self._step(session.task_id, ClaimBlocked(claimant))

    def _serve_requests(self) -> None:
        for claimant in tasks.delete_fallbacks(self._db):
            self._claim_blocked(claimant)
        for task_id, request in desk.requests(self._db):
            if request.action not in TASK_ACTIONS:
                self._tell(CONDUCTOR, request)
            elif task_id and self._observe(task_id):
                self._step(task_id, request)
            else:
                self._apply(None, [Reply(request, f"there is no task {task_id!r} in this run", refused=True)])

    def _take_pulses(self) -> None:
        if self.attending:
            run.heartbeat(self._db)
        self._dirty |= dict.fromkeys(schedule.self_reporting(self._db), 3)
        for session_id, beats in sessions.beats(self._db).items():
            if session_id in self._inputs.spawned:
                silence = self._session_silences.read(session_id, beats, self._inputs.awake)
                if silence > self.plan.settings.stale_after:
                    sessions.end(self._db, session_id, "stale")

    # The whole run

    def _oversee(self) -> None:
        db, inputs, writer = self._db, self._inputs, self._writer
        unsettled, lowest_phase = schedule.unsettled(db)
        if self.attending:
            forgiven = writer.run.memory.corrections_since  # in the future, if the clock has been set back
            since = max(inputs.now - 3600, forgiven if forgiven <= inputs.now else 0)
            corrections = journal.corrections_between(db, since, inputs.now + 1)
            self._apply(None, limits.enforce(writer.run, corrections, inputs.shortage))
            self._apply(None, course.turn_phase(writer.run, lowest_phase))
        sessions.end_needless(db, stopping=bool(writer.run.stopping))
        live, underway = sessions.live(db), schedule.underway(db)
        self._effects.ending = [session.id for session in live if session.ending]
        errands = {*inputs.errands, *(errand.key for errand in self._effects.errands)}

        admission = Admission()
        if course.is_open(writer.run):
            busy = {task_id for task_id, _ in errands} | {
                session.task_id for session in live if session.role != "setup"
            }
            ready, external = (schedule.ready(db, writer.run.memory.phase, external=kind) for kind in (False, True))
            admission = admit(ready, external, Floor(live, underway, busy), writer.run)
            ready.close()
            external.close()
            self._apply(None, admission.actions)

        moving = [*(task.id for task in underway), *schedule.stuck(db, len(inputs.parked) + 1)]
        attended = [*(session.task_id for session in live), *(key[0] for key in errands), *schedule.self_reporting(db)]
        overview = course.Overview(
            unsettled,
            moving=any(task_id not in inputs.parked for task_id in moving),
            at_work=any(task_id not in inputs.parked for task_id in attended),
            live=bool(errands or self._effects.ending or (live and writer.run.stopping)),
            questions=self._run_questions(),
            parked=list(inputs.parked.values()),
        )
        self._effects.finish = None
        self._apply(None, course.steer(writer.run, overview, admission))

    def _run_questions(self) -> list[Question]:
        return [
            replace(question, age=self._ages.read(f"{CONDUCTOR} {question.subject}", question.id, self._inputs.awake))
            for question in desk.questions(self._db, CONDUCTOR)
        ]

    def _conclude(self, wrote: bool) -> Effects:
        effects, state = self._effects, self._writer.run
        if effects.finish:
            self._writer.finish(effects.finish)
            effects.entries += journal.events_after(self._db, self.cursor)
            self.cursor = effects.entries[-1].id if effects.entries else self.cursor
        if effects.entries and (wrote or effects.finish):
            run.put(self._db, "cursor", self.cursor)
        effects.errands = [
            errand
            for errand in effects.errands
            if not state.stopping and effects.episodes.get(errand.task_id, errand.episode) == errand.episode
        ]
        effects.stopping, effects.prepared = bool(state.stopping), state.memory.prepared
        effects.wake_at = self._timers.next()
        return effects

    # The plan

    def _open(self, opening: Opening) -> None:
        db = self._db
        self.cursor = run.get(db, "cursor", 0)
        sessions.void_unspawned(db)
        self._effects.adopted = sessions.live(db)
        if not self.attending:
            return
        self._apply(None, course.begin(self._writer.run, self._run_questions(), run.was_left_running(db)))
        run.take_podium(db, os.getpid())
        run.put(db, "command", opening.command)
        run.put(db, "ending", None)
        self._apply(None, [Note("run_started", self.plan.settings.name), *(Note("notice", n) for n in opening.notices)])
        if not run.get(db, "plan"):
            self._apply(None, [Remember(dict(zip(("cost_usd", "tokens"), opening.copyist_cost, strict=True)))])
        redo = [opening.redo, *schedule.started_dependants(db, opening.redo)] if opening.redo else []
        self._take_in(self.plan, opening.yes, redo)
        if opening.recovery:
            self._recover(opening.recovery)
        if not self._writer.run.memory.prepared and (self.plan.settings.setup or self.plan.settings.check):
            self._apply(None, [Note("notice", "first, the plan's setup and check are tried on the base")])
        if opening.redo:
            self._redo(opening.redo, opening.force)
        for task_id in schedule.needing_attention(db):
            self._step(task_id, Resumed())

    def _take_in(self, plan: Plan, yes: bool, redo: list[str]) -> str:
        db = self._db
        before = plans.stored(db) if self._writer.run.memory.prepared else None
        amendment = amend(plan, plans.known(db), before.settings if before else None, yes, redo)
        revision = amendment.revision
        if revision.summary:
            plans.revise(db, revision, CONDUCTOR, plan.settings)
            journal.note(db, CONDUCTOR, "revision", revision.summary)
        plans.remember_file(db, plan, revision.remove)
        if before and before.settings.check != plan.settings.check:
            run.remember(db, {"green": None, "gated": False, "check_seconds": None})
        self.plan = plan
        self._writer.load(plan, self.attending)
        for task_id in revision.remove:
            self._step(task_id, Settled("removed", "taken out of the plan"))
        for task_id, event in amendment.events:
            self._step(task_id, event)
        return revision.summary or "no task changed"

    def _amend(self, reread: Reread) -> None:
        try:
            if not reread.plan:
                raise Refusal(reread.problem)
            reply = Reply(reread.request, self._take_in(reread.plan, reread.request.argument.strip("-") == "yes", []))
        except Refusal as refusal:  # raised before anything is written
            reply = Reply(reread.request, str(refusal), refused=True)
        self._apply(None, [reply])

    def _redo(self, task_id: str, force: bool) -> None:
        if not self._observe(task_id):
            raise Refusal(f"--from: there is no task {task_id!r} in this run. `conductor plan` lists the ids.")
        self._step(task_id, Request("force" if force else "from"))

    def _recover(self, recovery: Recovery) -> None:
        """The branch outranks a backup."""
        landings, found, again = recovery.landings or {}, 0, []
        for task_id in plans.tasks(self._db):
            task, landing = self._observe(task_id), landings.get(task_id)
            assert task
            if landing and landing.note != "reverted":
                found += 1
                if task.landing != landing.commit or task.state is not State.COMPLETE:
                    self._step(task_id, Settled("complete", "found on the branch", landing.commit, landing.note))
            elif landing and task.state is State.COMPLETE:
                self._step(task_id, Rewritten("its commit was reverted"))
            elif task_id in recovery.traced and task.state not in FINISHED and not task.musician:
                if task.spec.once and task.state in (State.PENDING, State.WATCHING, State.FIX_PROPOSED):
                    lost = "it has run, but the record of how that went was lost"
                    self._apply(task, [Mark({"claims": 1})])
                    self._step(task_id, Failed(Failure("Interrupted", "recoverable", lost)))
                elif not task.started:
                    again.append(task_id)
        story = [*recovery.story]
        if recovery.landings is not None:
            self._apply(None, [Remember({"prepared": True})])
            story.append(f"{found} landed task(s) were found on the branch")
        if again:
            story.append(f"these left no trace of finishing and will run again: {', '.join(again)}")
        self._apply(None, [Note("recovered", "; ".join(story))])
