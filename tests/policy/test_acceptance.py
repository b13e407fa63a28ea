from dataclasses import replace

import pytest

from conductor.policy import acceptance, course
from conductor.policy.acceptance import GoalFacts
from conductor.policy.actions import AddHold, Ask, Close, Finish, RecordFinding, Revise, Start
from conductor.policy.admission import Admission
from conductor.policy.facts import RUN, CheckResult, Failure, Hold, Question
from conductor.policy.rulings import Ruling, terms_of
from tests.policy.scenes import READY, after, all_of, run_of, the

ACCEPT = ["It greets.", {"text": "It builds.", "check": "make"}, "It waves."]


def scene(repairs=0, **settings):
    return run_of(memory=replace(READY, starts=2, repairs=repairs), **{"accept": ACCEPT, "agent": "claude", **settings})


def rulings(run, *verdicts, tree="tip", start=None):
    pairs = zip(run.settings.accept, verdicts, strict=False)
    return [Ruling(terms_of(each, run.settings), tree, verdict, "Seen.", start) for each, verdict in pairs]


def decided(run, *given, questions=(), **facts):
    """The findings that are made of the rulings, and what follows."""
    goal = GoalFacts("tip", given, **facts)
    published = acceptance.conclude(goal, (), run)
    return all_of(RecordFinding, published), acceptance.conclude(goal, questions, after(run, published))


def test_commands_go_first_and_the_critic_gets_only_what_has_no_ruling_for_this_tree():
    run = scene()
    first = acceptance.next_order(GoalFacts("tip"), run)
    assert (list(first.terms), [check.commands for check in first.tries]) == ([2], [("make",), ("make",)])
    known = [*rulings(run, "met", "met", "unmet", tree="old"), *rulings(run, "met", "met")]
    second = acceptance.next_order(GoalFacts("tip", known), run)
    assert (list(second.terms), second.critics, second.earlier_faults) == ([3], ("claude",), {3: "Seen."})


def test_with_no_criteria_nothing_is_judged_and_with_commands_alone_there_is_no_critic():
    assert acceptance.conclude(GoalFacts(), (), scene(accept=())) == [Finish(0, "every task is finished")]
    assert acceptance.critics_of(scene(accept=ACCEPT[1:2]).settings) == ()


@pytest.mark.parametrize(("start", "again"), [(None, False), (2, False), (1, True)])
def test_a_failure_to_judge_holds_for_one_start_only(start, again):
    run = scene(accept=ACCEPT[:1])
    assert bool(acceptance.next_order(GoalFacts("tip", rulings(run, "unknown", start=start)), run)) == again


def test_with_no_critic_a_criterion_is_a_finding_and_never_met():
    run = scene(accept=ACCEPT[:1], critic="none")
    order = the(Start, acceptance.conclude(GoalFacts("tip"), (), run)).work
    [finding], actions = decided(run, *acceptance.from_critic(order, {}, "", run))
    assert "There is no critic" in finding.finding.detail
    assert actions == [Finish(0, "every task is finished, but 1 criterion could not be judged")]


def test_a_command_whose_workspace_could_not_be_set_up_shows_nothing():
    run = scene()
    order = acceptance.next_order(GoalFacts("tip"), run)
    results = [
        CheckResult(None, (), "", "", "", Failure(name, "recoverable", "")) for name in ("SetupFailed", "CheckFailed")
    ]
    assert [acceptance.from_command(order, each, run)[0].verdict for each in results] == ["unknown", "unmet"]


def test_a_critic_that_fails_does_not_clear_what_was_unmet():
    run = scene(accept=ACCEPT[:1])
    _, actions = decided(run, *rulings(run, "unmet", tree="old"), *rulings(run, "unknown", start=2))
    assert the(Finish, actions).status == 1


def test_one_repair_gets_all_that_is_unmet_and_the_operators_later_wishes():
    run = scene(repairs=2)
    given = rulings(run, "unmet", "met", "unmet")
    _, actions = decided(run, *given, task_ids={"repair-1"}, wishes=["Stop waving."])
    [repair] = the(Revise, actions).revision.put
    assert (repair.id, after(run, actions).memory.repairs) == ("repair-2", 3)
    assert [words in repair.prompt for words in ("It greets.", "It builds.", "It waves.", "Stop waving.")] == [
        1,
        0,
        1,
        1,
    ]


@pytest.mark.parametrize(
    ("run", "last"), [(scene(repairs=3), Ask), (scene(repairs=3, strict=True), AddHold), (scene(agent=()), Finish)]
)
def test_where_no_repair_can_be_made_the_run_asks_halts_or_ends(run, last):
    _, actions = decided(run, *rulings(run, "met", "unmet", "met"))
    assert all_of(Ask | AddHold | Finish | Revise, actions) == [the(last, actions)]
    assert all(finish.status == 1 for finish in all_of(Finish, actions))


@pytest.mark.parametrize("waits", [{"questions": [Question(7, "accept")]}, {"parked": [("claude",)]}])
def test_a_drain_does_not_wait_for_an_answer_or_for_a_critic_that_cannot_start(waits):
    run = replace(scene(), holds=(Hold(RUN, "drain", "drained", 0),))
    overview = course.Overview(unsettled=False, moving=False, at_work=False, live=False, **waits)
    assert course.steer(run, overview, Admission()) == [Finish(130, "drained")]


def test_a_skipped_task_is_asked_about_once():
    run = scene()
    given = rulings(run, "unmet", "met", "met")
    assert "You skipped b" in the(Ask, decided(run, *given, skipped=["b"])[1]).problem
    assert decided(run, *given, skipped=["b"], questions=[Question(7, "accept")])[1] == []
    _, actions = decided(run, *given, skipped=["b"], questions=[Question(7, "accept", "retry")])
    assert (the(Close, actions), len(all_of(Revise, actions))) == (Close(7), 1)
    assert all_of(Revise, decided(after(run, actions), *given, skipped=["b"])[1])
