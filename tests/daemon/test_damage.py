"""A database that is damaged or lost, and a disk that is full."""

import json
import os
import shutil
import subprocess
from contextlib import suppress

import pytest

from tests.harness import Project, agent, is_alive, until_released, wait_for
from tests.records import records

COUNT = 'echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"'
TASKS = [
    {"id": "a", "run": f"{COUNT}; touch a"},
    {"id": "b", "run": f'{COUNT}; test -e "$OUT/go" && touch b', "needs": "a"},
]
DAMAGE = {
    "garbage": lambda db: db.write_bytes(b"garbage!" * 9000),
    "cut short": lambda db: os.truncate(db, db.stat().st_size // 2),
    "deleted": lambda db: db.unlink(),
}


@pytest.mark.parametrize("backups", ["with backups", "with none"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_the_same_start_recovers_and_runs_no_landed_task_again(repo, damage, backups):
    repo.plan(*TASKS, workspace="worktree", corrections=0, check="true")
    repo.start(expect=1)
    repo.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    DAMAGE[damage](repo.db)
    remains = [repo.db.read_bytes()] if repo.db.exists() else []
    if backups == "with none":
        shutil.rmtree(records(repo) / "backups")
    repo.release()

    said = repo.start().stdout

    assert (repo.lines("launches"), repo.landings()) == (["a", "b", "b"], ["a", "b"])
    assert ("was restored" if backups == "with backups" else "rebuilt from the plan") in said
    assert [kept.read_bytes() for kept in records(repo).glob("damaged-*.db")] == remains
    assert ("1 finding" in said) == (backups == "with none")  # that the findings about `a` are lost


def test_the_branch_outranks_an_old_backup_and_a_damaged_one_is_passed_over(repo):
    repo.plan(*TASKS, workspace="worktree", corrections=0)
    repo.start(expect=1)
    older = set((records(repo) / "backups").glob("*.db"))
    repo.release()
    repo.start()
    for path in {repo.db, *(records(repo) / "backups").glob("*.db")} - older:
        DAMAGE["garbage"](path)
    assert "was restored" in repo.start().stdout
    assert repo.lines("launches") == ["a", "b", "b"] and repo.task("b") == "complete"


def test_a_task_that_a_backup_calls_complete_runs_again_if_the_branch_lacks_it(repo):
    repo.plan(TASKS[0], workspace="worktree")
    repo.start()
    repo.git("branch", "-f", "conductor/plan", "main")
    repo.db.unlink()
    repo.start()
    assert (repo.lines("launches"), repo.landings()) == (["a", "a"], ["a"])


def test_a_landed_task_that_a_pool_still_lists_does_not_run_again(repo):
    pool = f"""echo '{json.dumps(TASKS[0])}'; echo x >> "$OUT/asked"; ! git cat-file -e conductor/plan:a || {{
               test -e "$OUT/go" && test $(wc -l < "$OUT/asked") -lt 4; }}"""
    repo.plan(task_pool=pool, workspace="worktree")
    repo.start(expect=3)
    repo.db.unlink()
    shutil.rmtree(records(repo) / "backups")
    (repo.out / "asked").unlink()
    repo.release()
    assert "1 landed task" in repo.start(expect=3).stdout
    assert (repo.lines("launches"), repo.task("a")) == (["a"], "complete")


def test_with_no_branch_it_names_the_tasks_that_will_run_again(project):
    project.plan({"id": "plain", "run": COUNT}, {"id": "pay", "run": COUNT, "once": True, "needs": "plain"})
    project.start()
    project.db.unlink()
    shutil.rmtree(records(project) / "backups")
    assert "again: plain" in project.start(expect=1).stdout
    assert project.lines("launches") == ["plain", "pay", "plain"] and project.question("pay")


def test_a_database_that_is_deleted_halts_its_daemon_and_leaves_no_process(repo):
    repo.plan(TASKS[0], {"id": "b", "run": f"touch b; {COUNT}; {until_released()}", "needs": "a"}, workspace="worktree")
    daemon = repo.launch()
    repo.wait_lines("launches", 2)
    repo.db.unlink()
    assert "cannot be used" in repo.finish(daemon, 3)
    assert not repo.processes()
    repo.release()
    repo.start()
    assert (repo.lines("launches"), repo.landings()) == (["a", "b", "b"], ["a", "b"])


def test_git_clean_after_a_kill_leaves_no_second_writer_and_no_once_task_repeats(repo):
    once = {"id": "mail", "run": COUNT, "once": True}
    repo.plan(once, {"id": "b", "run": f'echo $$ >> "$OUT/pids"; {until_released()}'}, workspace="worktree")
    daemon = repo.launch()
    repo.wait_state("mail", "complete")
    (first,) = repo.wait_lines("pids")
    repo.kill(daemon)
    shutil.rmtree(records(repo) / "backups", ignore_errors=True)  # as before the first is taken
    with repo.frozen():  # git gives up on a folder that gains a file while it is being emptied
        repo.git("clean", "-fdx", "--exclude", "plan.yaml")

    daemon = repo.launch()
    repo.wait_lines("pids", 2)
    assert not is_alive(first)
    repo.release()
    repo.finish(daemon, 1)
    assert repo.lines("launches") == ["mail"] and repo.question("mail")


@pytest.fixture
def small_disk(tmp_path):
    """A project, with its HOME, on a tmpfs of its own. $OUT stays on the real disk."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", str(disk)]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs")
    project = Project(disk)
    project.out = tmp_path
    project.env["OUT"] = str(tmp_path)
    try:
        yield project.init_git()
    finally:
        project.close()
        subprocess.run(["umount", "-l", str(disk)], check=True)


def fill(project, leaving=0):
    filler = project.root.parent / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while file.write(bytes(65536)):
            pass
    os.truncate(filler, filler.stat().st_size - leaving)
    return filler


@pytest.mark.parametrize("leaving", [0, 1_000_000], ids=["full", "low"])
def test_a_full_disk_holds_or_halts_the_run_with_the_cause_and_it_goes_on_whole(small_disk, leaving):
    repo = small_disk
    first = {"id": "a", "run": f"echo first > a; {COUNT}; {until_released()}; echo second > b"}
    later = {"id": "later", "run": "cat a b > c", "needs": "a"}
    repo.plan(first, later, workspace="worktree", relaunches=0, corrections=0, stale_after="5s")
    daemon = repo.launch()
    repo.wait_lines("launches")
    filler = fill(repo, leaving)
    wait_for(lambda: daemon.poll() is not None or "low disk" in daemon.log.read_text())
    repo.release()
    wait_for(lambda: daemon.poll() is not None or repo.task("a") != "working")
    assert repo.task("later") == "pending"
    filler.unlink()

    if daemon.wait() != 0:
        assert "Make room" in repo.finish(daemon, 3)
        repo.start()
    assert (repo.landings(), repo.landed("c")) == (["a", "later"], "first\nsecond")
    assert not repo.column("SELECT name FROM failures")


def test_fresh_ends_the_sessions_that_a_damaged_database_cannot_name(project):
    project.plan({"id": "a", "run": f'echo $$ >> "$OUT/pids"; {until_released()}'})
    daemon = project.launch()
    (first,) = project.wait_lines("pids")
    project.kill(daemon)
    project.db.unlink()
    DAMAGE["garbage"](project.db)
    daemon = project.spawn("conductor", "start", "plan.yaml", "--fresh")
    project.wait_lines("pids", 2)
    assert not is_alive(first)
    project.release()
    project.finish(daemon)


def test_a_file_that_never_was_a_runs_database_is_left_alone(project):
    project.plan({"id": "a", "run": "true"})
    before = (project.root / "plan.yaml").read_text()
    assert "left alone" in project.start("--db", "plan.yaml", expect=2).stderr
    assert (project.root / "plan.yaml").read_text() == before


def test_a_recovered_run_still_takes_what_its_pool_gives(repo):
    pool = 'cat "$OUT/queue" && : > "$OUT/queue"'
    repo.plan(task_pool=pool, agents={"w": agent("cat >> prompts")}, agent="w", workspace="worktree")
    complete = "SELECT 1 FROM orchestration_tasks WHERE state = 'complete'"
    for landed, prompt in enumerate(("Write a poem.", "Write a song."), 1):
        (repo.out / "queue").write_text(prompt)
        daemon = repo.launch()
        wait_for(lambda landed=landed: len(repo.sql(complete)) == landed, prompt)
        repo.conductor("stop")
        repo.finish(daemon, 130)
        assert prompt in repo.landed("prompts")
        shutil.rmtree(repo.root / ".conductor")
