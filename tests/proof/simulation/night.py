"""One simulated run, in three acts.

1. A storm: anything may be killed, and the operator meddles.
2. The operator is away. Musicians still misbehave, and the run must end by itself.
3. All is mended and the operator is back. The run must end well.
"""

import json
from dataclasses import replace

from conductor.daemon.turn.mail import Opening
from conductor.store import plans, schedule
from musician.spec import Exit
from tests.proof.invariants import breaches
from tests.proof.simulation import musicians
from tests.proof.simulation.daemon import Daemon
from tests.proof.simulation.judging import blames_fairly, keeps_secrets_out, proves_from_scratch, verified_agrees
from tests.proof.simulation.plans import CRITERIA, random_task
from tests.proof.simulation.world import World

LONGEST_RUN = 90 * 24 * 3600  # room for usage limits of over a day each
STARTS_TO_FINISH = 6  # with `operator_wait: 0`, each question can take one
OPEN_QUESTIONS = "SELECT id, task_id, subject, choices FROM interventions WHERE closed_at IS NULL AND answer IS NULL"


def simulate(seed, *, migrations=None, narrate=None):
    """Returns the breaches of the invariants."""
    world = World(seed, migrations, narrate)
    world.say(world.plan.settings.model_dump(exclude_defaults=True, exclude={"agents", "fixes"}))
    for task in world.plan.tasks:
        world.say(task.model_dump(exclude_defaults=True))
    try:
        world.clock.start(musicians.agency(world))
        world.clock.run_while(world.clock.start(Night(world).unfold()))
        world.evidence.kept.update(*world.desks.values())
        return breaches(world.db, world.evidence) + [
            f"{check.__name__}: {breach}"
            for check in (verified_agrees, blames_fairly, keeps_secrets_out, proves_from_scratch)
            for breach in check(world)
        ]
    except Exception as error:
        if narrate:
            raise
        return [f"{type(error).__name__}: {error}"[:300]]
    finally:
        world.db.close()


class Night:
    def __init__(self, world):
        self.world, self.rng, self.db = world, world.rng, world.db
        self.daemon, self.taken_in = None, world.plan

    def unfold(self):
        world = self.world
        self.start()
        yield 0.01
        deeds = [*self.rng.sample(MEDDLING, 5), Night.answer, Night.answer]
        for _ in range(self.rng.choice([0, 3, 8, 20])):
            yield 4 * world.moment()
            if not self.daemon.alive and world.chance(0.6):
                self.start(**self.rng.choice([{}, {}, {}, self.redo(), self.redo() | {"force": True}]))
            elif plans.ids(self.db):
                self.rng.choice(deeds)(self)

        world.stormy, world.shortage, world.checked_out = False, None, False
        world.say("THE OPERATOR LEAVES")
        yield from self.restart_if_down()
        self.request("resume")
        if self.taken_in.settings.task_pool:
            yield 30
            self.request("stop", None, "drain")
        yield lambda: not self.daemon.alive, LONGEST_RUN
        if self.daemon.alive:
            return

        world.mended, world.outage = True, False
        world.say("ALL IS MENDED")
        settings = self.taken_in.settings.model_copy(update={"task_pool": None, "strict": False})
        world.plan = replace(self.taken_in, settings=settings)
        world.clock.start(self.answer_helpfully())
        for _ in range(STARTS_TO_FINISH + len(plans.ids(self.db))):
            yield 1
            self.start()
            yield lambda: not self.daemon.alive, LONGEST_RUN
            world.evidence.status = self.daemon.finish and self.daemon.finish.status
            if self.daemon.alive or world.evidence.status == 0:
                break

    def restart_if_down(self):
        yield 0.01
        if not self.daemon.engine.attending:
            yield lambda: not self.daemon.alive, 3 * 3600
            assert not self.daemon.alive, "run_ends: a command that stands in for the daemon never ends"
        if not self.daemon.alive:
            self.world.plan = self.taken_in
            self.start()
        yield 0.01

    def start(self, **flags):
        self.world.say("conductor start", flags)
        if flags.get("force"):
            self.world.evidence.excused.add(flags["redo"])
        self.daemon = Daemon(self.world, self.world.plan, Opening(yes=True, **flags), self.on_plan)

    def on_plan(self, plan, opening):
        """Whatever the operator changes, or names with --from, may rightly run again, unless it is `once`."""
        old, self.taken_in = self.taken_in, plan
        again = {task.id for task in plan.tasks if task not in old.tasks or plan.settings.goal != old.settings.goal}
        if plan.settings.goal != old.settings.goal:
            again |= plans.ids(self.db)
        if opening and opening.redo and not opening.force:
            behind = """WITH RECURSIVE behind (id) AS (
                            SELECT ? UNION SELECT task_id FROM needs JOIN behind ON needed = id)
                        SELECT id FROM behind"""
            again |= {task_id for (task_id,) in self.db.execute(behind, (opening.redo,))}
        self.world.evidence.reopened.update(again)
        self.world.words[opening and opening.redo] += 1

    def some_task(self):
        return self.rng.choice(sorted(plans.ids(self.db)) or ["t0"])

    def redo(self):
        return {"redo": self.some_task()}

    def request(self, action, task_id=None, argument=None, options=None):
        self.world.say("the operator asks to", action, task_id or "", argument or "")
        self.world.words[task_id] += action in ("retry", "revert")
        insert = "INSERT INTO requests (action, task_id, argument, options) VALUES (?, ?, ?, ?)"
        self.db.execute(insert, (action, task_id, argument, options))
        if not self.daemon.alive and (stored := plans.stored(self.db, with_tasks=True)):
            self.daemon = Daemon(self.world, stored, None, self.on_plan)

    def give_answer(self, question, answer, note):
        self.world.words[question["task_id"]] += 1
        self.db.execute("UPDATE interventions SET answer = ?, note = ? WHERE id = ?", (answer, note, question["id"]))

    def answer_helpfully(self):
        while True:
            yield lambda: self.world.rows(OPEN_QUESTIONS)
            for question in self.world.rows(OPEN_QUESTIONS):
                self.give_answer(question, json.loads(question["choices"])[0], "1000")

    # Meddling

    def answer(self):
        for question in self.world.rows(OPEN_QUESTIONS):
            answer = self.rng.choice(json.loads(question["choices"]))
            self.give_answer(question, answer, self.rng.choice(["", "9", "Do it so."]))

    def steer_task(self):
        self.request(self.rng.choice(["retry", "skip", "tell", "tell", "revert"]), self.some_task(), "Mind the gap.")

    def revert(self):
        self.request("revert", self.some_task())

    def revise(self):
        landed = [row[0] for row in self.db.execute("SELECT task_id FROM landings")]
        self.request("revise", self.rng.choice(landed) if landed else self.some_task(), "Do it better.")

    def add_or_sync(self):
        self.request(*self.rng.choice([("add", None, "One more thing."), ("sync",)]))

    def ship(self):
        self.request("ship", options=json.dumps({"without": self.rng.choice([[], [], [self.some_task()]])}))

    def steer_run(self):
        action, argument = self.rng.choice(
            [("pause", None), ("resume", None), ("stop", None), ("stop", "drain"), ("note", "Mind it.")]
        )
        self.request(action, None, argument)

    def edit_plan(self):
        plan = self.taken_in
        tasks, chosen = list(plan.tasks), self.rng.randrange(len(plan.tasks))
        match self.rng.choice(["add", "change", "change", "remove", "goal", "accept"]):
            case "add":
                tasks.append(random_task(self.rng, f"new-{next(self.world.pids)}", tasks))
            case "change":
                key = self.rng.choice(["title", "run" if tasks[chosen].run else "prompt"])
                tasks[chosen] = tasks[chosen].model_copy(update={key: f"edit {next(self.world.pids)}"})
            case "remove" if len(tasks) > 1:
                tasks.pop()
            case "accept":
                accept = tuple(self.rng.sample(CRITERIA, self.rng.randint(0, 3)))
                plan = replace(plan, settings=plan.settings.model_copy(update={"accept": accept}))
            case "goal":
                plan = replace(plan, settings=plan.settings.model_copy(update={"goal": str(next(self.world.pids))}))
        self.world.plan = replace(plan, tasks=tuple(tasks))
        self.request("amend", None, self.rng.choice(["yes", "yes", None]))

    def kill_daemon(self):
        self.world.say("the daemon is killed")
        self.daemon.die()

    def harm_session(self):
        if living := self.world.living():
            victim = self.rng.choice(living)
            exits = [Exit("vanished"), Exit("signalled", 137), Exit("exited", 1, disk_full=True), None]
            victim.die(exit) if (exit := self.rng.choice(exits)) else victim.freeze()

    def reboot(self):
        self.kill_daemon()
        for process in self.world.processes.values():
            process.die(Exit("rebooted"))

    def jump_clock(self):
        self.world.skew += self.rng.choice([-4000, 4000, 100_000])

    def fill_disk(self):
        self.world.shortage = None if self.world.shortage else "low disk"

    def check_out_branch(self):
        self.world.checked_out = not self.world.checked_out

    def commit_as_colleague(self):
        world = self.world
        world.branch.append(world.commit(world.applied(f"+colleague/{len(world.commits)}", world.branch[-1].tree)))

    def cut_service(self):
        world = self.world
        world.outage = True
        world.clock.start(self._restore_service())

    def _restore_service(self):
        yield self.rng.choice([1, 30, 5000])
        self.world.outage = False

    def send_stranger(self):
        for task in schedule.underway(self.db):
            self.world.clock.start(musicians.stranger(self.world, task.id))


MEDDLING = [
    *[Night.steer_task, Night.kill_daemon, Night.harm_session, Night.steer_run, Night.edit_plan] * 2,
    *[Night.ship, Night.ship, Night.revise, Night.revise, Night.add_or_sync],
    *[Night.revert, Night.reboot, Night.jump_clock, Night.fill_disk, Night.send_stranger],
    *[Night.check_out_branch, Night.commit_as_colleague, Night.cut_service],
]
