import os
import shutil

import pytest

from conductor.workspace.change import Conflict
from conductor.workspace.git import GitError
from tests.workspace.scratch import sh


def test_no_change_leaves_no_ref(project):
    assert project.work("t", "touch a.txt; echo > ignored.log").paths == ()
    assert project.repository.saved("t") is None


@pytest.mark.parametrize(
    ("script", "paths"),
    [
        ("git mv a.txt c.txt", "a.txt c.txt"),
        ("rm b.txt; mkdir b.txt; echo > b.txt/c; ln -s a.txt link; chmod +x a.txt", "a.txt b.txt b.txt/c link"),
        ("echo > kept.log; git add -f kept.log; echo > other.log", "kept.log"),
        ("git checkout -qb mine; echo > c; git add c; git commit -qm c; echo > d", "c d"),
        ("git checkout -q --orphan mine; echo > c", "c"),
        (
            "git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt; echo | tee ?.txt",
            "a.txt b.txt",
        ),
        ('echo > c; touch -t 200001010000 "$(git rev-parse --git-path index.lock)"', "c"),
        ('echo > c; echo junk > "$(git rev-parse --git-path index)"', "c"),
        ("git init -q app; echo > app/x; echo > app/y.log; git init -q app/lib; echo > app/lib/z", "app/lib/z app/x"),
        (
            "git init -q app; cd app; echo > x; git add x; git commit -qm x; cd ..; git add app; git commit -qm y",
            "app/x",
        ),
        ("echo > '*'; echo > ':!x'; echo > ./-n; echo > é", "* -n :!x é"),
    ],
)
def test_whatever_a_musician_does_is_saved_and_none_of_it_reaches_the_next_task(project, script, paths):
    assert project.work("t", script, "slot").paths == tuple(paths.split())
    assert project.work("next", "echo > a.txt; echo > b.txt", "slot").paths == ("a.txt", "b.txt")
    assert sh(project.path("slot"), "ls; git branch --show-current").split() == ["a.txt", "b.txt"]
    assert project.work("t", "true", "slot").paths == tuple(paths.split())


def test_saving_does_not_disturb_a_running_musician(project):
    project.open("t")
    own = project.repository.git_dirs(project.path("t"))[0]
    sh(project.path("t"), "git checkout -qb mine; echo 1 > staged; git add staged; echo 2 > loose")
    (own / "index.lock").touch()
    before = {name: (own / name).read_bytes() for name in ("HEAD", "index", "index.lock")}
    first = project.save("t")
    assert first.paths == ("loose", "staged")
    assert project.save("t") == first
    assert {name: (own / name).read_bytes() for name in before} == before


def test_earlier_snapshots_and_abandoned_commits_survive_garbage_collection_until_forgotten(project):
    project.work("t", "echo draft > c")
    project.work("t", "echo abandoned > c; git add c; git commit -qm c; git reset -q --hard HEAD^; echo last > d")
    project.worktrees.remove(project.path("t"))
    sh(project.root, "git reflog expire --expire=now --all; git gc -q --prune=now")
    assert {"+draft", "+abandoned", "+last"} <= set(project.history("t").split())
    project.repository.forget("t")
    assert sh(project.root, "git for-each-ref refs/conductor/run/tasks") == ""


def test_checking_out_an_older_branch_does_not_undo_what_has_landed(project):
    sh(project.root, "git branch old")
    project.land("a", project.work("a", "echo 1 > one"))
    change = project.work("b", "git checkout -q old; echo 2 > two")
    assert change.paths == ("two",)
    project.land("b", change)
    assert project.landed("one") == "1"


def test_what_a_musician_pulls_from_the_branch_is_not_its_change(project):
    project.open("b")
    project.land("a", project.work("a", "echo 1 > one"))
    assert project.work("b", "git merge -q conductor/run; echo 2 > two").paths == ("two",)


def test_a_musician_that_checks_out_the_runs_branch_does_not_block_landing(project):
    assert project.work("t", "git checkout -q conductor/run; echo 1 > one").paths == ("one",)
    assert project.repository.checked_out_at() is None


DIVERGE = "git checkout -qb x; echo x > b.txt; git commit -qam x; git checkout -q --detach main; echo y > b.txt; "
DIVERGE += "git commit -qam y; echo later > c; git add c; git commit -qm c; "


def test_an_unfinished_merge_is_saved_and_its_markers_are_named(project):
    change = project.work("t", DIVERGE + "git merge x || true")
    assert (change.paths, change.markers) == (("b.txt", "c"), ("b.txt",))


def test_an_unfinished_rebase_is_kept_and_cannot_land_until_it_is_finished(project):
    change = project.work("t", DIVERGE + "git rebase x || true; echo xy > b.txt")
    assert "+later" in project.history("t")
    tip = project.land("other", project.work("other", "echo > other")).commit
    refused = project.repository.stack(change, tip, "T", "t")
    assert isinstance(refused, Conflict)
    assert "rebase" in refused.detail
    project.open("t", catch_up=True)
    project.land("t", project.work("t", "git add b.txt; GIT_EDITOR=true git rebase --continue"))
    assert (project.landed("b.txt"), project.landed("c")) == ("xy", "later")


def test_only_markers_that_a_change_adds_are_named(project):
    project.land("a", project.work("a", "printf '<<<<<<< a\\n=======\\n>>>>>>> b\\n' | tee sample moved"))
    script = (
        "echo more >> sample; mv moved renamed; printf 'Heading\\n=======\\n' > doc; printf '>>>>>>> x\\r\\n' > bad"
    )
    assert project.work("b", script).markers == ("bad",)


def test_when_saving_fails_nothing_is_deleted(project):
    project.open("t")
    path = project.path("t")
    head = sh(path, "echo 1 > one; git add one; git commit -qm one; echo 2 > two; git rev-parse HEAD")
    sh(project.root, f"git update-ref {project.repository.task_ref('t')}/in-the-way HEAD")
    for attempt in (
        lambda: project.save("t"),
        lambda: project.open("other", "t"),
        lambda: project.worktrees.open_for_check(path, head),
        lambda: project.worktrees.remove(path),
    ):
        with pytest.raises(GitError, match="in-the-way"):
            attempt()
        assert sh(path, "cat one two; git rev-parse HEAD").split() == ["1", "2", head]


@pytest.mark.parametrize(
    "damage",
    [
        'rm -rf "$PWD"',
        "rm .git",
        "rm .git; git init -q",
        'rm -rf "$(git rev-parse --git-dir)"',
        'echo junk > "$(git rev-parse --git-path HEAD)"',
    ],
)
def test_a_broken_worktree_is_rebuilt_from_its_ref_and_its_files_are_set_aside(project, damage):
    saved = project.work("t", "echo 1 > one")
    sh(project.path("t"), f"echo 2 > unsaved; {damage}")
    change = project.save("t")
    assert (change.lost, change.commit, change.paths) == (True, saved.commit, ("one",))
    project.open("t")
    change = project.save("t")
    assert (change.lost, change.paths) == (False, ("one",))
    assert (project.path("t.broken-1") / "unsaved").exists() == ("PWD" not in damage)
    assert len(os.listdir(project.root / ".git/worktrees")) == 1


def test_a_worktree_lost_before_any_save_is_an_empty_lost_change(project):
    project.open("t")
    shutil.rmtree(project.path("t"))
    change = project.save("t")
    assert (change.lost, change.paths, change.commit) == (True, (), project.repository.tip())
