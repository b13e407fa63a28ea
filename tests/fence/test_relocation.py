"""A run belongs to the project in which its database lies, and outlasts `git clean`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.harness import is_alive, until_released, wait_for
from tests.releases import recording

RELEASE = Path(__file__).parents[1] / "releases/0.1.0"
COUNT = 'echo $CONDUCTOR_TASK_ID >> "$OUT/launches"'
CLEAN = ("clean", "-qxfd", "--exclude", "plan.yaml")
DATABASE = {"comms.db", "comms.db-wal", "comms.db-shm"}
TASKS = [
    {"id": "a", "run": f"{COUNT}; echo spoke; touch a"},
    {"id": "b", "run": f'{COUNT}; echo $$ >> "$OUT/pids"; touch b; {until_released()}', "needs": "a"},
]


def go_to(project, root):
    project.root, project.db = root, root / ".conductor/plan/comms.db"


def contents(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def beside_the_database(project):
    return {path.name for path in project.db.parent.iterdir()} - DATABASE


@pytest.mark.parametrize("daemon_up", [True, False])
def test_nothing_that_is_done_in_a_copy_reaches_the_original(repo, daemon_up):
    repo.plan(*TASKS, workspace="worktree")
    daemon, original = repo.launch(), repo.root
    (pid,) = repo.wait_lines("pids")
    workspace = Path(repo.task("b", "workspace"))
    wait_for((workspace / "b").exists)
    if not daemon_up:
        repo.kill(daemon)
    with repo.frozen():
        repo.run("cp", "-a", original, copy := original.with_name("copy"))
    before = contents(original / ".git", workspace)

    go_to(repo, copy)
    assert "spoke" in repo.conductor("logs", "a").stdout
    for command in (["stop"], ["revert", "a"], ["clean", "--discard", "--yes"]):
        repo.conductor(*command)
    assert not repo.git("ls-tree", "conductor/plan", "a")
    repo.env["OUT"] = str(repo.home)
    (repo.home / "go").touch()
    repo.start("--from", "a")
    assert repo.git("ls-tree", "conductor/plan", "b") and not repo.failures("b")

    go_to(repo, original)
    assert is_alive(pid) and contents(original / ".git", workspace) == before
    repo.release()
    repo.finish(daemon) if daemon_up else repo.start()
    assert (repo.lines("launches"), repo.landings()) == (["a", "b"], ["a", "b"])


def test_a_copy_of_a_linked_worktree_is_refused_since_it_shares_the_branch(repo):
    repo.git("worktree", "add", "-q", linked := repo.root.with_name("linked"))
    go_to(repo, linked)
    repo.plan(TASKS[0], workspace="worktree")
    repo.start()
    repo.run("cp", "-a", linked, copy := linked.with_name("copy"))
    assert "is a copy" in repo.conductor("revert", "a", cwd=copy, expect=2).stderr
    repo.conductor("revert", "a")


def test_a_moved_project_goes_on_and_a_new_one_in_its_place_begins_anew(repo):
    repo.plan(*TASKS, workspace="worktree")
    daemon, old = repo.launch(), repo.root
    repo.wait_lines("pids")
    repo.kill(daemon)
    workspace = Path(repo.task("b", "workspace"))
    old.rename(moved := old.with_name("moved"))
    repo.release()
    wait_for(lambda: not repo.processes(), "the session to end")

    old.mkdir()
    repo.init_git().plan({"id": "a", "run": "touch other"}, workspace="worktree")
    assert "recover" not in repo.start().stdout and repo.git("ls-tree", "conductor/plan", "other")

    go_to(repo, moved)
    assert "spoke" in repo.conductor("logs", "a").stdout and str(old) not in repo.conductor("report").stdout
    repo.start()
    assert (repo.lines("launches"), repo.landings()) == (["a", "b"], ["a", "b"])
    repo.conductor("revert", "b")
    repo.conductor("clean", "--discard", "--yes")
    assert not repo.git("ls-tree", "conductor/plan", "b") and not list(workspace.parent.glob("task-*"))


def test_a_new_project_at_the_same_path_inherits_no_run(repo):
    for _ in range(2):
        repo.plan(TASKS[0])
        repo.start()
        shutil.rmtree(repo.root)
        repo.root.mkdir()
        repo.init_git()
    assert repo.lines("launches") == ["a", "a"]


def test_a_task_that_runs_git_clean_in_the_shared_workspace_disturbs_nothing(repo):
    clean = f"{COUNT}; git {' '.join(CLEAN)}"
    tasks = [
        {"id": "pay", "run": COUNT, "once": True},
        {"id": "beside", "run": f'{COUNT}; {until_released()}; musician done "Still here."', "once": True},
        {"id": "clean", "run": f'{clean} && musician done "Cleaned."', "needs": "pay"},
        {"id": "after", "run": f'{COUNT}; touch "$OUT/go"', "needs": "clean"},
        {"id": "last", "run": clean, "needs": ["after", "beside"]},
    ]
    repo.plan(*tasks)
    repo.start()
    assert sorted(repo.lines("launches")) == sorted(task["id"] for task in tasks)
    assert repo.messages("clean", "completion") + repo.messages("beside", "completion") == ["Cleaned.", "Still here."]
    assert not repo.sql("SELECT * FROM failures") and repo.git("status", "--porcelain") == "?? plan.yaml"


def test_the_users_git_clean_in_mid_run_costs_nothing_and_lets_no_second_daemon_in(repo):
    repo.plan({**TASKS[0], "once": True}, {**TASKS[1], "once": True}, workspace="worktree")
    daemon = repo.launch()
    repo.wait_lines("pids")
    repo.git(*CLEAN)
    repo.start(expect=4)
    assert json.loads(repo.conductor("status", "--json").stdout)["counts"] == {"complete": 1, "working": 1}
    repo.release()
    repo.finish(daemon)
    assert (repo.lines("launches"), repo.landings()) == (["a", "b"], ["a", "b"])


@pytest.mark.parametrize("first", ["start", "report"])
def test_git_clean_between_two_starts_loses_nothing(repo, first):
    repo.plan({**TASKS[0], "once": True}, {"id": "b", "run": "false"}, corrections=0)
    repo.start(expect=1)
    repo.conductor("skip", "b")
    repo.git(*CLEAN)
    if first == "report":
        assert json.loads(repo.conductor("report", "--json").stdout)["counts"] == {"complete": 1, "skipped": 1}
    repo.run("conductor", "start", "plan.yaml")
    assert (repo.lines("launches"), repo.task("a"), repo.task("b")) == (["a"], "complete", "skipped")
    assert "spoke" in repo.conductor("logs", "a").stdout


def test_the_records_of_an_old_run_leave_the_databases_folder_while_its_session_lives_on(project):
    recording.restore(project, RELEASE / "killed")
    recording.start_session(project, RELEASE / "killed")
    project.wait_lines("alive")
    project.conductor("status")
    assert beside_the_database(project) == {"sessions", "bin"}
    assert len(list(project.db.parent.glob("sessions/*"))) == 1

    project.release()
    daemon = project.launch()
    project.wait_state("unsaved", "complete")
    project.release("finish")
    project.finish(daemon)
    assert project.lines("launches") == ["alive", "unsaved"]
    assert not beside_the_database(project)
    assert Path(project.sessions("alive", column="log_path")[0]).is_file()


@pytest.mark.parametrize("how", ["mv", "cp"])
def test_an_old_run_can_be_moved_or_copied_before_this_version_first_sees_it(project, how):
    recording.restore(project, RELEASE / "killed")
    old, state = project.root, project.home / ".local/state/conductor"
    (workspaces,) = state.iterdir()
    project.run(*(["cp", "-a"] if how == "cp" else ["mv"]), old, new := old.with_name("new"))
    before = contents(old, workspaces)

    go_to(project, new)
    project.release()
    project.release("finish")
    project.start(expect=1 if how == "cp" else 0)

    if how == "cp":  # two tasks' work was only in the original's workspaces
        assert sorted(project.landings()) == ["alive", "owed"]
        assert contents(old, workspaces) == before
    else:
        assert sorted(project.landings()) == ["alive", "checking", "owed", "unsaved"]
        assert "hours of work" in project.lines("found")


def test_git_takes_no_file_of_a_run_for_a_ref(repo):
    repo.plan(TASKS[0], workspace="worktree")
    repo.start()
    merged = repo.run("git", "merge", "conductor/plan")
    assert (merged.returncode, merged.stderr) == (0, "")
