"""One turn of the loop: observe, let the policy decide, and write that down, all in one transaction.

The engine touches nothing but the database. Time and news come in as `Inputs`, and work for the outside world goes out
as `Effects`, so the same code runs under the daemon and under a simulation.
"""

import sqlite3
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from conductor.daemon.turn import intake
from conductor.daemon.turn.mail import Effects, Inputs, Mail, Opening
from conductor.daemon.turn.timers import Stopwatches, Timers
from conductor.daemon.turn.writer import Writer
from conductor.plan.model import Plan
from conductor.policy import agents, classify, course, limits, operator
from conductor.policy.actions import Action, Finish, Launch, Reply, Start, Wake
from conductor.policy.admission import Admission, Floor, admit
from conductor.policy.events import (
    Checked,
    ClaimBlocked,
    Ended,
    Event,
    Failed,
    Reread,
)
from conductor.policy.facts import Failure, Question, RunFacts, TaskFacts
from conductor.policy.steering import TASK_ACTIONS
from conductor.policy.step import step
from conductor.store import journal, plans, run, schedule, sessions, tasks
from conductor.store import operator as desk
from conductor.store.files import RunFiles
from musician.processes import look_up
from musician.spec import was_locked_out
from musician.states import CONDUCTOR, FINISHED, State

# Errors go first, then reviews, then completions.
_URGENCY: dict[str, int] = {State.ERROR: 0, State.NEEDS_REVIEW: 1, State.VERIFYING: 2}
_CONCLUSIVE = (Launch, Start, Wake, Finish)  # these leave nothing more to decide in their turn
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
        was_locked_out: Callable[[Path, float], bool] = was_locked_out,
    ) -> None:
        self.plan = plan
        self.cursor = 0  # the newest event that was read
        self._files, self._host, self.attending, self._is_alive = files, host, attending, is_alive
        self._worktrees = files.worktrees if plan.settings.workspace == "worktree" else Path()
        self._was_locked_out = was_locked_out
        self._timers = Timers()
        self._ages, self._silences, self._session_silences = Stopwatches(), Stopwatches(), Stopwatches()
        self._stopping = False

    def turn(self, db: sqlite3.Connection, inputs: Inputs) -> Effects:
        self.db, self._inputs, self._effects = db, inputs, Effects()
        self._writer = Writer(db, inputs, self._effects, self._timers, self._files, self._worktrees, self._host)
        self._writer.load(self.plan, self.attending)
        self._dirty = dict.fromkeys(self._timers.pop_due(inputs.awake), 3)
        written = db.total_changes
        if inputs.opening:
            self._open(inputs.opening)
        self._read_events()  # an alarm goes before the news that its musician has finished
        self._effects.taken = [self._deliver(mail) for mail in inputs.mail]
        if inputs.pulse:
            self._take_pulses()
        while True:
            self._tend_tasks()
            if all(isinstance(action, _CONCLUSIVE) for action in self._oversee()):
                break
        self._read_events()
        return self._conclude(wrote=db.total_changes != written)

    @property
    def run(self) -> RunFacts:
        return self._writer.run

    def switch_to(self, plan: Plan) -> None:
        self.plan = plan
        self._writer.load(plan, self.attending)

    def _open(self, opening: Opening) -> None:
        self.cursor = run.get(self.db, "cursor", 0)
        sessions.void_unspawned(self.db)
        self._effects.adopted = sessions.live(self.db)
        if self.attending:
            intake.take_start(self, opening)

    def _tend_tasks(self) -> None:
        """Until nothing more changes."""
        before = None
        while before != self.db.total_changes:
            before = self.db.total_changes
            self._read_events()
            self._serve_requests()
            for task_id in sorted(self._dirty, key=self._dirty.__getitem__):
                self.step(task_id, None)
            self._dirty.clear()

    # One task

    def step(self, task_id: str, event: Event | None) -> None:
        for _ in range(_MOST_STEPS):
            if not (task := self.observe(task_id)):
                return
            before = self.db.total_changes
            self.apply(task, step(task, event, self.run))
            if event is None and self.db.total_changes == before:
                self._effects.move_ids[task_id] = task.move_id
                if task.state in FINISHED:
                    for memory in (self._ages, self._silences, self._timers):
                        memory.drop(task_id)
                return
            event = None
        raise AssertionError(f"the policy does not come to rest on {task}")

    def observe(self, task_id: str) -> TaskFacts | None:
        if not (found := tasks.facts(self.db, task_id)):
            return None
        (task, signs), now = found, self._inputs.awake
        return replace(
            task,
            age=self._ages.read(task_id, task.move_id, now),
            silence=self._silences.read(task_id, (task.move_id, signs.beats), now),
            owner_died=bool(task.owner and signs.pid and not task.musician and not self._is_alive(signs.pid)),
        )

    def apply(self, task: TaskFacts | None, actions: list[Action]) -> None:
        for task_id, event in self._writer.apply(task, actions):
            self._tell(task_id, event)

    def _tell(self, task_id: str, event: Event | None) -> None:
        if task_id != CONDUCTOR:
            self.step(task_id, event)
        elif isinstance(event, Reread):
            intake.take_amendment(self, event)
        elif isinstance(event, Checked):
            at_end = not schedule.unsettled(self.db)[0]
            self.apply(None, course.gated(event, self.run, at_end, plans.ids(self.db)))
        elif event:
            self.apply(None, course.react(event, self.run))

    # What has happened

    def _deliver(self, mail: Mail) -> bool:
        if isinstance(mail.event, Ended):
            # Conductor may have decided to end it since it was launched.
            outcome = replace(mail.event.outcome, session=sessions.by_id(self.db, mail.event.outcome.session.id))
            self._writer.close(outcome)
            self._session_silences.drop(outcome.session.id)
            self.apply(None, agents.after_session(outcome, self.run))
            if outcome.session.role == "musician":
                self.step(mail.task_id, replace(mail.event, outcome=outcome))
            return True
        current = mail.move_id is None or mail.move_id == (
            schedule.latest_move(self.db) if mail.task_id == CONDUCTOR else tasks.move_id_of(self.db, mail.task_id)
        )
        self._tell(mail.task_id, mail.event if current else None)
        return current

    def _read_events(self) -> None:
        for entry in journal.events_after(self.db, self.cursor):
            self.cursor = entry.id
            self._effects.entries.append(entry)
            if entry.event == "emergency" or self._is_overwritten_alarm(entry):
                self._emergency(entry.task_id, entry.detail)
            elif entry.event == "claim_blocked":
                self._claim_blocked(entry.detail)
            elif entry.id > self._effects.move_ids.get(entry.task_id, 0) and entry.event in (*State, "answer"):
                self._dirty[entry.task_id] = _URGENCY.get(entry.event, 3)
        if self.run.stopping and not self._stopping:
            self._stopping = True
            self._dirty |= dict.fromkeys(schedule.needing_attention(self.db), 3)

    def _is_overwritten_alarm(self, entry: journal.Entry) -> bool:
        """A critical error halts the run even if its musician wrote another state before anyone looked."""
        return (
            entry.event == State.ERROR
            and classify.named(entry.detail).type == "critical"
            and tasks.move_id_of(self.db, entry.task_id) != entry.id
            and not journal.has_failure(self.db, entry.task_id, entry.id)
        )

    def _emergency(self, task_id: str, words: str) -> None:
        task = self.observe(task_id)
        if task and task.state not in FINISHED and task.landing is None:
            self.step(task_id, Failed(Failure("Emergency", "critical", words, session_id=task.owner, reported=True)))
        else:
            self.apply(None, operator.halt(self.run, f"emergency: {words}"))

    def _claim_blocked(self, claimant: str) -> None:
        for session in sessions.live(self.db):
            if session.id == claimant:
                self.step(session.task_id, ClaimBlocked(claimant))

    def _serve_requests(self) -> None:
        for claimant in tasks.delete_fallbacks(self.db):
            self._claim_blocked(claimant)
        for task_id, request in desk.requests(self.db):
            if request.action not in TASK_ACTIONS:
                self._tell(CONDUCTOR, request)
            elif task_id and self.observe(task_id):
                self.step(task_id, request)
            else:
                self.apply(None, [Reply(request, f"there is no task {task_id!r} in this run", refused=True)])

    def _take_pulses(self) -> None:
        if self.attending:
            run.heartbeat(self.db)
        self._dirty |= dict.fromkeys(schedule.self_reporting(self.db), 3)
        for session_id, beats in sessions.beats(self.db).items():
            if session_id in self._inputs.spawned:
                silence = self._session_silences.read(session_id, beats, self._inputs.awake)
                limit = self.plan.settings.stale_after
                if silence > limit and not self._was_locked_out(self._files.sessions / session_id, limit):
                    sessions.end(self.db, session_id, "stale")

    # The whole run

    def _oversee(self) -> list[Action]:
        """Returns what it has decided and written down."""
        db, inputs = self.db, self._inputs
        decided: list[Action] = []

        def decide(actions: list[Action]) -> None:
            decided.extend(actions)
            self.apply(None, actions)

        unsettled, lowest_phase = schedule.unsettled(db)
        if self.attending:
            forgiven = self.run.memory.corrections_since  # in the future, if the clock has been set back
            since = max(inputs.now - 3600, forgiven if forgiven <= inputs.now else 0)
            corrections = journal.corrections_between(db, since, inputs.now + 1)
            decide(limits.enforce(self.run, corrections, inputs.shortage))
            decide(course.advance_phase(self.run, lowest_phase))
        sessions.end_needless(db, stopping=bool(self.run.stopping))
        live, underway = sessions.live(db), schedule.underway(db)
        self._effects.ending = [session.id for session in live if session.ending]
        errands = {*inputs.errands, *(errand.key for errand in self._effects.errands)}

        admission = Admission()
        if course.is_open(self.run):
            busy = {task_id for task_id, _ in errands} | {
                session.task_id for session in live if session.role != "setup"
            }
            ready, external = (schedule.ready(db, self.run.memory.phase, external=kind) for kind in (False, True))
            admission = admit(ready, external, Floor(live, underway, busy), self.run)
            ready.close()
            external.close()
            decide(admission.actions)

        moving = [*(task.id for task in underway), *schedule.stuck(db, len(inputs.parked) + 1)]
        attended = [*(session.task_id for session in live), *(key[0] for key in errands), *schedule.self_reporting(db)]
        overview = course.Overview(
            unsettled,
            moving=any(task_id not in inputs.parked for task_id in moving),
            at_work=any(task_id not in inputs.parked for task_id in attended),
            live=bool(errands or self._effects.ending or (live and self.run.stopping)),
            questions=self.run_questions(),
            parked=list(inputs.parked.values()),
        )
        self._effects.finish = None
        decide(course.steer(self.run, overview, admission))
        return decided

    def run_questions(self) -> list[Question]:
        return [
            replace(question, age=self._ages.read(f"{CONDUCTOR} {question.subject}", question.id, self._inputs.awake))
            for question in desk.questions(self.db, CONDUCTOR)
        ]

    def _conclude(self, wrote: bool) -> Effects:
        effects, state = self._effects, self.run
        if effects.finish:
            self._writer.finish(effects.finish)
            effects.entries += journal.events_after(self.db, self.cursor)
            self.cursor = effects.entries[-1].id if effects.entries else self.cursor
        if effects.entries and (wrote or effects.finish):
            run.put(self.db, "cursor", self.cursor)
        effects.errands = [
            errand
            for errand in effects.errands
            if not state.stopping and effects.move_ids.get(errand.task_id, errand.move_id) == errand.move_id
        ]
        effects.stopping, effects.prepared = bool(state.stopping), state.memory.prepared
        effects.wake_at = self._timers.next()
        return effects
