"""Stand-ins for the daemon's slow work. They run their sessions by the real store, and draw their results by lot."""

import re
from collections.abc import Generator
from dataclasses import replace

from conductor.agents.adapter import Health, Reading, Usage
from conductor.plan.model import Task
from conductor.plan.problems import PlanError
from conductor.plan.revision import Revision, proposed_revision, reasons_to_wait, with_work
from conductor.policy import acceptance, errands, events, limits
from conductor.policy.facts import CheckResult, Failure, Outcome, RunFacts, Session
from conductor.policy.failures import classify
from conductor.policy.landing import verification
from conductor.store import additions, checks, findings, landings, plans, run, sessions, tasks
from conductor.workspace.change import Candidate, Change, Commit, Conflict
from conductor.workspace.inspected import Inspection, Leak
from musician.spec import Exit
from tests.proof.simulation import shipping
from tests.proof.simulation.musicians import trouble

CHECK_FAILED = Failure("CheckFailed", "recoverable", "`test` exited with status 1")


def carry_out(daemon, running):
    work = running.errand.work
    yield daemon.world.moment() / 4
    if not isinstance(work, errands.Prepare | errands.Amend) and daemon.world.goes_wrong(0.01):
        return events.Broke("git keeps failing")
    doing = Doing(daemon, running)
    result = getattr(doing, re.sub(r"(?<=.)([A-Z])", r"_\1", running.errand.name).lower())(work)
    return (yield from result) if isinstance(result, Generator) else result


class Doing:
    def __init__(self, daemon, running):
        self.daemon, self.running, self.errand = daemon, running, running.errand
        self.world, self.db, self.task = daemon.world, daemon.world.db, running.errand.facts
        self.settings = running.errand.plan.settings

    # Sessions

    def session(self, role, purpose, agent=None, passes=lambda: None, fails=None):
        """The outcome of the one that an earlier daemon started for this purpose, or of a new one."""
        errand, world = self.errand, self.world
        fails = fails or (lambda: world.goes_wrong(0.4))

        def command():
            yield world.moment()
            if agent and world.goes_wrong(0.3):
                return Exit("exited", 1), Reading(trouble=trouble(world))
            if fails():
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
            yield from self._end_others(role)
            if self.task and tasks.move_id_of(self.db, errand.task_id) != errand.move_id:
                yield lambda: False
            draft = Session("", errand.task_id, role, agent, agent and "command", move_id=errand.move_id)
            session = sessions.insert(self.db, draft, purpose, self.daemon.engine.plan.root, "")
            self.running.session = session.id
            self.daemon.attend(session, command())

    def _end_others(self, role):
        for other in list(self.daemon.attended.values()):
            rivals = other.role != "musician" if self.task else role == other.role == "check"
            if other.task_id == self.errand.task_id and rivals:
                sessions.end(self.db, other.id, "stopped")
                self.daemon.end(other.id)
                yield lambda other=other: other.id not in self.daemon.attended

    def ask(self, role, chain, occasion=""):
        """Whether an agent gave an answer that can be used."""

        def available():
            live = sessions.calling(self.db)
            return limits.helper_agent(chain, live, RunFacts(self.settings, self.world.now, run.holds(self.db)))

        for attempt in range(1000):
            while not (agent := available()):
                self.daemon.parked[self.errand.task_id] = chain
                yield lambda turns=self.daemon.turns: self.daemon.turns > turns
            self.daemon.parked.pop(self.errand.task_id, None)
            outcome = yield from self.session(role, f"{role} {attempt} {occasion}", agent)
            if not classify.trouble_of(outcome):
                return outcome.exit.status == 0
        raise AssertionError("run_ends: a helper role is asked without end")

    def rejection(self):
        if not (yield from self.ask("reviewer", self.settings.reviewer)):
            return Failure("ReviewerFailed", "review", "the reviewer gave no verdict")
        return verification.rejection("Not like that.") if self.world.goes_wrong() else None

    # For a task

    def offer(self, _):
        self.world.open_workspace(self.errand.task_id, tasks.workspace_of(self.db, self.errand.task_id))
        return events.Offered("instructions.md")

    def merge(self, order):
        self.offer(order)
        return events.Merged()

    def correct(self, order):
        if order.rule and order.rule.run:
            yield from self.session("hook", "rule")
        for role, chain in (("advisor", order.advisors), ("hook", order.menders)):
            if chain:
                yield from self.ask(role, chain)
        return events.Advised("A cause.", "A fix.", escalate=self.world.goes_wrong(0.3))

    def review(self, _):
        failure = yield from self.rejection()
        followups = ("A fault elsewhere.",) if self.world.chance(0.1) else ()
        return events.Failed(failure, followups) if failure else events.Approved("Good.", followups)

    def consult(self, order):
        spec, settings, rng = self.task.spec, self.settings, self.world.rng
        assert self.task.failures, "a blocker report needs a failure"
        if order.alternative:
            yield from self.session("repetiteur", "alone")
            other = with_work(spec, run=order.alternative.run).model_copy(update={"alternatives": ()})
            return events.Consulted("Try this.", Revision("alternative", "another way", (other,)))
        if not order.agents or not (yield from self.ask("repetiteur", order.agents)):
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
        reasons = reasons_to_wait(revision, current, departs=False, last=order.last)
        yield self.world.moment()
        return events.Consulted("Try this.", replace(revision, summary="a new approach"), tuple(reasons))

    def accept(self, _):
        outcome = yield from self.session("hook", f"post_accept {self.errand.run.memory.starts}")
        return events.Accepted(classify.of_outcome(outcome))

    # For an item of the merge queue. A tree is the set of the pieces of work in it.

    final_review = review

    def save(self, _):
        task_id = self.errand.task_id
        self.world.save(task_id, tasks.workspace_of(self.db, task_id))
        piece = f"{task_id}/{self.task.move_id}{'!' if self.world.goes_wrong(0.4) else ''}"
        leaks = (Leak(task_id, 1, "a token", True),) if self.world.goes_wrong(0.1) else ()
        seen = Inspection(leaks=leaks, ignored=("lost.py",) if self.world.chance(0.2) else ())
        change = Change("", f"+{piece}{'$' if leaks else ''}", (self.world.rng.choice([task_id, "shared.txt"]),))
        return events.Saved(change, seen, findings.sent_back(self.db, task_id))

    def reverse(self, _):
        undone = [self.errand.task_id, *additions.revisions_of(self.db, self.errand.task_id)]
        return events.Saved(Change("", "-" + ",".join(f"{task_id}/" for task_id in undone), tuple(undone)))

    def build(self, order):
        world = self.world
        parent = world.commits[order.onto] if order.onto else world.branch[-1]
        if not order.change:
            built = Candidate(parent.id, parent.id, parent.tree, parent.tree)
        elif world.goes_wrong(0.2):
            built = Conflict(("shared.txt",), "Both changed it.", parent.tree)
        else:
            commit = world.commit(world.applied(order.change.commit, parent.tree), self.errand.task_id)
            built = Candidate(commit.id, parent.id, commit.tree, parent.tree)
        passes = checks.passes_on(self.db, built.tree) if isinstance(built, Candidate) else ()
        yield world.moment() / 8
        return events.Built(built, order.onto is None, passes)

    def check(self, order):
        world, owner = self.world, order.task and order.task.id
        purpose = f"check {order.tree} {order.terms} {order.occasion}"

        def passes():
            world.evidence.passed.add((owner or "plan", "root" if self.errand.run.shared else order.tree))

        def fails():
            if not owner and world.outage:
                return True
            return world.is_broken(order.tree) or (world.flaky and world.goes_wrong(0.4))

        outcome = yield from self.session("check", purpose, passes=passes, fails=fails)
        failure = replace(CHECK_FAILED, evidence=order.tree) if outcome.exit.status else None
        result = CheckResult(owner, order.commands, order.terms, order.commit, order.tree, failure, 1)
        alone = order.alone or world.chance(0.5)
        return events.Checked(
            replace(result, session_id=outcome.session.id, fresh=order.fresh, alone=alone, purpose=order.purpose)
        )

    def overlay(self, order):
        return events.Overlaid(Commit(order.candidate.parent, order.candidate.parent_tree))

    def survey(self, order):
        history = tuple(Commit(commit.id, commit.tree, commit.task_id) for commit in self.world.branch)
        passes = checks.passes_on(self.db, order.tip.tree, own=True)
        return events.Surveyed(history, landings.own_checks(self.db), passes)

    def confirm(self, order):
        return events.Confirmed() if self.world.branch[-1].tree == order.tree else events.TipMoved()

    def await_branch(self, _):
        yield lambda: not self.world.checked_out
        return events.CheckedOut(None)

    def seal(self, order):
        world, candidate = self.world, order.candidate
        tip = world.branch[-1]
        if tip.tree != candidate.parent_tree:
            return events.TipMoved()
        if world.checked_out:
            return events.CheckedOut("the project")
        commit = world.commit(candidate.tree, self.errand.task_id, order.note)
        world.reopened_at_seal[commit.id] = world.evidence.reopened[commit.task_id]
        return events.Sealed(tip.id, commit.id)

    def advance(self, order):
        world, task_id = self.world, self.errand.task_id
        commit, reopened = world.commits[order.commit], world.reopened_at_seal[order.commit]
        self.running.shielded = True
        yield world.moment() / 8
        self.running.shielded = False
        if world.branch[-1].id == order.parent:
            world.branch.append(commit)
            if commit.note == "reverted":
                world.evidence.reopened.update([task_id, *additions.revisions_of(self.db, task_id)])
            else:
                world.land(task_id, commit.tree, reopened)
            self.daemon.may_crash()
            yield world.moment() / 8
        return events.Advanced() if commit in world.branch else events.TipMoved()

    # For the run

    def prepare(self, order):
        base, check = self.world.branch[0], order.check
        if not check:
            return events.Prepared(None)
        self.world.evidence.passed.add(("plan", base.tree))
        return events.Prepared(CheckResult(None, check.commands, check.terms, base.id, base.tree))

    def examine(self, _):
        fault = trouble(self.world) if self.world.goes_wrong(0.1) else None
        return events.Examined({"claude": Health("1.0", fault)})

    def pool(self, _):
        outcome = yield from self.session("hook", "task_pool")
        if outcome.exit.status and self.world.chance(0.2):
            return events.Failed(classify.of_outcome(outcome))
        self.world.pooled += 1
        task = Task(id=f"pool-{self.errand.move_id}", prompt="work")
        return events.Pooled((task,) if self.world.pooled < 3 else ())

    def ship(self, order):
        if isinstance(order.step, errands.Check):
            return self.check(order.step)
        return shipping.carry_out(self.world, order.step)

    def judge(self, order):
        world, facts = self.world, self.errand.run
        texts = {number: self.settings.accept[number - 1].text for number in order.terms}
        truths = {number: world.meets(text, order.tree) for number, text in texts.items()}
        if order.tries:
            check = order.tries[0]
            outcome = yield from self.session("check", f"check {check.tree} {check.terms}")
            failure = None if all(truths.values()) and not outcome.exit.status else CHECK_FAILED
            result = CheckResult(None, check.commands, check.terms, check.commit, check.tree, failure)
            rulings = acceptance.from_command(order, result, facts)
        else:
            opinions = {}
            if order.critics and (yield from self.ask("critic", order.critics, f"{order.tree} {order.terms}")):
                opinions = {number: ("met" if truth else "unmet", "I ran it.") for number, truth in truths.items()}
            rulings = acceptance.from_critic(order, opinions, "It broke.", facts)
        world.judged |= {(text, order.tree): each.verdict for text, each in zip(texts.values(), rulings, strict=True)}
        return events.Judged(rulings, not facts.shared and world.branch[-1].id != order.commit)

    def amend(self, order):
        return events.Reread(order.request, self.world.plan)
