import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from conductor.refusal import Refusal
from tests.workspace.scratch import Project, sh


def test_a_worktree_that_holds_the_task_is_left_as_it_is(project):
    project.open("t")
    lock = project.repository.git_dirs(project.path("t"))[0] / "index.lock"
    sh(project.path("t"), f"echo 1 > one; echo 2 > two.log; touch -t 200001010000 '{lock}'")
    project.open("t", catch_up=True)
    assert sh(project.path("t"), "git add one; cat one two.log") == "1\n2"


def test_unsaved_work_is_saved_before_its_worktree_is_reused(project):
    project.open("a", "slot")
    sh(project.path("slot"), "mkdir -p x/empty deps; echo 1 > x/one; echo > deps/cache; chmod a-w deps")
    project.open("b", "slot")
    assert sh(project.path("slot"), "ls").split() == ["a.txt", "b.txt"]
    project.open("a", "elsewhere")
    assert sh(project.path("elsewhere"), "cat x/one") == "1"


def test_a_worktree_that_the_task_has_left_does_not_override_newer_work(project):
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


@pytest.mark.parametrize("slot", ["b", "elsewhere"])
def test_a_conflict_is_laid_out_and_both_sides_land_once_it_is_resolved(project, slot):
    project.work("b", "echo B >> b.txt")
    project.land("a", project.work("a", "echo A >> b.txt"))
    assert project.open("b", slot, catch_up=True).conflicts == ("b.txt",)
    assert project.open("b", slot, catch_up=True).conflicts == ("b.txt",)
    assert project.save("b", slot).markers == ("b.txt",)
    assert project.work("b", "grep -v '^[<>]' b.txt > new; mv new b.txt", slot).markers == ("b.txt",)
    change = project.work("b", "grep -v = b.txt > new; mv new b.txt", slot)
    assert (change.markers, change.dropped) == ((), ())
    assert project.open("b", slot).conflicts == ()
    project.land("b", change)
    assert project.landed("b.txt") == "b\nA\nB"


@pytest.mark.parametrize(
    ("landed", "mine", "resolution"),
    [
        ("echo A > b.txt", "echo B > b.txt", "echo A > b.txt"),
        ("echo A > b.txt", "echo B > b.txt", "echo B > b.txt"),
        ("printf 'A\\0' > b.txt", "printf 'B\\0' > b.txt", "true"),
        ("rm b.txt", "echo B > b.txt", "true"),
        ("echo A > b.txt", "rm b.txt", "true"),
        ("echo A > b.txt", "rm b.txt", "rm b.txt"),
    ],
)
def test_a_dropped_side_is_named(project, landed, mine, resolution):
    project.work("b", mine)
    project.land("a", project.work("a", landed))
    assert project.open("b", catch_up=True).conflicts == ("b.txt",)
    assert project.work("b", resolution).dropped == ("b.txt",)


def test_a_check_sees_the_commit_and_nothing_left_by_musicians_or_earlier_checks(project):
    change = project.work("t", "echo 1 > one; echo > needed.log")
    commit = project.repository.stack(change, change.base, "T", "t").commit
    path = project.path("check")
    for _ in range(2):
        assert not project.worktrees.open_for_check(path, commit).needs_setup
        assert sh(path, "ls; cat one; git rev-parse HEAD").split() == ["a.txt", "b.txt", "one", "1", commit]
        sh(path, "echo 2 > one; rm a.txt; git commit -qam x; mkdir empty; git init -q repo; echo > cache.log")


def test_sixteen_worktrees_come_and_go_at_once(project):
    def cycle(number):
        change = project.work(f"t{number}", f"echo > f{number}")
        project.repository.checked_out_at()
        project.worktrees.remove(project.path(f"t{number}"))
        return change.paths

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(cycle, range(16))) == [(f"f{number}",) for number in range(16)]
    assert os.listdir(project.path("")) == os.listdir(project.root / ".git/worktrees") == []


def test_the_users_checkout_is_never_taken_for_a_worktree(project):
    with pytest.raises(Refusal, match="holds your checkout"):
        project.worktrees.remove(project.root)
    assert (project.root / "a.txt").exists()


# Kills itself in the place of its nth git command or write of a record.
DYING = """
import itertools, os, sys
from pathlib import Path
from conductor.workspace.repository import Repository
from conductor.workspace.worktrees import Worktrees

steps = itertools.count()
def die(event, args):
    if event in ("subprocess.Popen", "os.rename") and next(steps) == int(sys.argv[3]):
        os.kill(os.getpid(), 9)
sys.addaudithook(die)
Worktrees(Repository(Path(sys.argv[1]), "run")).open_for_task("t", Path(sys.argv[2]), catch_up=True)
"""


@pytest.mark.parametrize("owner", ["t", "other"], ids=["catching up", "taking over"])
def test_a_kill_at_any_step_of_opening_loses_nothing(project, owner):
    path = project.path("slot")
    for step in itertools.count():
        project.open(owner, "slot")
        (path / "unsaved").write_text(str(step))
        sh(project.root, f"echo {step} > landed; git add landed; git commit -qm x; git branch -f conductor/run")
        status = subprocess.run([sys.executable, "-c", DYING, project.root, path, str(step)]).returncode
        project.open("t", "slot", catch_up=True)
        assert (path / "landed").read_text() == f"{step}\n"
        assert (path / "unsaved").exists() == (owner == "t")
        assert sh(project.root, f"git show {project.repository.task_ref(owner)}:unsaved") == str(step)
        if status == 0:
            break
        assert status == -9
    assert step > 10


def test_copies_are_there_and_never_land(root):
    sh(root, "echo secret > ../env; ln -s ../env .env; mkdir -p deps/x; echo 1 > deps/x/lib; echo 2 > local.json")
    sh(root, "echo edited > b.txt")
    project = Project.start(root, copied=[".env", "deps", "*.json", "b.txt", "../env"])
    change = project.work("t", "cat .env deps/x/lib local.json b.txt > seen; rm .gitignore; echo 3 > local.json")
    assert change.paths == (".gitignore", "seen")
    commit = project.land("t", change).commit
    assert project.landed("seen").split() == ["secret", "1", "2", "b"]
    project.worktrees.open_for_check(project.path("check"), commit)
    assert sh(project.path("check"), "cat .env local.json") == "secret\n2"


def test_an_uncommitted_plan_and_its_documents_are_seen_and_are_no_change(root):
    sh(root, "mkdir specs; echo plan > specs/plan.md; echo notes > specs/notes.md; echo edited > b.txt")
    project = Project.start(root, sources=["specs/plan.md"], documents=["specs/notes.md", "a.txt", "b.txt"])
    assert project.work("t", "true").paths == ()
    assert sh(project.path("t"), "cat specs/* b.txt").split() == ["notes", "plan", "edited"]
    change = project.work("t", "echo scribble | tee -a specs/* ?.txt; git add -A; git commit -qm all")
    assert change.paths == ("a.txt",)
    project.worktrees.open_for_check(project.path("check"), project.land("t", change).commit)
    assert sh(project.path("check"), "cat specs/plan.md b.txt") == "plan\nb"


def test_an_edit_of_a_copy_stays_reachable(root):
    sh(root, "echo notes > notes.md")
    project = Project.start(root, documents=["notes.md"])
    assert project.work("t", "echo scribble >> notes.md").paths == ()
    assert "+scribble" in project.history("t")


def test_ticks_in_a_tracked_plan_do_not_conflict_with_a_musicians_edits(root):
    project = Project.start(root, sources=["b.txt"])
    changes = {task: project.work(task, f"echo mine > b.txt; echo > {task}") for task in "xyz"}
    for task in "xy":
        project.land(task, changes[task], rewrite=lambda read: {"b.txt": read("b.txt") + b"tick\n"})
    assert project.open("z", catch_up=True).conflicts == ()
    assert project.landed("b.txt") == sh(project.path("z"), "cat b.txt") == "b\ntick\ntick"
