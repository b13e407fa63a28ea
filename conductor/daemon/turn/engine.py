"""One turn of the loop: observe, let the policy decide, and write that down, all in one transaction.

Time and news come in as `Inputs`, and work for the outside world goes out as `Effects`, so the same code runs under the
daemon and under a simulation. Beyond the database, it only asks whether a process lives or was locked out.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from conductor.daemon.turn import intake
from conductor.daemon.turn.mail import Effects, Inputs, Mail, Opening
from conductor.daemon.turn.shipping import Shipping
from conductor.daemon.turn.stepper import Stepper
from conductor.daemon.turn.timers import Clocks
from conductor.daemon.turn.writer import Writer
from conductor.plan.model import Plan, Task
from conductor.policy import additions, agents, course, limits, remarks
from conductor.policy.acceptance import GoalFacts
from conductor.policy.actions import Action, Enqueue, Finish, Launch, Reply, Start, Wake
from conductor.policy.admission import Admission, Floor, admit
from conductor.policy.errands import Judge, QueueWork, Ship, Visit
from conductor.policy.events import ClaimBlocked, Ended, QueueEvent, Reread, ShipEvent
from conductor.policy.facts import Session
from conductor.policy.failures import classify
from conductor.policy.forge import visits
from conductor.policy.landing import right_of_way
from conductor.policy.landing.queue import Queue
from conductor.policy.shipping import shipment
from conductor.policy.steering import TASK_ACTIONS
from conductor.store import forge, journal, landings, masking, plans, rulings, run, schedule, sessions, tasks
from conductor.store import operator as desk
from conductor.store.files import RunFiles
from musician.processes import look_up
from musician.spec import was_locked_out
from musician.states import CONDUCTOR, State

# Errors go first, then reviews, then completions.
_URGENCY: dict[str, int] = {State.ERROR: 0, State.NEEDS_REVIEW: 1, State.VERIFYING: 2}
_LEAST_URGENT = 3
_STATES = frozenset(State)
_JUDGING = (CONDUCTOR, Judge.__name__)  # the key of that errand
_CONCLUSIVE = (Launch, Start, Enqueue, Wake, Finish)  # these leave nothing more to decide in their turn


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
        self.attending = attending
        self.cursor = 0  # the newest event that was read
        self._files = files
        self._host = host
        self._is_alive = is_alive
        self._was_locked_out = was_locked_out
        self._queue = Queue()
        self._shipping = Shipping()
        self._clocks = Clocks()
        self._stopping = False

    def turn(self, db: sqlite3.Connection, inputs: Inputs) -> Effects:
        self._db, self._inputs = db, inputs
        self._writer = Writer(db, inputs, self._queue, self._clocks.timers, self._files, self._host)
        self._writer.load(self.plan, self.attending)
        self._effects = self._writer.effects
        self._stepper = Stepper(db, self._writer, self._clocks, inputs.awake, self._is_alive)
        self._dirty = dict.fromkeys(self._clocks.timers.pop_due(inputs.awake), _LEAST_URGENT)
        written = db.total_changes
        if inputs.opening:
            self._open(inputs.opening)
        self._read_events()  # first, so that a musician's alarm is seen before the news that it has finished
        for mail in inputs.mail:
            self._deliver(mail)
        if inputs.pulse:
            self._take_pulses()
        while True:
            self._tend_tasks()
            if self._oversee():
                break
        self._read_events()
        return self._conclude(wrote=db.total_changes != written)

    def _open(self, opening: Opening) -> None:
        self.cursor = run.get(self._db, "cursor", 0)
        sessions.void_unspawned(self._db)
        self._effects.adopted = sessions.live(self._db)
        if self.attending:
            intake.take_start(self._stepper, opening)

    def _tend_tasks(self) -> None:
        """Steps each task that has news, until nothing more changes."""
        before = None
        while before != self._db.total_changes:
            before = self._db.total_changes
            self._read_events()
            self._serve_requests()
            for task_id in sorted(self._dirty, key=self._dirty.__getitem__):
                self._stepper.step(task_id, None)
            self._dirty.clear()
            if owed := landings.first_owed(self._db):
                self._stepper.step(owed, None)

    # What has happened

    def _deliver(self, mail: Mail) -> None:
        errand, event = mail.errand, mail.event
        if isinstance(event, Ended):
            self._session_ended(event)
        elif isinstance(event, Reread):
            intake.take_amendment(self._stepper, event)
        elif errand and isinstance(errand.work, Ship) and isinstance(event, ShipEvent):
            self._shipping.tell(self._stepper, errand.work, event)
        elif errand and errand.facts and errand.move_id != tasks.move_id_of(self._db, mail.task_id):
            self._stepper.step(mail.task_id, None)  # the task has moved on, and may be waiting for another errand
        elif errand and isinstance(errand.work, QueueWork) and isinstance(event, QueueEvent):
            self._read_events()  # first, since a task that has moved makes the gate's result useless
            self._stepper.tell_queue(mail.task_id, errand.work, event)
        else:
            self._stepper.tell(mail.task_id, event)

    def _session_ended(self, event: Ended) -> None:
        # Conductor may have decided to end it since it was launched.
        session = sessions.by_id(self._db, event.outcome.session.id)
        outcome = replace(event.outcome, session=session)
        self._writer.close(outcome)
        self._clocks.session_silences.drop(session.id)
        self._stepper.apply(None, agents.after_session(outcome, self._stepper.run))
        if session.role == "musician":
            self._stepper.step(session.task_id, replace(event, outcome=outcome))

    def _read_events(self) -> None:
        for entry in journal.events_after(self._db, self.cursor):
            self.cursor = entry.id
            entry = self._masked(entry)
            self._effects.entries.append(entry)
            is_move = entry.event in _STATES
            if is_move:
                self._writer.queue = self._writer.queue.after_move(entry.task_id, entry.id)
            if entry.event == "emergency" or self._is_overwritten_alarm(entry):
                self._emergency(entry.task_id, entry.detail)
            elif entry.event in remarks.KINDS:
                intake.take_remark(self._stepper, entry)
            elif entry.event == "claim_blocked":
                self._claim_blocked(entry.detail)
            elif (is_move or entry.event == "answer") and entry.id > self._effects.move_ids.get(entry.task_id, 0):
                self._dirty[entry.task_id] = _URGENCY.get(entry.event, _LEAST_URGENT)
        if self._stepper.run.stopping and not self._stopping:
            self._stopping = True
            self._dirty |= dict.fromkeys(schedule.needing_attention(self._db), _LEAST_URGENT)

    def _masked(self, entry: journal.Entry) -> journal.Entry:
        """A musician writes to the database itself, so its words are masked as soon as they are seen."""
        secrets = self._writer.secrets
        if not secrets.names:
            return entry
        masking.mask_task(self._db, entry.task_id, secrets.masked)
        detail = secrets.masked(entry.detail)
        if detail != entry.detail:
            masking.replace_detail(self._db, entry.id, detail)
        return entry._replace(detail=detail)

    def _is_overwritten_alarm(self, entry: journal.Entry) -> bool:
        """A critical error halts the run even if its musician wrote another state before anyone looked."""
        return (
            entry.event == State.ERROR
            and classify.named(entry.detail).type == "critical"
            and tasks.move_id_of(self._db, entry.task_id) != entry.id
            and not journal.has_failure(self._db, entry.task_id, entry.id)
        )

    def _emergency(self, task_id: str, words: str) -> None:
        self._stepper.apply(None, course.emergency(self._stepper.observe(task_id), words, self._stepper.run))

    def _claim_blocked(self, claimant: str) -> None:
        for session in sessions.live(self._db):
            if session.id == claimant:
                self._stepper.step(session.task_id, ClaimBlocked(claimant))

    def _serve_requests(self) -> None:
        for claimant in tasks.delete_fallbacks(self._db):
            self._claim_blocked(claimant)
        self._shipping.asked = None
        for task_id, request in desk.requests(self._db):
            task = self._stepper.observe(task_id) if task_id else None
            if not task and request.action in (*TASK_ACTIONS, "revise"):
                problem = f"there is no task {task_id!r} in this run; `conductor status --all` lists the ids"
                self._stepper.apply(None, [Reply(request, problem, refused=True)])
            elif request.action == shipment.ACTION:
                self._shipping.asked = self._shipping.asked or request
            elif request.action in additions.ACTIONS:
                self._stepper.apply(None, additions.request(request, task, plans.known(self._db), self._stepper.run))
            elif task and request.action in TASK_ACTIONS:
                self._stepper.step(task.spec.id, request)
            else:
                self._stepper.tell(CONDUCTOR, request)

    def _take_pulses(self) -> None:
        if self.attending:
            run.heartbeat(self._db)
        self._dirty |= dict.fromkeys(schedule.self_reporting(self._db), _LEAST_URGENT)
        limit = self._stepper.run.settings.stale_after
        for session_id, beats in sessions.beats(self._db).items():
            if session_id in self._inputs.spawned:
                silence = self._clocks.session_silences.read(session_id, beats, self._inputs.awake)
                if silence > limit and not self._was_locked_out(self._files.sessions / session_id, limit):
                    sessions.end(self._db, session_id, "stale")

    # The whole run

    def _oversee(self) -> bool:
        """Takes the decisions about the whole run.

        Returns False if they changed something, so that another round is needed.
        """
        db, stepper = self._db, self._stepper
        decided: list[Action] = []

        def decide(actions: list[Action]) -> None:
            decided.extend(actions)
            stepper.apply(None, actions)

        unsettled, lowest_phase = schedule.unsettled(db)
        if self.attending:
            decide(limits.enforce(stepper.run, self._recent_corrections(), self._inputs.shortage))
            decide(course.advance_phase(stepper.run, lowest_phase))
        if stepper.serve_queue() or self._shipping.serve(stepper):
            return False
        sessions.end_needless(db, stopping=bool(stepper.run.stopping))
        live, underway = sessions.live(db), schedule.underway(db)
        self._effects.ending = [session.id for session in live if session.ending]
        with_errands = [task_id for task_id, _ in (*self._inputs.errands, *self._effects.errands)]
        admission = Admission()
        if course.is_open(stepper.run):
            busy = {*with_errands, *(session.task_id for session in live if session.role != "setup")}
            in_the_way = right_of_way.without_yielders(underway, self._writer.queue.items, stepper.run)
            admission = self._admit(Floor(live, in_the_way, busy))
            decide(admission.actions)
        queued = self._writer.queue
        self._effects.finish = None
        overview = self._overview(unsettled, live, underway, with_errands)
        if overview.judging:
            self._writer.call_off(*_JUDGING)  # unless the policy asks for it again
        decide(visits.steer(stepper.run, overview, admission))
        return self._writer.queue is queued and all(isinstance(action, _CONCLUSIVE) for action in decided)

    def _recent_corrections(self) -> int:
        now = self._inputs.now
        forgiven = self._stepper.run.memory.corrections_since  # in the future, if the clock has been set back
        return journal.corrections_between(self._db, max(now - 3600, forgiven if forgiven <= now else 0), now + 1)

    def _admit(self, floor: Floor) -> Admission:
        phase = self._stepper.run.memory.phase
        with (
            closing(schedule.ready(self._db, phase, external=False)) as ready,
            closing(schedule.ready(self._db, phase, external=True)) as external,
        ):
            return admit(ready, external, floor, self._stepper.run)

    def _overview(
        self, unsettled: bool, live: list[Session], underway: list[Task], with_errands: list[str]
    ) -> course.Overview:
        parked, facts = self._inputs.parked, self._stepper.run
        in_line = {item.task_id for item in self._writer.queue.items}.difference(with_errands)
        moving = [*(task.id for task in underway), *schedule.stuck(self._db, len(parked) + 1)]
        external = [task_id for task_id in schedule.self_reporting(self._db) if task_id not in in_line]
        attended = [*(session.task_id for session in live), *with_errands, *external]
        return course.Overview(
            unsettled,
            moving=any(task_id not in parked and task_id not in in_line for task_id in moving),
            at_work=any(task_id not in parked for task_id in attended),
            live=bool(with_errands or self._effects.ending or (live and self._stepper.run.stopping)),
            questions=self._stepper.run_questions(),
            parked=list(parked.values()),
            goal=rulings.goal_facts(self._db, facts) if course.may_judge(facts, unsettled) else GoalFacts(),
            judging=_JUDGING in self._inputs.errands or _JUDGING in self._effects.errands,
            visiting=(CONDUCTOR, Visit.__name__) in {*self._inputs.errands, *self._effects.errands},
            last_landing=forge.last_landing(self._db) if visits.is_on(self._stepper.run) else 0,
        )

    def _conclude(self, wrote: bool) -> Effects:
        effects, facts = self._effects, self._stepper.run
        if effects.finish:
            self._writer.finish(effects.finish)
            effects.entries += journal.events_after(self._db, self.cursor)
            self.cursor = effects.entries[-1].id if effects.entries else self.cursor
        if effects.entries and (wrote or effects.finish):
            run.put(self._db, "cursor", self.cursor)
        effects.stopping, effects.prepared = bool(facts.stopping), facts.memory.prepared
        effects.errands = {key: errand for key, errand in effects.errands.items() if effects.still_wants(errand)}
        effects.wake_at = self._clocks.timers.next()
        self.plan, self._queue = self._writer.plan, self._writer.queue
        return effects
