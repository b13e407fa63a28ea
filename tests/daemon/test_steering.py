"""Requests, with a daemon up and without one, and a plan that changes under its run."""

import json
import signal

import pytest

from tests.harness import agent, until_released, wait_for

COUNT = 'echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"'
WAITS = f"{COUNT}; {until_released()}"


def test_tell_reaches_a_running_musician_and_spends_no_count(repo):
    script = f"grep -q 'Use UUIDs' && mv half whole || {{ touch half; {WAITS}; }}"
    repo.plan({"id": "a", "prompt": "Do it."}, agents={"w": agent(script)}, agent="w", relaunches=0, corrections=0)
    daemon = repo.launch()
    repo.wait_lines("launches")
    assert "interrupted" in repo.conductor("tell", "a", "Use UUIDs").stdout
    repo.finish(daemon)
    assert repo.git("diff", "--name-only", "main", "conductor/plan") == "whole" and not repo.failures("a")


def test_a_task_that_has_not_started_hears_what_it_was_told(project):
    project.plan({"id": "a", "run": WAITS}, {"id": "b", "run": 'cp "$CONDUCTOR_FIX" "$OUT/heard"', "needs": "a"})
    daemon = project.launch()
    project.conductor("tell", "b", "Mind the gap")
    project.release()
    project.finish(daemon)
    assert "Mind the gap" in project.lines("heard")[0]


def test_what_a_task_was_told_outlasts_a_revision(project):
    hears = {"run": 'grep "Use [U]UIDs" "$CONDUCTOR_FIX"'}
    project.plan({"id": "a", "run": f'test -n "$CONDUCTOR_FIX" || {{ {WAITS}; }}; false', "alternatives": hears})
    daemon = project.launch("--set", "corrections=0")
    project.wait_lines("launches")
    project.conductor("tell", "a", "Use UUIDs")
    project.finish(daemon)


def test_skip_ends_a_musician_keeps_its_work_and_lets_its_dependants_go_on(repo):
    tasks = [{"id": "a", "run": f"echo half > a; {WAITS}"}, {"id": "b", "run": "touch b", "needs": "a"}]
    repo.plan(*tasks, workspace="worktree")
    daemon = repo.launch()
    repo.wait_lines("launches")
    repo.conductor("skip", "a")
    repo.finish(daemon)
    repo.start()
    assert (repo.task("a", "skip_reason"), repo.landings(), repo.lines("launches")) == ("operator", ["b"], ["a"])
    assert repo.git("show", "refs/conductor/plan/tasks/a:a") == "half"


def test_with_no_daemon_a_request_is_carried_out_and_launches_nothing(project):
    project.plan({"id": "a", "run": f'{COUNT}; grep -qs "[i]t is up" "${{CONDUCTOR_FIX:-/none}}"'}, corrections=0)
    project.start(expect=1)
    said = json.loads(project.conductor("retry", "a", "--note", "it is up", "--json").stdout)
    assert "fresh counts" in said["result"] and "No daemon" in said["result"]
    assert (project.task("a"), project.lines("launches")) == ("pending", ["a"])
    project.start()


def test_a_request_that_cannot_be_met_says_why(project):
    project.plan({"id": "a", "run": "true"})
    project.start()
    assert "no task 'b'" in project.conductor("skip", "b", expect=2).stderr
    assert "--from" in project.conductor("retry", "a", expect=2).stderr
    assert "nothing to revert" in project.conductor("revert", "a", expect=2).stderr


def test_a_row_in_requests_steers_as_the_command_does(project):
    project.plan({"id": "a", "run": WAITS})
    daemon = project.launch()
    project.sql("INSERT INTO requests (action, task_id) VALUES ('dance', NULL), ('skip', 'a')")
    project.finish(daemon)
    refused, done = project.column("SELECT result FROM requests ORDER BY id")
    assert refused.startswith("refused: ") and "skipped" in done


def test_a_pause_starts_nothing_new_and_outlasts_a_restart(project):
    project.plan({"id": "a", "run": WAITS}, {"id": "b", "run": COUNT, "needs": "a"})
    daemon = project.launch()
    project.wait_lines("launches")
    project.conductor("pause")
    project.release()
    project.wait_state("a", "complete")
    project.kill(daemon)
    daemon = project.launch()
    assert "paused" in project.conductor("status").stdout and project.task("b") == "pending"
    project.conductor("resume")
    assert "conductor resume" in project.finish(daemon)
    assert project.lines("launches") == ["a", "b"]


def test_a_drain_lets_running_tasks_land_and_then_stops(project):
    project.plan({"id": "a", "run": WAITS, "check": "true"}, {"id": "b", "run": COUNT, "needs": "a"})
    daemon = project.launch()
    project.wait_lines("launches")
    project.conductor("stop", "--drain")
    project.release()
    project.finish(daemon, 130)
    assert (project.task("a"), project.task("b")) == ("complete", "pending")
    project.start()


def test_stop_ends_the_sessions_that_a_dead_daemon_left(project):
    project.plan({"id": "a", "run": WAITS})
    daemon = project.launch()
    project.wait_lines("launches")
    project.kill(daemon)
    project.conductor("stop")
    wait_for(lambda: not project.processes())
    assert not project.failures("a")


@pytest.mark.parametrize("daemon_up", [True, False])
def test_revert_lands_a_checked_revert_and_names_what_was_built_on_the_task(repo, daemon_up):
    tasks = [{"id": "a", "run": f"{COUNT}; touch a"}, {"id": "b", "run": "touch b", "needs": "a"}]
    last = {"id": "c", "run": until_released() if daemon_up else "true", "needs": "b"}
    repo.plan(*tasks, last, workspace="worktree", check='echo $(ls [abR]*) >> "$OUT/checked"')
    daemon = repo.launch()
    repo.wait_state("b", "complete")
    repo.conductor("pause") if daemon_up else repo.finish(daemon)

    assert "built on it: b" in repo.conductor("revert", "a").stdout
    assert repo.git("ls-tree", "--name-only", "conductor/plan").split() == ["README", "b"]
    assert (repo.lines("checked")[-1], repo.task("a"), repo.lines("launches")) == ("README b", "pending", ["a"])

    repo.release()
    repo.conductor("resume")
    repo.finish(daemon) if daemon_up else repo.start()
    assert repo.landings() == ["a", "b", "a", "a"]


def test_a_revert_that_breaks_the_check_does_not_land(repo):
    tasks = [{"id": "a", "run": "touch a"}, {"id": "b", "run": "touch b", "needs": "a"}]
    repo.plan(*tasks, workspace="worktree", check='test ! -e b || test -e a || test -e "$OUT/go"')
    repo.start()
    assert "not reverted" in repo.conductor("revert", "a", expect=2).stderr
    assert (repo.landings(), repo.task("a")) == (["a", "b"], "complete")
    repo.release()
    repo.conductor("revert", "a")


def test_from_runs_a_complete_task_again_with_all_that_needs_it(project):
    tasks = [
        {"id": "a", "run": COUNT},
        {"id": "b", "run": COUNT, "needs": "a"},
        {"id": "c", "run": COUNT, "needs": "b"},
    ]
    project.plan(*tasks)
    project.start()
    assert "no task 'd'" in project.start("--from", "d", expect=2).stderr
    project.start("--from", "b")
    assert project.lines("launches") == list("abcbc")


def test_force_lands_a_task_despite_its_checks_and_records_that(repo):
    repo.plan({"id": "a", "run": f"{COUNT}; touch a", "check": "false"}, workspace="worktree", corrections=0)
    repo.start(expect=1)
    repo.start("--from", "a", "--force")
    assert (repo.landings(), repo.lines("launches")) == (["a"], ["a"])
    assert (repo.task("a", "forced"), repo.task("a", "verified")) == (1, 0)


def test_the_next_start_takes_in_a_changed_plan_and_redoes_nothing(project):
    done = {"id": "done", "run": COUNT}
    project.plan(done, {"id": "mended", "run": "false"}, {"id": "dropped", "run": "false"}, corrections=0)
    project.start(expect=1)
    project.plan({"id": "new", "run": COUNT, "needs": "mended"}, done, {"id": "mended", "run": COUNT})
    project.start()
    assert (project.lines("launches"), project.task("dropped")) == (["done", "mended", "new"], "removed")


def test_a_complete_task_whose_command_changed_is_refused_until_from_names_it(project):
    project.plan({"id": "a", "run": "true"})
    project.start()
    project.plan({"id": "a", "run": COUNT}, {"id": "b", "run": "true"})
    said = project.start(expect=2).stderr
    assert "--from a" in said and "--fresh" in said
    assert project.column("SELECT task_id FROM definitions") == ["a"]
    project.start("--from", "a")
    assert project.lines("launches") == ["a"]


def test_amend_shows_what_would_be_lost_and_leaves_the_run_alone_until_the_edit_is_sound(project):
    project.plan({"id": "a", "run": WAITS})
    daemon = project.launch()
    project.wait_lines("launches")

    project.plan({"id": "a", "run": WAITS, "needs": "nowhere"})
    assert "nowhere" in project.conductor("amend", expect=2).stderr
    project.plan({"id": "a", "run": WAITS}, {"id": "b", "run": COUNT})
    assert "1 task added" in project.conductor("amend").stdout
    project.wait_state("b", "complete")
    project.plan({"id": "a", "run": COUNT}, {"id": "b", "run": COUNT})
    assert "a is running" in project.conductor("amend", expect=2).stderr
    assert project.lines("launches") == ["a", "b"] and project.task("a") == "working"

    project.conductor("amend", "--yes")
    project.finish(daemon)
    assert project.lines("launches") == ["a", "b", "a"]


def test_a_new_goal_needs_a_yes(project):
    project.plan({"id": "a", "run": COUNT}, goal="North")
    project.start()
    project.plan({"id": "a", "run": COUNT}, goal="South")
    assert "--yes" in project.start(expect=2).stderr
    project.start("--yes")
    assert project.lines("launches") == ["a"]


def test_amend_with_no_daemon_takes_the_plan_in_and_runs_nothing(project):
    project.plan({"id": "a", "run": COUNT})
    project.start()
    project.plan({"id": "a", "run": COUNT}, {"id": "b", "run": COUNT})
    project.conductor("amend")
    assert (project.task("b"), project.lines("launches")) == ("pending", ["a"])


def test_work_that_lands_during_the_last_check_is_not_covered_by_it(repo):
    settings = {"workspace": "worktree", "check_at": "end", "check": f"test ! -e a || {{ {WAITS}; }}; test ! -e bad"}
    repo.plan({"id": "a", "run": "touch a"}, **settings)
    daemon = repo.launch()
    repo.wait_lines("launches")
    repo.plan({"id": "a", "run": "touch a"}, {"id": "b", "run": "touch bad"}, **settings)
    repo.conductor("amend")
    repo.wait_state("b", "complete")
    repo.release()
    repo.finish(daemon, 1)
    assert not repo.task("b", "verified")


def test_a_run_that_was_set_aside_cannot_be_steered(repo):
    repo.plan({"id": "a", "run": "touch a"}, workspace="worktree")
    repo.start()
    repo.start("--fresh")
    (old,) = repo.db.parents[1].glob("plan-*")
    assert "aside" in repo.conductor("revert", "a", "--run", old.name, expect=2).stderr
    assert repo.landings() == ["a"]


def test_ctrl_c_withdraws_a_revert_that_no_daemon_carries_out(repo):
    check = f'test ! -e "$OUT/slow" || {{ {WAITS}; }}'
    tasks = [{"id": "a", "run": "touch a"}, {"id": "b", "run": "touch b", "needs": "a"}]
    repo.plan(*tasks, workspace="worktree", check=check)
    repo.start()
    repo.release("slow")
    command = repo.spawn("conductor", "revert", "a")
    repo.wait_lines("launches")
    command.send_signal(signal.SIGINT)
    repo.finish(command, 130)
    repo.start()
    assert repo.landings() == ["a", "b"]
