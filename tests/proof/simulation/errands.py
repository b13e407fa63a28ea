"""Stand-ins for the daemon's slow work. They run their sessions by the real store, and draw their results by lot."""

from dataclasses import replace

from conductor.agents.adapter import Reading, Usage
from conductor.daemon.turn.mail import Mail
from conductor.plan.model import Task
from conductor.plan.problems import PlanError
from conductor.plan.revision import Revision, proposed_revision, reasons_to_wait, with_work
from conductor.policy import agents, classify, events, ladder, limits, verification
from conductor.policy.facts import Failure, Outcome, RunFacts, Session
from conductor.store import plans, run, schedule, sessions, tasks
from musician.spec import Exit
from tests.proof.simulation.musicians import trouble

CHECK_FAILED = Failure("CheckFailed", "recoverable", "`test` exited with status 1")


def carry_out(daemon, running):
    errand = running.errand
    yield daemon.world.moment() / 4
    if errand.kind not in ("prepare", "amend", "revert") and daemon.world.goes_wrong(0.02):
        return events.Broke("git keeps failing")
    return (yield from getattr(Doing(daemon, running), errand.kind)())


class Doing:
    def __init__(self, daemon, running):
        self.daemon, self.running, self.errand = daemon, running, running.errand
        self.world, self.db, self.task = daemon.world, daemon.world.db, running.errand.facts
        self.settings = daemon.engine.plan.settings

    # Sessions

    def session(self, role, purpose, agent=None, passes=lambda: None):
        """The outcome of the one that an earlier daemon started for this purpose, or of a new one."""
        errand, world = self.errand, self.world

        def command():
            yield world.moment()
            if agent and world.goes_wrong(0.3):
                return Exit("exited", 1), Reading(trouble=trouble(world))
            if world.goes_wrong(0.4):
                return Exit("exited", 1), Reading()
            passes()
            return Exit("exited", 0), Reading(usage=Usage(0.1))

        session = sessions.earlier(self.db, errand.task_id, errand.move_id, purpose)
        while True:
            if session:
                yield lambda session=session: session.id not in self.daemon.attended
                process = world.processes.get(session.id)
                if process and process.exit and process.exit.how == "exited":
                    return Outcome(session, process.exit, reading=process.reading)
            yield from self._end_others()
            if self.task and tasks.move_id_of(self.db, errand.task_id) != errand.move_id:
                yield lambda: False
            draft = Session("", errand.task_id, role, agent, agent and "command", move_id=errand.move_id)
            session = sessions.insert(self.db, draft, purpose, self.daemon.engine.plan.root, "")
            self.daemon.attend(session, command())

    def _end_others(self):
        for other in list(self.daemon.attended.values()) if self.task else []:
            if other.task_id == self.errand.task_id and other.role != "musician":
                sessions.end(self.db, other.id, "stopped")
                self.daemon.end(other.id)
                yield lambda other=other: other.id not in self.daemon.attended

    def ask(self, role, chain):
        """Whether an agent gave an answer that can be used."""

        def available():
            live = sessions.calling(self.db)
            return limits.helper_agent(chain, live, RunFacts(self.settings, self.world.now, run.holds(self.db)))

        for attempt in range(1000):
            while not (agent := available()):
                self.daemon.parked[self.errand.task_id] = chain
                yield lambda turns=self.daemon.turns: self.daemon.turns > turns
            self.daemon.parked.pop(self.errand.task_id, None)
            outcome = yield from self.session(role, f"{role} {attempt}", agent)
            if not classify.trouble_of(outcome):
                return outcome.exit.status == 0
        raise AssertionError("run_ends: a helper role is asked without end")

    def check(self, tree, whose):
        def passes():
            self.world.evidence.passed.add((whose, tree))

        outcome = yield from self.session("check", f"check {whose} {tree}", passes=passes)
        return events.Checked(tree, CHECK_FAILED if outcome.exit.status else None, 1)

    def rejection(self):
        if not (yield from self.ask("reviewer", self.settings.reviewer)):
            return Failure("ReviewerFailed", "review", "the reviewer gave no verdict")
        return verification.rejection("Not like that.") if self.world.goes_wrong() else None

    def move_branch(self, parent, commit):
        self.running.shielded = True
        yield self.world.moment() / 8
        self.running.shielded = False
        if moved := self.world.branch[-1] == parent:
            self.world.branch.append(commit)
        return moved

    # For a task

    def offer(self):
        yield 0
        self.world.open_workspace(self.errand.task_id, tasks.workspace_of(self.db, self.errand.task_id))
        return events.Offered("instructions.md")

    def correct(self):
        arguments = (self.task, self.task.failure, self.errand.run)
        if (rule := ladder.rule_for(*arguments[1:])) and rule.run:
            yield from self.session("hook", "rule")
        for role, chain in (("advisor", ladder.advisors(*arguments)), ("hook", ladder.menders(*arguments))):
            if chain:
                yield from self.ask(role, chain)
        return events.Advised("A cause.", "A fix.", escalate=self.world.goes_wrong(0.3))

    def review(self):
        failure = yield from self.rejection()
        return events.Failed(failure) if failure else events.Approved("Good.")

    def verify(self):
        task, world, task_id, shared = self.task, self.world, self.errand.task_id, self.errand.run.shared
        reopened = world.evidence.reopened[task_id]
        if task.landing == "" or task.landing in world.branch:
            return events.Landed()
        world.save(task_id, tasks.workspace_of(self.db, task_id))
        if not shared and world.goes_wrong(0.3):
            return events.Failed(verification.conflict(["shared.txt"], "Both changed it."))
        while True:
            parent, plan_check = world.branch[-1], None
            commit = "root" if shared else f"{len(world.branch)}-{task_id}-{task.move_id}"
            if verification.own_checks(task) and (yield from self.check(commit, task_id)).failure:
                return events.Failed(CHECK_FAILED)
            if verification.plan_checks(self.settings):
                plan_check = yield from self.check(commit, "plan")
                if plan_check.failure and not verification.tolerates_red(task, run.memory(self.db)):
                    return events.Failed(CHECK_FAILED)
            if self.settings.reviewer and not task.forced and (failure := (yield from self.rejection())):
                return events.Failed(failure)
            verified = verification.is_verified(task, plan_check, self.settings)
            cleared = events.Cleared("" if shared else commit, verified, plan_check)
            if not (yield from self.daemon.deliver(Mail(task_id, cleared, task.move_id))):
                yield lambda: False
            if shared or (yield from self.move_branch(parent, commit)):
                break
        if not shared:
            world.land(task_id, commit, reopened)
            self.daemon.may_crash()
        yield world.moment() / 8
        return events.Landed(covers=bool(plan_check and not plan_check.failure))

    def consult(self):
        spec, settings, rng = self.task.spec, self.settings, self.world.rng
        assert self.task.failures, "a blocker report needs a failure"
        chain, earlier = agents.for_role("repetiteur", spec, settings), len(plans.consultations(self.db, spec.id))
        if spec.alternatives:
            yield from self.session("repetiteur", "alone")
            other = with_work(spec, run=spec.alternatives[0].run).model_copy(update={"alternatives": ()})
            return events.Consulted("Try this.", Revision("alternative", "another way", (other,)))
        if not chain or earlier >= settings.consultations or not (yield from self.ask("repetiteur", chain)):
            return events.Consulted("It sees no way.")
        current, new = plans.tasks(self.db), f"added-{self.task.move_id}"
        answer = rng.choice(
            [
                {"revise": [{"id": spec.id, "prompt": f"attempt {self.task.move_id}"}]},
                {"revise": [{"id": spec.id, "needs": [new]}], "add": [{"id": new, "prompt": "first"}]},
                {"revise": [{"id": rng.choice(list(current)), "prompt": f"attempt {self.task.move_id}"}]},
                {"remove": [spec.id], "add": [{"id": new, "prompt": "instead"}]},
            ]
        )
        try:
            revision = proposed_revision(answer, spec.id, current, plans.started(self.db), settings)
        except PlanError as error:
            return events.Consulted(str(error))
        reasons = reasons_to_wait(revision, current, departs=False, last=earlier + 1 >= settings.consultations)
        yield self.world.moment()
        return events.Consulted("Try this.", replace(revision, summary="a new approach"), tuple(reasons))

    def accept(self):
        outcome = yield from self.session("hook", f"post_accept {self.errand.run.memory.starts}")
        return events.Accepted(classify.of_outcome(outcome))

    def revert(self):
        world, task_id, commit = self.world, self.errand.task_id, f"revert-{self.task.landing}"
        if commit not in world.branch:
            if world.goes_wrong(0.5):
                return events.Reverted(self.errand.request, failure=CHECK_FAILED)
            while not (yield from self.move_branch(world.branch[-1], commit)):
                pass
            world.evidence.reopened[task_id] += 1
            self.daemon.may_crash()
            yield world.moment() / 8
        return events.Reverted(self.errand.request, tuple(schedule.started_dependants(self.db, task_id)))

    # For the run

    def prepare(self):
        yield 0
        return events.Prepared(None)

    def examine(self):
        yield 0
        return events.Examined((("claude", trouble(self.world)),) if self.world.goes_wrong(0.1) else ())

    def gate(self):
        tree = "root" if self.errand.run.shared else self.world.branch[-1]
        if self.errand.run.memory.green == tree:
            return events.Checked(tree, None)
        return (yield from self.check(tree, "plan"))

    def pool(self):
        outcome = yield from self.session("hook", "task_pool")
        if outcome.exit.status and self.world.chance(0.2):
            return events.Failed(classify.of_outcome(outcome))
        self.world.pooled += 1
        task = Task(id=f"pool-{self.errand.move_id}", prompt="work")
        return events.Pooled((task,) if self.world.pooled < 3 else ())

    def amend(self):
        yield 0
        return events.Reread(self.errand.request, self.world.plan)
