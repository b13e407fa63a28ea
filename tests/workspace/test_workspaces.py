import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from conductor.refusal import Refusal
from tests.workspace.scratch import sh


def test_a_workspace_that_holds_the_task_is_left_as_it_is(project):
    project.open("t")
    lock = project.path("t") / ".git" / "index.lock"
    sh(project.path("t"), f"echo 1 > one; echo 2 > two.log; touch -t 200001010000 '{lock}'")
    project.open("t", catch_up=True)
    assert sh(project.path("t"), "git add one; cat one two.log") == "1\n2"


def test_unsaved_work_is_saved_before_its_workspace_is_reused(project):
    project.open("a", "slot")
    sh(project.path("slot"), "mkdir -p x/empty deps; echo 1 > x/one; echo > deps/cache; chmod a-w deps")
    project.open("b", "slot")
    assert sh(project.path("slot"), "ls").split() == ["a.txt", "b.txt"]
    project.open("a", "elsewhere")
    assert sh(project.path("elsewhere"), "cat x/one") == "1"


def test_a_workspace_that_the_task_has_left_does_not_override_newer_work(project):
    project.work("t", "echo old > one", "first")
    project.work("t", "echo new > one", "second")
    assert project.save("t", "first").lost
    project.open("t", "first")
    assert sh(project.path("first"), "cat one") == "new"


def test_a_task_that_has_landed_starts_again_at_the_tip(project):
    project.land("t", project.work("t", "echo 1 > one"))
    assert project.work("t", "test -f one").paths == ()
    assert project.repository.saved("t") is None


@pytest.mark.parametrize("script", ["true", "echo 2 > two"])
def test_catching_up_carries_work_and_ignored_files_onto_the_tip(project, script):
    paths = project.work("b", f"{script}; echo > mine.log").paths
    tip = project.land("a", project.work("a", "echo 1 > one")).commit
    project.open("b")
    assert not (project.path("b") / "one").exists()
    assert project.open("b", catch_up=True).conflicts == ()
    change = project.work("b", "test -f one; test -f mine.log")
    assert (change.base, change.paths) == (tip, paths)


def test_a_check_sees_the_commit_and_nothing_left_by_musicians_or_earlier_checks(project):
    change = project.work("t", "echo 1 > one; echo > needed.log")
    commit = project.stack("t", change).commit
    path = project.path("check")
    for _ in range(2):
        assert not project.workspaces.open_for_check(path, commit).needs_setup
        assert sh(path, "ls; cat one; git rev-parse HEAD").split() == ["a.txt", "b.txt", "one", "1", commit]
        sh(path, "echo 2 > one; rm a.txt; git commit -qam x; mkdir empty; git init -q repo; echo > cache.log")


def test_sixteen_workspaces_come_and_go_at_once(project):
    def cycle(number):
        change = project.work(f"t{number}", f"echo > f{number}")
        project.repository.checked_out_at()
        project.workspaces.remove(project.path(f"t{number}"))
        return change.paths

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(cycle, range(16))) == [(f"f{number}",) for number in range(16)]
    assert (os.listdir(project.path("")), os.listdir(project.path("records"))) == (["records"], [])


def test_the_users_checkout_is_never_taken_for_a_workspace(project):
    with pytest.raises(Refusal, match="holds your checkout"):
        project.workspaces.remove(project.root)
    assert (project.root / "a.txt").exists()


# Kills itself in the place of its nth git command or write of a record.
DYING = """
import itertools, os, sys
from pathlib import Path
from conductor.workspace.repository import Repository
from conductor.workspace.private.workspaces import PrivateWorkspaces

steps = itertools.count()
def die(event, args):
    if event in ("subprocess.Popen", "os.rename") and next(steps) == int(sys.argv[3]):
        os.kill(os.getpid(), 9)
sys.addaudithook(die)
root, path = map(Path, sys.argv[1:3])
PrivateWorkspaces(Repository(root, "run"), path.parent).open_for_task("t", path, catch_up=True)
"""


@pytest.mark.parametrize("owner", ["t", "other"], ids=["catching up", "taking over"])
def test_a_kill_at_any_step_of_opening_loses_nothing(project, owner):
    path = project.path("slot")
    for step in itertools.count():
        project.open(owner, "slot")
        (path / "unsaved").write_text(str(step))
        (path / "ignored.log").touch()
        sh(project.root, f"echo {step} > landed; git add landed; git commit -qm x; git branch -f conductor/run")
        status = subprocess.run([sys.executable, "-c", DYING, project.root, path, str(step)]).returncode
        project.open("t", "slot", catch_up=True)
        assert (path / "landed").read_text() == f"{step}\n"
        assert (path / "unsaved").exists() == (path / "ignored.log").exists() == (owner == "t")
        assert sh(project.root, f"git show {project.repository.task_ref(owner)}:unsaved") == str(step)
        if status == 0:
            break
        assert status == -9
    assert step > 10
