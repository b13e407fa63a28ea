"""An agent's trouble is not the task's: usage limits, fallback, budgets and capabilities."""

from types import SimpleNamespace

import pytest

from conductor.daemon import upkeep
from tests.harness import agent, answers, until_released, wait_for

NO_COUNTS = {"retries": 0, "relaunches": 0, "corrections": 0}
COUNT = 'echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"\n'


def prompts(*ids, **keys):
    return [{"id": task_id, "prompt": "Do it.", **keys} for task_id in ids]


def limited(seconds):
    return answers(error="RateLimitExceeded: come back later", retry_after=seconds)


def test_a_usage_limit_is_waited_out_across_a_restart_and_spends_no_count(project):
    script = f'date +%s.%N >> "$OUT/launches"; test -e tried && exit; touch tried\n{limited(3)}'
    notify = 'cat >> "$OUT/notices"'
    project.plan(*prompts("a"), agents={"w": agent(script)}, agent="w", notify=notify, **NO_COUNTS)
    daemon = project.launch()
    assert "Work resumes at" in project.wait_lines("notices")[0]
    project.kill(daemon)
    project.start()
    first, second = map(float, project.lines("launches"))
    assert second - first >= 3 and project.failures("a", "response") == ["wait"]


def test_an_hours_limit_moves_the_work_and_its_files_to_the_next_agent_after_one_launch(repo):
    agents = {
        "first": agent(f"{COUNT}echo half > work\n{limited(3600)}"),
        "second": agent('cat work "$CONDUCTOR_FIX" > $CONDUCTOR_TASK_ID; true'),
    }
    repo.plan(*prompts("a", "b"), agents=agents, agent=["first", "second"], jobs=1, **NO_COUNTS)
    repo.start()
    assert repo.lines("launches") == ["a"] and repo.landed("a").startswith("half\n")
    assert repo.events("fallback") == ["moved from first to second"]


def test_a_limit_shorter_than_fallback_after_is_waited_for(project):
    agents = {"first": agent(f"test -e tried && exit; touch tried\n{limited(0.2)}"), "second": agent("true")}
    project.plan(*prompts("a"), agents=agents, agent=["first", "second"], **NO_COUNTS)
    project.start()
    assert project.sessions("a", column="agent") == ["first", "first"]


def test_status_says_when_work_resumes_and_an_idle_run_launches_nothing(project):
    project.plan(*prompts("a", "b"), agents={"w": agent(COUNT + limited(3600))}, agent="w", jobs=1, stale_after="1s")
    daemon = project.launch()
    wait_for(lambda: project.column("SELECT 1 FROM holds"))
    assert "usage limit" in project.conductor("status").stdout
    beats = project.task("task-00", "beats")
    wait_for(lambda: project.task("task-00", "beats") > beats + 5)
    project.conductor("stop")
    project.finish(daemon, 130)
    assert project.lines("launches") == ["a"]


def test_output_that_mentions_a_rate_limit_pauses_nothing(project):
    project.plan(*prompts("a"), agents={"w": agent("echo '429 RateLimitExceeded: usage limit reached'")}, agent="w")
    project.start()
    assert not project.events("hold")


@pytest.mark.parametrize(
    ("budget", "cost", "more"),
    [({"budget_usd": 1}, {"cost_usd": 0.4}, "$5"), ({"budget_tokens": 1000}, {"tokens": 400}, "5,000")],
)
def test_a_spent_budget_starts_nothing_new_until_the_operator_extends_it(project, budget, cost, more):
    project.plan(*prompts(*"abcde"), agents={"w": agent(COUNT + answers(**cost))}, agent="w", jobs=1, **budget)
    project.start(expect=1)
    assert project.lines("launches") == ["a", "b", "c"]
    assert any("budget" in warning for warning in project.events("warning"))
    number, _, choices = project.question("task-00")
    assert choices == ["approve", "abort"]
    project.conductor("answer", str(number), "approve", "--note", more)
    project.start()
    assert project.lines("launches") == list("abcde")


def test_helper_roles_spend_from_the_budget(project):
    agents = {"w": agent(COUNT), "critic": agent(answers(verdict="approve", cost_usd=1))}
    project.plan(*prompts("a"), *prompts("b", needs="a"), agents=agents, agent="w", reviewer="critic", budget_usd=1)
    project.start(expect=1)
    assert project.lines("launches") == ["a"]


def test_a_helper_roles_usage_limit_spends_none_of_its_tries(project):
    script = f'{COUNT}if [ $(wc -l < "$OUT/launches") -le 4 ]; then {limited(0.1)}else {answers(verdict="approve")}fi'
    project.plan({"id": "a", "run": "true"}, agents={"critic": agent(script)}, reviewer="critic")
    project.start()
    assert len(project.sessions("a", "reviewer")) == 5 and not project.failures("a")


def test_an_agent_that_is_not_installed_is_passed_over(project):
    project.plan(*prompts("a"), agents={"w": agent("true")}, agent=["codex", "w"], **NO_COUNTS)
    project.start()
    assert project.sessions("a", column="agent") == ["w"]


def test_with_no_agent_left_there_is_one_question_for_the_whole_run(project):
    project.plan(*prompts(*"abc"), agent=["claude", "codex"], notify='cat >> "$OUT/notices"')
    project.start(expect=1)
    assert project.column("SELECT task_id FROM interventions") == ["task-00"]
    assert all(name in project.question("task-00")[1] for name in ("claude", "codex"))
    assert sum('"event": "question"' in notice for notice in project.lines("notices")) == 1
    assert not project.column("SELECT name FROM failures")


def test_an_agents_own_jobs_bound_it_and_others_take_the_free_slots(project):
    agents = {"slow": agent(COUNT + until_released(), jobs=1), "quick": agent("true")}
    project.plan(*prompts("a", "b", agent="slow"), *prompts("c"), agents=agents, agent="quick")
    daemon = project.launch()
    project.wait_state("c", "complete")
    assert project.wait_lines("launches") == ["a"] and project.task("b") == "pending"
    project.release()
    project.finish(daemon)


def test_a_task_goes_to_an_agent_that_provides_what_it_requires_or_else_to_the_operator(project):
    agents = {"plain": agent("true"), "able": agent("true", provides=["python", "sql"])}
    tasks = [*prompts("a", requires="python"), *prompts("b", requires=["sql", "gpu"])]
    project.plan(*tasks, agents=agents, agent=["plain", "able"])
    project.start(expect=1)
    assert "let able try" in project.question("b")[1]
    project.conductor("answer", "b", "approve")
    project.start()
    assert project.column("SELECT agent FROM sessions") == ["able", "able"]


def test_after_the_same_failure_three_times_the_next_agent_takes_over(project):
    agents = {"stuck": agent("echo the same; false"), "fresh": agent("true")}
    project.plan(*prompts("a"), agents=agents, agent=["stuck", "fresh"])
    project.start()
    assert project.sessions("a", column="agent") == ["stuck", "stuck", "stuck", "fresh"]


def test_a_spent_error_budget_starts_nothing_new_and_asks(project):
    project.plan({"id": "a", "run": f"{COUNT}false"}, {"id": "b", "run": COUNT}, error_budget=3, jobs=1)
    project.start(expect=1)
    assert "error_budget" in project.question("task-00")[1]
    assert project.task("a", "corrections") == 3 and len(project.sessions("a")) == 3


@pytest.mark.parametrize(
    ("available", "total", "low"), [(199e6, 8e9, True), (201e6, 8e9, False), (49e6, 1e9, True), (51e6, 1e9, False)]
)
def test_memory_is_low_under_200_mb_or_a_twentieth_if_that_is_less(monkeypatch, available, total, low):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=available, total=total))
    assert (upkeep.shortage([]) or "").startswith("low memory") == low


def test_no_more_checks_run_at_once_than_jobs(repo):
    check = f'echo x >> "$OUT/checks"; {until_released()}'
    tasks = [{"id": name, "run": f"touch {name}", "check": check} for name in "ab"]
    repo.plan(*tasks, workspace="worktree", jobs=1, stale_after="5s")
    daemon = repo.launch()
    repo.wait_lines("checks")
    repo.wait_state("b", "verifying")  # so a check takes no musician's slot
    beats = repo.task("task-00", "beats")
    wait_for(lambda: repo.task("task-00", "beats") > beats + 2)
    assert repo.lines("checks") == ["x"]
    repo.release()
    repo.finish(daemon)


def test_a_check_that_has_become_slower_raises_a_warning(project):
    project.plan({"id": "a", "run": "touch slow"}, check="test ! -e slow || sleep 4")
    project.start()
    assert any("slower" in warning for warning in project.events("warning"))


def test_a_reviewer_probes_an_open_breaker_while_the_agents_musician_waits_for_it(project):
    script = f"""test $CONDUCTOR_ROLE = musician || {{ echo '{{"verdict": "approve"}}'; exit; }}
        {COUNT}{until_released()}; musician review "Is this right?"
    """
    project.plan(*prompts("a"), agents={"w": agent(script)}, agent="w", reviewer="w", **NO_COUNTS)
    daemon = project.launch()
    project.wait_lines("launches")
    project.sql("INSERT INTO holds VALUES ('agent:w', 'provider', 'It is down.', '2001-01-01', '2001-01-02', 3)")
    project.release()
    project.finish(daemon)
