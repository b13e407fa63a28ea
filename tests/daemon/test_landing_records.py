"""What is written down about a landing, in its commit and in the database."""

import shutil

from tests.harness import agent, until_released, wait_for


def note_of(repo, task_id):
    pattern = ("--grep", f"^Conductor-Task: {task_id}$", "--format=%(trailers:key=Conductor-Note,valueonly)")
    return repo.git("log", "-1", *pattern, "conductor/plan")


def lose_database(repo):
    for backups in (*repo.root.glob(".conductor/**/backups"), *repo.home.glob("**/backups")):
        shutil.rmtree(backups)
    repo.db.write_bytes(b"not a database" * 100)


def prompt(repo, text, script):
    worker = {"agents": {"worker": agent(script)}, "agent": "worker"}
    repo.plan({"id": "a", "prompt": text}, check="true", corrections=0, **worker)


def test_a_task_that_queues_behind_an_expected_failure_is_unverified_in_its_commit_too(repo):
    repo.plan(
        {"id": "test", "run": "touch test", "expect_red": True},
        {"id": "behind", "run": f"{until_released('checking')}; touch behind"},
        workspace="worktree",
        check=f"""test -e test || exit 0
                  if test -e behind; then touch "$OUT/go"; else touch "$OUT/checking"; {until_released()}; fi; false""",
    )
    repo.start(expect=1)
    assert (note_of(repo, "behind"), repo.task("behind", "verified")) == ("unverified", 0)
    lose_database(repo)
    repo.start(expect=1)
    assert (repo.task("behind"), repo.task("behind", "verified")) == ("complete", 0)


def test_post_accept_that_is_owed_at_a_restart_runs_in_the_order_of_landing(repo):
    repo.plan(
        {"id": "z", "run": "touch z"},
        {"id": "a", "run": "touch a", "needs": "z"},
        workspace="worktree",
        post_accept=f'{until_released()}; echo $CONDUCTOR_COMMIT >> "$OUT/deployed"',
    )
    daemon = repo.launch()
    repo.wait_state("a", "complete")
    repo.conductor("stop")
    repo.finish(daemon, 130)
    repo.release()
    repo.start()
    assert repo.lines("deployed") == repo.git("rev-list", "--reverse", "main..conductor/plan").split()


def test_a_check_that_is_amended_while_a_landing_waits_for_the_branch_is_run(repo):
    task = {"id": "a", "run": f"{until_released()}; touch a"}
    repo.plan(task, workspace="worktree", check="true", corrections=0)
    daemon = repo.launch()
    repo.wait_state("a", "working")
    repo.git("switch", "conductor/plan")
    repo.release()
    wait_for(lambda: repo.column("SELECT 1 FROM holds WHERE reason = 'checked_out'"))
    repo.plan(task, workspace="worktree", check="test ! -e a", corrections=0)
    repo.conductor("amend")
    repo.git("switch", "main")
    repo.finish(daemon, 1)
    assert (repo.failures("a"), repo.landings()) == (["CheckFailed"], [])


def test_a_revert_takes_back_every_commit_of_a_task_even_if_its_last_run_changed_nothing(repo):
    prompt(repo, "Write.", "if [ ! -e one ]; then touch one; else touch two; fi")
    repo.start()
    repo.start("--from", "a")
    repo.start("--from", "a")
    assert repo.landings() == ["a", "a"]
    repo.conductor("revert", "a")
    assert repo.git("ls-tree", "--name-only", "conductor/plan") == "README"


def test_a_task_that_is_run_again_with_a_new_prompt_has_to_change_something(repo):
    prompt(repo, "Write one.", "touch one")
    repo.start()
    prompt(repo, "Write two as well.", "touch one")
    repo.start("--from", "a", expect=1)
    assert repo.failures("a") == ["NoChange"]


def test_after_a_lost_database_a_commit_counts_only_for_the_work_that_it_was_made_for(repo):
    script = f'if grep -q two; then echo >> "$OUT/began"; {until_released()}; touch two; else touch one; fi'
    prompt(repo, "Write the first.", script)
    repo.start()
    prompt(repo, "Write two.", script)
    daemon = repo.launch("--from", "a")
    repo.wait_lines("began")
    repo.conductor("stop")
    repo.finish(daemon, 130)
    lose_database(repo)
    repo.release()
    repo.start()
    assert repo.git("ls-tree", "--name-only", "conductor/plan").split() == ["README", "one", "two"]
