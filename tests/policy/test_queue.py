"""The merge queue, with its errands played by hand."""

from dataclasses import replace

import pytest

from conductor.policy import errands, events, limits
from conductor.policy.actions import Enqueue, LiftHold, RecordCheck, RecordLanding, Tell
from conductor.policy.facts import CheckResult, Question
from conductor.policy.failures import classify
from conductor.policy.landing import blame, progress
from conductor.policy.landing.items import new_item
from conductor.policy.landing.queue import Queue, orders
from conductor.workspace.change import Candidate, Change
from musician.states import State
from tests.policy.scenes import READY, after, all_of, facts_of, run_of, task_of


class Scene:
    """A tree is the names of the tasks in it, run together."""

    def __init__(self, *tasks, forced=False, **settings):
        self.run, self.queue, self.tip, self.actions = run_of(**settings), Queue(), "", []
        for spec in tasks:
            self.queue = self.queue.joined(
                new_item(facts_of(State.VERIFYING, spec, forced=forced), 1, Enqueue(), self.run)
            )

    def wanted(self):
        return {order.item.task_id: order.work for order in orders(self.queue, self.run)}

    def play(self, *task_ids, fails=lambda check: False, until=()):
        """Does what these tasks' items ask for, until they ask for nothing, or for a kind of work in `until`."""
        while ready := [
            (task_id, work)
            for task_id, work in self.wanted().items()
            if work and task_id in task_ids and not isinstance(work, until)
        ]:
            self.report(*ready[0], self._result(*ready[0], fails))

    def report(self, task_id, work, event):
        self.queue, actions = progress.react(self.queue, task_id, work, event, self.run)
        self.run, self.actions = after(self.run, actions), self.actions + actions

    def notes(self):
        return [(record.tree, record.note) for record in all_of(RecordLanding, self.actions)]

    def failed(self):
        return [told.task_id for told in all_of(Tell, self.actions) if isinstance(told.event, events.Failed)]

    def _result(self, task_id, work, fails):
        match work:
            case errands.Save():
                return events.Saved(Change("base", task_id, (task_id,)))
            case errands.Build(change, onto):
                parent = self.tip if onto is None else onto
                return events.Built(Candidate(parent + change.commit, parent, parent + change.commit, parent), not onto)
            case errands.Check():
                failure = classify.named("CheckFailed: no") if fails(work) else None
                owner = work.task and work.task.id
                return events.Checked(
                    CheckResult(
                        owner,
                        work.commands,
                        work.terms,
                        work.commit,
                        work.tree,
                        failure,
                        purpose=work.purpose,
                        alone=work.alone,
                        session_id=f"s{len(self.actions)}",
                    )
                )
            case errands.Confirm(tree):
                return events.Confirmed() if tree == self.tip else events.TipMoved()
            case errands.Seal(candidate):
                return events.Sealed(self.tip, candidate.tree) if candidate.parent == self.tip else events.TipMoved()
            case errands.Advance(commit):
                self.tip = commit
                return events.Advanced()


A, B, C = map(task_of, "abc")


def test_each_item_is_checked_on_those_ahead_and_no_more_than_jobs_at_once():
    scene = Scene(A, B, C, check="test", jobs=2)
    scene.play(*"abc", until=errands.Check)
    assert [work and work.tree for work in scene.wanted().values()] == ["a", "ab", None]


def test_a_failure_on_top_of_an_item_that_fails_counts_against_nobody_else():
    scene = Scene(A, B, check="test")
    scene.play("a", until=errands.Check)
    scene.play("b", fails=lambda check: "a" in check.tree)
    assert scene.failed() == []
    scene.play("a", "b", fails=lambda check: "a" in check.tree)
    assert (scene.failed(), scene.notes()) == (["a"], [("b", "")])


def test_an_item_behind_one_that_expects_red_lands_as_unverified():
    scene = Scene(task_of("a", expect_red=True), B, check="test")
    scene.play("a", until=errands.Check)
    scene.play("b", "a", fails=lambda _: True)
    assert scene.notes() == [("a", "unverified"), ("ab", "unverified")]


def test_a_failure_stands_only_on_the_real_tip():
    scene = Scene(A, check="test")
    scene.play("a", fails=lambda _: True, until=errands.Confirm)
    scene.tip = "x"
    scene.play("a")
    assert (scene.failed(), scene.notes()) == ([], [("xa", "")])


def test_a_commit_that_was_sealed_under_an_amended_check_is_not_recorded():
    scene = Scene(A, check="test")
    scene.play("a", until=errands.Seal)
    seal = scene.wanted()["a"]
    scene.run = run_of(check="stricter")
    scene.report("a", seal, events.Sealed("", "a"))
    assert (scene.notes(), scene.wanted()["a"].commands) == ([], ("stricter",))


@pytest.mark.parametrize(
    ("own", "settings", "red", "forced", "note"),
    [
        ([], {}, False, False, "unverified"),
        (["own"], {}, False, False, ""),
        ([], {"check": "plan"}, False, False, ""),
        (["own"], {"check": "plan"}, True, False, "unverified"),
        (["own"], {"check": "plan", "check_at": "end"}, False, False, "unverified"),
        (["own"], {"check": "plan"}, False, True, "forced"),
    ],
)
def test_work_is_verified_only_once_every_check_has_passed(own, settings, red, forced, note):
    scene = Scene(task_of(check=own), forced=forced, memory=replace(READY, red=red), **settings)
    scene.play("a", fails=lambda check: red and not check.task)
    assert scene.notes() == [("a", note)]


def test_a_failure_is_rechecked_alone_and_only_once_the_items_ahead_have_landed():
    scene = Scene(A, B, check="test")
    scene.play("a", until=errands.Check)
    scene.play("b", fails=lambda _: True)
    assert scene.wanted()["b"] is None
    scene.play("a")
    assert (scene.wanted()["b"].purpose, scene.wanted()["b"].alone) == ("recheck", True)


def test_with_no_rechecks_two_tasks_that_fail_running_bring_a_probe():
    scene = Scene(C, A, B, check="test", rechecks=0, jobs=1)
    scene.play("c", "a", "b", fails=lambda check: check.tree != "c")
    assert scene.failed() == ["a", "b"]
    assert [record.result.purpose for record in all_of(RecordCheck, scene.actions)][-2:] == ["verdict", "probe"]


def test_an_outage_is_probed_at_growing_intervals_and_asked_about_after_an_hour():
    scene = Scene(A, B, check="test", backoff=2)
    scene.play("a")
    began, pauses = scene.run.now, []
    while scene.run.now - began < 3600:
        scene.play("b", fails=lambda _: True)
        assert not limits.review_questions(scene.run, [], True, [])
        pauses.append(blame.until_probe(scene.run))
        scene.run = after(scene.run, [], pauses[-1])
    assert pauses[:5] == [2, 2, 4, 8, 16] and pauses[-1] == 300
    assert [ask.subject for ask in limits.review_questions(scene.run, [], True, [])] == ["machine"]
    assert not limits.gives_up(scene.run, [Question(1, "machine", age=3600)])
    scene.play("b")
    assert (scene.failed(), scene.notes()[-1], scene.run.holds) == ([], ("ab", ""), ())


def test_an_item_that_changes_a_contested_path_waits_and_others_pass_it():
    scene = Scene(A, B, memory=replace(READY, right_of_way={"c": ["a"]}))
    scene.play("a", "b")
    assert (scene.notes(), scene.wanted()) == ([("b", "unverified")], {"a": None})


def test_an_outage_is_lifted_when_all_that_could_probe_it_wait_for_a_task_that_it_keeps_from_starting():
    scene = Scene(A, B, check="test")
    scene.play("a")
    scene.play("b", fails=lambda _: True)
    [outage] = scene.run.holds
    assert not all_of(LiftHold, progress.tend_holds(scene.queue, scene.run))
    contested = replace(scene.run, memory=replace(scene.run.memory, right_of_way={"c": ["b"]}))
    assert all_of(LiftHold, progress.tend_holds(scene.queue, contested)) == [LiftHold(outage)]
