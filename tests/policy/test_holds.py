from dataclasses import replace

import pytest

from conductor.agents.adapter import Reading, Trouble
from conductor.plan.model import Agent
from conductor.policy import agents, course, limits
from conductor.policy.actions import AddHold, Ask, Finish, Note
from conductor.policy.admission import Admission
from conductor.policy.facts import RUN, Hold, Outcome, Question, Session
from musician.spec import Exit
from tests.policy.scenes import NOW, READY, after, all_of, run_of, the

CHAIN = ("claude", "codex")
DAY = 24 * 3600


def after_session(run, seconds=0, **reading):
    outcome = Outcome(Session("s1", "a", "musician", "claude", "claude"), Exit("exited", 0), reading=Reading(**reading))
    return after(run, agents.after_session(outcome, run), seconds)


def limited(until):
    return after_session(run_of(), trouble=Trouble("usage_limit", "", until))


def spending(dollars):
    return run_of(budget_usd=10, memory=replace(READY, cost_usd=dollars))


def test_a_short_usage_limit_is_waited_for_and_a_long_one_moves_work_down_the_chain():
    assert agents.choose(CHAIN, {}, limited(NOW + 300)) is None
    assert agents.choose(CHAIN, {}, limited(NOW + 301)) == "codex"
    assert agents.choose(CHAIN, {}, after(limited(NOW + 301), [], 301)) == "claude"


@pytest.mark.parametrize(("said", "rest"), [(None, 600), (NOW - 5, 2), (1e14, 31 * DAY)])
def test_a_usage_limit_with_no_sensible_time_still_has_a_rest_and_an_end(said, rest):
    assert limited(said).holds[0].until == NOW + rest


def test_a_clock_that_is_set_back_does_not_prolong_a_rest():
    run = after(limited(NOW + 60), [], -DAY)
    assert agents.choose(CHAIN, {}, after(run, limits.enforce(run, 0, None))) == "claude"


def test_breakdowns_at_one_moment_count_once_and_three_in_a_row_put_the_agent_out():
    run, died = run_of(), Trouble("breakdown", "it died")
    for _ in range(5):
        run = after_session(run, trouble=died)
    run = after_session(after(run, [], 60), 60, trouble=died)
    assert agents.choose(CHAIN, {}, run) == "claude" and not after_session(run, finished=True).holds
    assert agents.is_out("claude", after_session(run, trouble=died))


def test_an_agent_that_is_stopped_before_it_has_answered_has_not_broken_down():
    reading = Reading(trouble=Trouble("breakdown", "it never answered"))
    outcome = Outcome(Session("s1", "a", "musician", "mine", "acp"), Exit("stopped"), reading=reading)
    assert not all_of(AddHold, agents.after_session(outcome, run_of()))


def test_three_provider_failures_open_the_breaker_and_one_probe_closes_it():
    run, pauses = run_of(), []
    for _ in range(4):
        run = after_session(run, trouble=Trouble("provider", "overloaded"))
        pauses.append((run.holds[0].until - NOW, agents.choose(CHAIN, {}, run)))
    assert pauses == [(2, None), (4, None), (32, "codex"), (64, "codex")]
    run = after(run, [], 64)
    assert [agents.choose(CHAIN, {"claude": live}, run) for live in (0, 1)] == ["claude", "codex"]
    assert after_session(run, finished=True).holds == ()


@pytest.mark.parametrize(("used", "rests"), [(0.79, []), (0.8, [NOW + 900])])
def test_a_reserve_rests_an_agent_until_its_quota_resets(used, rests):
    run = run_of(agents={"claude": Agent(type="claude", reserve=0.2)})
    assert [hold.until for hold in after_session(run, quota_used=used, quota_resets=NOW + 900).holds] == rests


def test_a_logged_out_agent_is_passed_over_and_with_none_left_there_is_one_question():
    run = after_session(run_of(), 365 * DAY, trouble=Trouble("logged_out", "Log in."))
    assert agents.choose(CHAIN, {}, run) == "codex"
    assert "Log in." in the(Ask, limits.review_questions(run, [], True, [["claude"], ["claude"]])).text
    assert limits.review_questions(run, [Question(1, "agents")], True, [["claude"]]) == []


def test_the_operator_is_asked_after_a_day_but_a_usage_limit_is_not_given_up_on():
    run = limited(NOW + 7 * DAY)
    assert limits.review_questions(after(run, [], DAY - 1), [], True, [["claude"]]) == []
    assert the(Ask, limits.review_questions(after(run, [], DAY), [], True, [["claude"]])).subject == "long_hold"
    assert limits.gives_up(after(run, [], 2 * DAY), [Question(1, "long_hold", age=DAY)]) is None


def test_a_budget_warns_once_at_80_percent_and_holds_at_100():
    assert limits.enforce(spending(7.99), 0, None) == []
    actions = limits.enforce(spending(8), 0, None)
    assert the(Note, actions).detail == "budget_usd: $8.00 spent, of $10.00"
    assert limits.enforce(after(spending(8), actions), 0, None) == []
    assert the(AddHold, limits.enforce(spending(10), 0, None)).hold.reason == "budget_usd"


@pytest.mark.parametrize(
    ("note", "extended"), [("$1,000", {"budget_usd": 1000}), ("", {}), ("lots", {}), ("nan", {}), ("1e999", {})]
)
def test_a_budget_is_extended_only_to_a_sum(note, extended):
    run = after(spending(10), limits.enforce(spending(10), 0, None))
    run = after(run, limits.review_questions(run, [Question(1, "budget_usd", "approve", note)], True, []))
    assert run.memory.extended == extended
    assert bool(after(run, limits.enforce(run, 0, None)).holds) == (not extended)


def test_the_error_budget_warns_at_80_percent_and_an_approval_starts_its_hour_again():
    assert limits.enforce(run_of(), 79, None) == []
    assert "80 corrections in an hour" in the(Note, limits.enforce(run_of(), 80, None)).detail
    approved = limits.review_questions(run_of(), [Question(1, "error_budget", "approve")], True, [])
    assert after(run_of(), approved).memory.corrections_since == NOW


def test_the_operator_hears_of_a_usage_limit_once_and_of_provider_failures_only_as_the_breaker_opens():
    def news(trouble, times):
        run, told = run_of(), []
        for _ in range(times):
            placed = agents.rest("claude", trouble, run)
            told.append(limits.is_news(placed.hold, run))
            run = after(run, [placed])
        return told

    assert news(Trouble("usage_limit", "", NOW + 60), 2) == [True, False]
    assert news(Trouble("provider", "overloaded"), 4) == [False, False, True, False]


def test_the_error_budget_and_a_shortage_hold_only_while_they_last():
    assert all_of(AddHold, limits.enforce(run_of(), 99, None)) == []
    run = after(run_of(), limits.enforce(run_of(), 100, "low disk"))
    assert [hold.reason for hold in run.holds] == ["error_budget", "shortage"]
    assert after(run, limits.enforce(run, 99, None)).holds == ()


def test_a_run_that_gives_up_first_ends_a_musician_that_waits_for_an_advisor():
    run = run_of(Hold(RUN, "budget_usd", "spent", NOW))
    idle = course.Overview(True, False, False, True, [Question(1, "budget_usd", age=300)], [["claude"]])
    run = after(run, course.steer(run, idle, Admission()))
    assert run.stopping
    assert course.steer(run, idle, Admission()) == []
    assert course.steer(run, replace(idle, live=False), Admission()) == [Finish(1, "question 1 had no answer")]
