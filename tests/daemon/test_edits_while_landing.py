"""Once a commit is recorded, the branch may have moved. So an edit of the plan lets that landing end first."""

from tests.harness import agent
from tests.proof.stage import SABOTAGED, START, add_commit

APPEND = 'echo x >> "$(grep -o -m1 "file-[a-z]*" "$CONDUCTOR_PROMPT")"'
WRITER = {"agents": {"writer": agent(APPEND)}, "agent": "writer"}
OTHER = {"id": "other", "run": "true"}


def plan(repo, *files):
    tasks = [{"id": "a", "prompt": f"Write {name}."} for name in files]
    repo.plan(*tasks or [OTHER], check="true", workspace="worktree", **WRITER)


def about_to_land(repo):
    plan(repo, "file-old")
    repo.env["SABOTAGE"] = "dawdle"
    daemon = repo.spawn(*START)
    repo.wait_lines("about-to-land")
    return daemon


def test_a_task_that_is_changed_lands_and_then_runs_again_and_its_diff_has_both(repo):
    daemon = about_to_land(repo)
    plan(repo, "file-new")
    repo.conductor("amend", "--yes")
    repo.release()
    repo.finish(daemon)
    assert repo.landings() == ["a", "a"]
    diff = repo.conductor("diff", "a").stdout
    assert "file-old" in diff and "file-new" in diff
    assert repo.column("SELECT state FROM landings") == ["landed", "landed"]


def test_if_the_branch_has_moved_away_it_runs_again_before_anything_lands(repo):
    daemon = about_to_land(repo)
    plan(repo, "file-new")
    repo.conductor("amend", "--yes")
    assert add_commit(repo, "colleague")
    repo.release()
    repo.finish(daemon)
    assert repo.column("SELECT state FROM landings") == ["landed"]
    assert "file-new" in repo.git("ls-tree", "--name-only", "conductor/plan")


def test_a_change_that_is_made_after_a_kill_is_carried_out_too(repo):
    repo.kill(about_to_land(repo))
    plan(repo, "file-new")
    repo.start("--yes")
    assert repo.column("SELECT state FROM landings") == ["landed"]
    assert "file-new" in repo.git("ls-tree", "--name-only", "conductor/plan")


def test_a_task_that_is_taken_out_stays_and_the_operator_is_told(repo):
    daemon = about_to_land(repo)
    plan(repo)
    assert "conductor revert a" in repo.conductor("amend", "--yes").stdout
    repo.release()
    repo.finish(daemon)
    assert repo.landings() == ["a"] and repo.task("a") == "complete"


def test_the_same_plan_goes_on_after_a_kill_as_a_task_lands_again_that_it_no_longer_has(repo):
    plan(repo, "file-old")
    repo.start()
    plan(repo)
    repo.start()
    repo.env["SABOTAGE"] = "dawdle"
    daemon = repo.spawn(*START, "--from", "a")
    repo.wait_lines("about-to-land")
    repo.kill(daemon)
    assert "it is landing" in repo.start().stdout
    assert repo.landings() == ["a", "a"] and repo.task("a") == "complete"


def test_from_does_not_overtake_a_revert_that_was_killed_as_it_landed(repo):
    plan(repo, "file-old")
    repo.start()
    repo.env["SABOTAGE"] = "dawdle"
    reverting = repo.spawn(*SABOTAGED, "revert", "a")
    repo.wait_lines("about-to-land")
    repo.kill(reverting)
    assert "is landing" in repo.start("--from", "a", expect=2).stderr
    repo.start()
    assert repo.sql("SELECT state, note FROM landings") == [("reverted", ""), ("landed", "reverted"), ("landed", "")]
