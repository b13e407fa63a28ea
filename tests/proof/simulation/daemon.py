"""The loop around the real engine: it takes turns, and attends sessions and errands as the real one does."""

from dataclasses import dataclass, replace
from pathlib import Path

from conductor.daemon.turn.engine import Engine
from conductor.daemon.turn.mail import Errand, Inputs, Mail, Opening
from conductor.policy.errands import Examine
from conductor.policy.events import Ended, Reread
from conductor.policy.examination import LONGEST_PAUSE
from conductor.policy.facts import Failure, Outcome
from conductor.refusal import Refusal
from conductor.store import tasks
from conductor.store.files import RunFiles
from conductor.store.queries import findings
from conductor.store.queries.rulings import shared_tree
from musician.protocol import transaction
from musician.spec import Exit
from tests.proof.simulation import errands, musicians
from tests.proof.simulation.plans import STALE_AFTER
from tests.proof.simulation.world import Process

MOST_TURNS = 2000  # far beyond what any of these small plans needs
# An agent that is out is looked at every five minutes for as long as the run waits, which may be days.
TURNS_A_LOOK = 10


class Files(RunFiles):
    worktrees = Path("/worktrees")


@dataclass
class Letter:
    mail: Mail
    read: bool = False


@dataclass
class Running:
    errand: Errand
    actor: object = None
    session: str = ""  # the newest that it started
    shielded: bool = False  # git is moving the branch, and cannot be called back
    done: bool = False


class Daemon:
    def __init__(self, world, plan, opening, on_plan):
        """With no opening, it only carries out the open requests. `on_plan` hears of each plan that is taken in."""
        self.world, self._on_plan = world, on_plan
        files = Files(Path("/simulated/.conductor/run/comms.db"))
        self.engine = Engine(plan, files, attending=bool(opening), is_alive=world.strangers.__contains__)
        self.alive, self.finish, self.turns = True, None, 0
        self._looks = 0
        self.parked, self.attended, self.errands = {}, {}, {}
        self._began, self._actors, self._inbox, self._spawned, self._ending = world.clock.now, [], [], set(), set()
        self._start(self._loop(opening or Opening()))

    def die(self):
        self.alive = False
        for actor in self._actors:
            self.world.clock.kill(actor)

    def may_crash(self):
        if self.world.stormy and self.world.chance(self.world.crashiness):
            self.world.say("the daemon crashes")
            self.die()
        return not self.alive

    def deliver(self, mail):
        self._inbox.append(letter := Letter(mail))
        yield lambda: letter.read

    def attend(self, session, command=None):
        """With no command, the session is adopted."""
        self.attended[session.id] = session
        self._start(self._see_through(session, command))

    def end(self, session_id):
        self._ending.add(session_id)

    def _start(self, script):
        self._actors = [actor for actor in self._actors if actor.alive]
        self._actors.append(self.world.clock.start(script))
        return self._actors[-1]

    def _loop(self, opening):
        world, pulse_at, news_at = self.world, 0, 0
        newest = "SELECT coalesce(max(id), 0) FROM events"
        while True:
            awake = world.clock.now - self._began
            pulse = awake >= pulse_at
            had_mail = bool(self._inbox)
            effects = self._turn(awake, pulse, opening)
            if not effects or self.may_crash():
                return
            self._set_off(effects)
            # Pulses thin out while nothing happens, or a wait of days would take thousands of turns.
            news_at = awake if effects.entries or had_mail else news_at
            tick = max(STALE_AFTER / 3, awake - news_at)
            pulse_at = awake + tick if pulse else min(pulse_at, awake + tick)
            opening, until = None, min(pulse_at, effects.wake_at or pulse_at)
            yield lambda: self._inbox or world.rows(newest)[0][0] > self.engine.cursor, until - awake
            yield world.rng.choice([0.001, 0.001, 0.05, 0.4])

    def _turn(self, awake, pulse, opening):
        world, engine = self.world, self.engine
        self.turns += 1
        due_looks = min(self._looks, awake // LONGEST_PAUSE)
        assert self.turns < MOST_TURNS + TURNS_A_LOOK * due_looks, "run_ends: the daemon goes round in circles"
        for process in world.living() if pulse else []:
            if not process.frozen:
                process.ledger.heartbeat()
        letters, self._inbox = self._inbox, []
        self.errands = {key: running for key, running in self.errands.items() if not running.done}
        mail, before = [letter.mail for letter in letters], engine.plan
        inputs = Inputs(
            world.now, awake, mail, set(self.errands), dict(self.parked), set(self._spawned), pulse, world.shortage
        )
        try:
            with transaction(world.db):
                effects = engine.turn(world.db, replace(inputs, opening=opening))
        except Refusal as refusal:
            assert opening, f"a refusal ended a daemon that was up: {refusal}"
            world.say("the start is refused:", refusal)
            return self.die()
        if (opening and engine.attending) or (engine.plan is not before and any(map(_is_reread, mail))):
            self._on_plan(engine.plan, opening)
        for letter in letters:
            letter.read = True
        self._witness(effects)
        if effects.finish:
            self.finish = effects.finish
            return self.die()
        return effects

    def _witness(self, effects):
        world, shared = self.world, self.engine.plan.settings.workspace == "shared"
        for entry in effects.entries:
            world.say(f"  #{entry.id}", entry.task_id, entry.event, entry.detail.partition("\n")[0][:110])
            if entry.event == "complete" and shared and entry.id > world.witnessed:
                world.land(entry.task_id, "root", world.evidence.reopened[entry.task_id])
            if entry.event == "removed":  # which discards its work
                world.evidence.kept |= {piece for piece in world.evidence.written if piece[0] == entry.task_id}
            world.witnessed = max(world.witnessed, entry.id)
        for performance in effects.performances:
            for needed in performance.brief.task.needs:
                found = tasks.facts(world.db, needed)[0]
                over = found.state in ("complete", "removed") or found.skip_reason in ("operator", "optional")
                assert over, f"{performance.session.task_id} starts, though {needed} is {found.state}"
        if effects.finish and self.engine.attending:
            self._require_the_goal(effects.finish.status)
            world.evidence.survivors += [process.session.id for process in world.living()]

    def _require_the_goal(self, status):
        """A run that exits 0 has had every criterion judged on the tree that it leaves, and none found unmet."""
        world, settings = self.world, self.engine.plan.settings
        if status != 0 or not settings.accept:
            return
        # A colleague may commit at any moment, also between the last look at the branch and the exit.
        own = max(number for number, commit in enumerate(world.branch) if commit.task_id or not number)
        trees = (
            [shared_tree(world.db)] if settings.workspace == "shared" else [each.tree for each in world.branch[own:]]
        )
        verdicts = [[world.judged.get((each.text, tree)) for each in settings.accept] for tree in trees]
        passing = [each for each in verdicts if set(each) <= {"met", "unknown"}]
        assert passing, f"goal_met: the run exits 0 with the verdicts {verdicts}"
        told = findings.counts(world.db).get("accept", 0)
        assert any(each.count("unknown") == told for each in passing), f"goal_met: {told} findings for {passing}"

    def _set_off(self, effects):
        for session in effects.adopted:
            self.attend(session)
        for performance in effects.performances:
            self.attend(performance.session, musicians.launched(self.world, performance.session))
        self._ending.update(effects.ending)
        for running in self.errands.values():
            if not effects.still_wants(running.errand):
                self._start(self._cancel(running))
        for errand in effects.errands.values():
            if errand.key not in self.errands:
                running = self.errands[errand.key] = Running(errand)
                running.actor = self._start(self._run_errand(running))

    def _run_errand(self, running):
        self.world.say("errand", running.errand.name, running.errand.task_id)
        self._looks += isinstance(running.errand.work, Examine)
        self._report(running, (yield from errands.carry_out(self, running)))

    def _cancel(self, running):
        if running.shielded:
            yield lambda: not running.shielded
        if not running.done:
            self.world.clock.kill(running.actor)
            self.end(running.session)
            self.parked.pop(running.errand.task_id, None)
            self._report(running, None)

    def _report(self, running, result):
        errand, running.done = running.errand, True
        self._inbox.append(Letter(Mail(errand.task_id, result, errand)))

    def _see_through(self, session, command):
        world, plays, event = self.world, session.role == "musician", None
        if command:
            yield world.moment() / 4
            if session.id in self._ending:
                event = Ended(Outcome(session, Exit("stopped")))
            elif plays and world.goes_wrong(0.05):
                failure = Failure("SetupFailed", "recoverable", "it has no network")
                event = Ended(Outcome(session, Exit("unclaimed")), unprepared=failure)
            else:
                if plays:
                    world.open_workspace(session.task_id, session.workspace)
                Process(world, session, command)
        if not event:
            process = world.processes[session.id]
            self._spawned.add(session.id)
            yield lambda: process.exit or session.id in self._ending
            process.stop()
            yield lambda: process.exit
            yield world.moment() / 8
            event = Ended(Outcome(session, process.exit, reading=process.reading))
            self._spawned.discard(session.id)
        yield from self.deliver(Mail(session.task_id, event))
        del self.attended[session.id]


def _is_reread(mail):
    return isinstance(mail.event, Reread)
