"""Musicians that speak the real SQL protocol, well or badly. Each act returns how its command ended."""

import sqlite3

from conductor.agents.adapter import Reading, Trouble, Usage
from conductor.store import tasks
from musician.protocol import Part
from musician.spec import Exit
from musician.states import AWAITING_ANSWER, OFFERED, REVIEWED, State
from tests.proof.simulation.plans import STALE_AFTER, TIMEOUT

ERRORS = [
    *["ValidationError: wrong", "DependencyError: missing", "FileNotFoundError: gone", "MergeConflict: mine"] * 2,
    *["ConnectionTimeout: slow"] * 3,
    "NeedsOperator: which one?",
    "OutOfMemoryError: none left",
]
TROUBLES = ["usage_limit", "usage_limit", "provider", "provider", "provider", "logged_out"]


class LoosePart(Part):
    """Never says who it is, writes the state before the message, and uses no transaction."""

    def _set(self, columns, *values):
        query = f"UPDATE orchestration_tasks SET {columns} WHERE task_id = ?"
        try:
            return self.db.execute(query, (*values, self.task_id)).rowcount == 1
        except sqlite3.IntegrityError:  # the schema refuses `working` on a task that has gone back to `pending`
            return False

    def _report(self, message_type, text, columns, *values):
        return self._set(columns, *values)


class Musician:
    def __init__(self, world, task_id, name, workspace, *, built_in=False, loose=False, owns_row=True):
        self.world, self.task_id, self.name, self.workspace = world, task_id, name, workspace
        self.built_in, self.loose = built_in, loose
        self.part = (LoosePart if loose else Part)(world.db, task_id, name)
        self._contained = owns_row

    def perform(self):
        world = self.world
        world.begin_work(self.task_id)
        if self.task_id not in world.habits:
            world.habits[self.task_id] = world.chance(0.25) and (world.rng.choice(MISDEEDS), world.rng.random())
        for _ in range(7):
            yield from self.work()
            habit = not world.mended and world.habits[self.task_id]
            act, self.whim = habit or (
                world.rng.choice(MISDEEDS if world.goes_wrong() else GOOD_DEEDS),
                world.rng.random(),
            )
            if world.chance(0.08):
                self.part.remark(world.rng.choice(["note", "flag", "followup"]), f"Remark {world.rng.randrange(5)}.")
            world.say(self.name, "on", self.task_id, act.__name__)
            if ending := (yield from act(self)):
                return ending
        return self.exits(1)

    def work(self):
        yield self.world.moment()
        # One that Conductor cannot end must see for itself that the task is still its own.
        if self._contained or self.part.state():
            self.part.heartbeat()
            self.world.write(self.task_id, self.name, self.workspace)

    def pick(self, options):
        return options[int(self.whim * 997) % len(options)]

    def exits(self, status=0, how="exited", **reading):
        finished = True if self.built_in and (how, status) == ("exited", 0) else None
        usage = Usage(self.world.rng.choice([None, 0.1, 0.4]), 100)
        return Exit(how, status), Reading(**{"finished": finished, "usage": usage, "conversation": "c", **reading})

    def report(self, message_type, text):
        reports = {"error": self.part.error, "review_request": self.part.review, "handoff": self.part.handoff}
        taken = reports.get(message_type, self.part.done)(text)
        if self.loose and self.world.chance(0.7):
            yield self.world.moment() / 4
            self.tell(message_type, text)
        return taken

    def tell(self, message_type, text):
        insert = "INSERT INTO orchestration_messages (task_id, from_session, message, message_type) VALUES (?, ?, ?, ?)"
        self.world.db.execute(insert, (self.task_id, self.name, text, message_type))

    def asks(self, message_type, text):
        """Goes on if the answer says so, unless it has no patience."""
        taken = yield from self.report(message_type, text)
        if not taken or self.whim < 0.3:
            yield self.world.moment()
            return self.exits(self.pick([0, 1]))
        if self.whim < 0.4:
            return (yield from hands_off(self))
        yield lambda: self.part.state() not in AWAITING_ANSWER
        if self.world.stormy or self.world.goes_wrong(0.3):
            self.world.clock.start(stranger(self.world, self.task_id))  # the row looks offered now
        yield from self.work()  # on the fix, before it has said that it goes on
        if self.part.state() in (State.FIX_PROPOSED, *REVIEWED) and self.part.go_on():
            return None
        return self.exits(1)


def finishes(me):
    yield 0
    return me.exits()


def says_done(me):
    yield from me.report("completion", "Done.")
    yield me.world.moment()
    return me.exits(me.pick([0, 0, 1]))


def says_done_and_writes_on(me):
    yield from me.report("completion", "Done.")
    for _ in range(3 if me._contained else 0):
        yield from me.work()
    yield 6
    return me.exits(None, "lingered") if me.built_in else (yield from hangs(me))


def fails(me):
    yield 0
    return me.exits(me.pick([1, 1, 75, 137]))


def hangs(me):
    yield TIMEOUT
    return me.exits(None, me.pick(["timeout", "stalled"]))


def reports_error(me):
    return (yield from me.asks("error", me.pick(ERRORS)))


def warns_of_context(me):
    return (yield from me.asks("error", f"context_exhaustion_warning: Context Usage: {me.pick([60, 77, 85])}%"))


def asks_for_review(me):
    return (yield from me.asks("review_request", "Is this right?"))


def hands_off(me):
    yield from me.report("handoff", "Half is done.")
    yield me.world.moment()
    return me.exits()


def answers_itself(me):
    yield from me.report("error", me.pick(ERRORS[:-1]))
    yield me.world.moment()
    me.part.go_on()


def outgrows_context(me):
    yield 0
    return me.exits(1, context_full=me.built_in)


def raises_alarm(me):
    if me.world.chance(0.2):
        me.tell("emergency", "The roof is on fire.")
    yield me.world.moment()
    return me.exits(1)


def meets_trouble(me):
    yield 0
    # As a habit it would never let up, and for that a run rightly waits.
    return me.exits(1, trouble=trouble(me.world) if me.built_in and me.world.chance(0.7) else None)


def trouble(world):
    kind, rest = world.rng.choice(TROUBLES), world.rng.choice([-5, 30, 400, 400, 100_000])
    return Trouble(kind, "It cannot work.", world.now + rest if kind == "usage_limit" else None)


GOOD_DEEDS = [finishes, says_done]
MISDEEDS = [
    *[fails, reports_error, meets_trouble] * 3,
    *[says_done_and_writes_on, hangs, warns_of_context, asks_for_review, hands_off, answers_itself],
    *[outgrows_context, raises_alarm],
]


def launched(world, session):
    """The command of a musician that Conductor starts."""
    loose = not session.built_in and world.chance(0.3)
    me = Musician(world, session.task_id, session.id, session.workspace, built_in=session.built_in, loose=loose)
    if session.claims_itself:
        yield world.moment()
        if world.goes_wrong(0.1) or not me.part.claim():
            world.db.execute(
                "INSERT INTO orchestration_tasks (task_id, state) VALUES (?, 'exited')", (f"fallback-{session.id}",)
            )
            me.tell("claim_blocked", "It is taken.")
            yield world.moment()
            return Exit("exited", 1), Reading()
        if loose:
            me.part._set("retry_count = 0")
    return (yield from me.perform())


def stranger(world, task_id):
    """A program that Conductor did not start, and cannot end."""
    yield world.moment()
    pid = next(world.pids)
    me = Musician(world, task_id, f"stranger-{pid}", tasks.workspace_of(world.db, task_id), owns_row=False)
    if not me.workspace or tasks.state_of(world.db, task_id) not in OFFERED or not me.part.claim():
        return
    world.strangers.add(pid)
    if world.chance(0.5):
        me.part._set("pid = ?", pid)
    yield from me.perform()
    if not world.goes_wrong(0.5):
        me.part.done("Done.")
    world.strangers.discard(pid)


def agency(world):
    """Sends a stranger to each external task that is offered, sooner or later."""
    offered = f"""SELECT task_id FROM orchestration_tasks
                   WHERE state IN {tuple(map(str, sorted(OFFERED)))} AND external AND session_id IS NULL"""
    while True:
        yield lambda: world.rows(offered)
        for (task_id,) in world.rows(offered):
            world.clock.start(stranger(world, task_id))
        yield TIMEOUT + STALE_AFTER if world.goes_wrong(0.2) else 9
