import json
from pathlib import Path

import pytest

from tests.harness import until_released, wait_for

REF = "refs/conductor/plan/tasks/red"


@pytest.fixture
def stuck(awkward):
    """One task has landed, and one has left work that failed its check."""
    awkward.plan(
        {"id": "green", "run": "echo said; echo 1 > green"},
        {"id": "red", "run": "echo evidence; echo draft >> red", "check": '[ -e "$OUT/go" ]'},
        workspace="worktree",
        corrections=0,
    )
    awkward.start(expect=1)
    return awkward


def worktrees(project):
    return sorted(project.home.glob(".local/state/conductor/*/*/.git"))


def test_it_says_what_it_would_delete_and_deletes_nothing_unasked(stuck):
    before = worktrees(stuck)
    doomed, kept = stuck.conductor("clean").stdout.split("To keep:")
    assert f"workspace {stuck.task('red', 'workspace')}" in doomed and "log files" in doomed
    assert REF in kept and "Nothing was deleted" in kept
    assert json.loads(stuck.conductor("clean", "--json", "--discard").stdout)["deleted"] is False
    assert before and worktrees(stuck) == before and stuck.landed("red", REF) == "draft"


def test_it_keeps_unlanded_work_even_the_operators_own_and_the_run_goes_on(stuck):
    workspace = Path(stuck.task("red", "workspace"))
    (workspace / "by-hand").write_text("mine\n")
    stuck.conductor("clean", "--yes")
    assert worktrees(stuck) == [] and not workspace.exists()
    assert stuck.landed("by-hand", REF) == "mine"
    assert "Its log has been deleted" in stuck.conductor("logs", "green").stdout
    assert "evidence" in stuck.conductor("logs", "red").stdout
    assert "nothing to delete" in stuck.conductor("clean").stdout
    stuck.release()
    stuck.start()
    assert stuck.landings() == ["green", "red"] and (stuck.landed("red"), stuck.landed("by-hand")) == ("draft", "mine")


def test_discard_deletes_unlanded_work_but_not_the_branch(stuck):
    stuck.conductor("clean", "--yes", "--discard")
    assert stuck.git("for-each-ref", "refs/conductor/plan/tasks") == ""
    stuck.release()
    stuck.start()
    assert stuck.landings() == ["green", "red"] and stuck.landed("red") == "draft"


def test_a_run_that_was_set_aside_goes_and_its_branch_and_work_stay(stuck):
    stuck.release()
    stuck.start("--fresh")
    (old,) = stuck.root.glob(".conductor/plan-*")
    assert rf"# {old.name}" in stuck.conductor("report", "--run", old.name).stdout
    stuck.conductor("clean", "--yes")
    assert not old.exists() and stuck.db.exists()
    assert stuck.landings(f"conductor/{old.name}") == ["green"]
    assert stuck.landed("red", f"refs/conductor/{old.name}/tasks/red") == "draft"


def test_another_run_with_a_like_name_is_left_alone(project):
    project.plan({"id": "a", "run": "true"})
    project.start("--set", "name=plan-20250101-120000")
    project.start()
    project.conductor("clean", "--yes", "--discard", "--run", "plan")
    assert (project.root / ".conductor/plan-20250101-120000/comms.db").exists()


def test_it_is_refused_while_a_daemon_or_a_session_is_up(repo):
    repo.plan({"id": "a", "run": f'echo 1 > work; echo up > "$OUT/up"; {until_released()}'}, workspace="worktree")
    daemon = repo.launch()
    repo.wait_lines("up")
    assert "daemon is up" in repo.conductor("clean", "--yes", expect=2).stderr
    repo.kill(daemon)
    assert "still at work" in repo.conductor("clean", "--yes", expect=2).stderr
    assert Path(repo.task("a", "workspace"), "work").exists()


def test_work_that_finished_while_no_daemon_was_up_survives_even_discard(repo):
    run = f'echo ran >> "$OUT/ran"; echo 1 > work; {until_released()}'
    repo.plan({"id": "a", "run": run}, workspace="worktree")
    daemon = repo.launch()
    repo.wait_lines("ran")
    repo.kill(daemon)
    repo.release()
    repo.conductor("logs", "a", "-f")  # returns once the session has ended
    wait_for(lambda: not repo.processes())
    assert "still underway" in repo.conductor("clean", "--yes", "--discard").stdout
    repo.start()
    assert repo.landed("work") == "1" and repo.lines("ran") == ["ran"]
