"""All that outlives a daemon: the database, the processes, the workspaces and the branch."""

import itertools
import random
import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from functools import cache
from typing import NamedTuple

from conductor.agents.adapter import Reading
from conductor.store import schema, tasks
from musician.ledger import Ledger
from musician.processes import Identity
from musician.spec import Exit, Spec
from tests.proof.invariants import Evidence
from tests.proof.simulation.plans import random_plan
from tests.proof.simulation.scheduler import Scheduler

EPOCH = 1_700_000_000


@cache
def empty_database(migrations):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(migrations)
        return db.serialize()


@cache
def real_migrations():
    return schema.SCHEMA.read_text()


class Commit(NamedTuple):
    id: str
    tree: str
    task_id: str = ""
    note: str = ""  # as its trailer has it


class World:
    def __init__(self, seed, migrations=None, narrate=None):
        self.rng = random.Random(seed)
        self.clock, self.skew = Scheduler(), 0.0
        self.db = sqlite3.connect(":memory:", isolation_level=None, cached_statements=400)
        self.db.deserialize(empty_database(migrations or real_migrations()))
        self.db.row_factory = sqlite3.Row
        self.plan = random_plan(self.rng)  # as its file has it
        self.evidence = Evidence()
        self._narrate, self._answers = narrate, {}

        self.stormy = True  # daemons and sessions are killed, and the operator meddles
        self.mended = False  # musicians, checks and agents all do their jobs
        self.misfortune = self.rng.choice([0.1, 0.3, 0.6])
        self.crashiness = self.rng.choice([0, 0, 0.02, 0.1])
        self.shortage = None
        self.truths, self.judged = {}, {}  # by criterion and tree: whether it is met, and the newest verdict
        self.habits = {}  # of tasks that always go the same way

        self.processes, self.pids = {}, itertools.count(100)
        self.strangers = set()  # the pids of live musicians that Conductor did not start
        self.desks = defaultdict(set)  # the pieces of work in each workspace
        self.commits = {}
        self.branch = [self.commit("base")]
        self.checked_out = False
        self.flaky = self.chance(0.5)  # checks fail by chance
        self.outage = False  # the plan's check fails on any tree
        self.pooled = self.witnessed = 0
        self.finished = {}  # for each task, how often it had been reopened when it finished
        self.reopened_at_seal = {}  # for each commit, how often its task had been reopened when it was made
        self.runs, self.words = Counter(), Counter()  # for each task: its musicians, and the operator's words

    @property
    def now(self):
        return EPOCH + self.clock.now + self.skew

    def say(self, *words):
        if self._narrate:
            # Without the random part of a session's id, a seed always tells the same story.
            self._narrate(f"{self.clock.now:10.3f} " + re.sub(r"-[0-9a-f]{8}\b", "", " ".join(map(str, words))))

    def rows(self, query):
        """For conditions, which are tried after every step of every actor."""
        if self._answers.get(query, (None,))[0] != self.db.total_changes:
            self._answers[query] = self.db.total_changes, self.db.execute(query).fetchall()
        return self._answers[query][1]

    def chance(self, odds):
        return self.rng.random() < odds

    def goes_wrong(self, weight=1.0):
        return not self.mended and self.chance(self.misfortune * weight)

    def meets(self, text, tree):
        return self.truths.setdefault((text, tree), not self.goes_wrong(1.2))

    def moment(self):
        """Spread over the scales on which things race: a turn, the wait for a message, `grace`."""
        return self.rng.choice([0.002, 0.02, 0.2, 2, 8]) * self.rng.random()

    def living(self):
        return [process for process in self.processes.values() if process.entered and not process.exit]

    def begin_work(self, task_id):
        self.runs[task_id] += 1
        spec = tasks.facts(self.db, task_id)[0].spec
        spent = spec.once and self.runs[task_id] > 1 + self.words[task_id]
        if spent or self.finished.get(task_id) == self.evidence.reopened[task_id]:
            self.evidence.redone.append(task_id)

    def write(self, task_id, writer, workspace):
        piece = (task_id, len(self.evidence.strokes))
        self.evidence.strokes.append((task_id, writer))
        if tasks.state_of(self.db, task_id) != "removed":  # which discards its work
            self.evidence.written.add(piece)
        self.desks[workspace].add(piece)

    def open_workspace(self, task_id, workspace):
        if self.plan.settings.workspace == "worktree":
            self.desks[workspace] = {piece for piece in self.desks[workspace] if piece[0] == task_id}

    def save(self, task_id, workspace):
        self.evidence.kept |= {piece for piece in self.desks[workspace] if piece[0] == task_id}

    def commit(self, tree, task_id="", note=""):
        made = Commit(f"c{len(self.commits)}", tree, task_id, note)
        self.commits[made.id] = made
        return made

    def applied(self, change, tree):
        """`+PIECE` adds a piece, and `-PREFIX,PREFIX` takes out those that begin so."""
        pieces = set(tree.split(","))
        if change.startswith("+"):
            return ",".join(sorted(pieces | {change[1:]}))
        return ",".join(sorted(piece for piece in pieces if not piece.startswith(tuple(change[1:].split(",")))))

    def is_broken(self, tree):
        """Whether it holds a faulty piece of work."""
        return "!" in tree and not self.mended

    def land(self, task_id, tree, reopened):
        self.say("lands", task_id, tree)
        self.evidence.landings.append((task_id, tree))
        self.finished[task_id] = reopened
        if not tasks.facts(self.db, task_id)[0].spec.check:
            self.evidence.excused.add(task_id)


class InMemory(NamedTuple):
    """Stands in for the database's file, which is never missing here."""

    db: sqlite3.Connection

    def wait_for_file(self):
        pass

    def connection(self):
        return self.db

    def is_current(self):
        return True


class Process:
    """A session's own process, with the real one's SQL. Its command is a generator that returns how it ended."""

    def __init__(self, world, session, command):
        self.world, self.session = world, session
        self.entered = self.frozen = self._stopping = False
        self.exit, self.reading = None, Reading()
        claim = session.role == "musician" and not session.claims_itself
        self.ledger = Ledger(Spec(session.id, session.task_id, "memory", "", [], "", claim=claim))
        self.ledger._database = InMemory(world.db)
        self._actor = world.clock.start(self._live(command))
        world.processes[session.id] = self

    def stop(self):
        """The command goes on for as long as it ignores the signal."""

        def kill_later():
            yield min(self.world.moment(), self.world.plan.settings.grace)
            self.die(Exit("stopped"))

        if not self._stopping:
            self._stopping = True
            self.world.clock.start(kill_later())

    def freeze(self):
        self.frozen = True
        self.world.clock.kill(self._actor)

    def die(self, exit, reading=None):
        if not self.exit:
            self.world.say("process", self.session.id, "ends", exit.how, exit.status)
            self.exit, self.reading = exit, reading or self.reading
            self.world.clock.kill(self._actor)

    def _live(self, command):
        world = self.world
        yield world.moment() / 4
        self.entered = self.ledger.enter(Identity(next(world.pids), 0, ""), lambda: self._stopping)
        if not self.entered:
            return self.die(Exit("unclaimed"))
        musicians = sum(process.session.role == "musician" for process in world.living())
        world.evidence.most_at_once = max(world.evidence.most_at_once, musicians)
        return self.die(*(yield from command))
