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
        ("git rm -q --cached b.txt; echo b.txt >> .gitignore", ".gitignore b.txt"),
        ("git rm -qr --cached .; echo > c", "c"),
        ("git sparse-checkout set --no-cone /b.txt; echo x > b.txt", "b.txt"),
        ("echo > c; git add c; git update-index --split-index; echo > d.log; git add -f d.log", "c d.log"),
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
    own = project.path("t") / ".git"
    sh(project.path("t"), "git checkout -qb mine; echo 1 > staged; git add staged; echo 2 > loose")
    (own / "index.lock").touch()
    before = {name: (own / name).read_bytes() for name in ("HEAD", "index", "index.lock")}
    first = project.save("t")
    assert first.paths == ("loose", "staged")
    assert project.save("t") == first
    assert {name: (own / name).read_bytes() for name in before} == before


def test_earlier_snapshots_and_abandoned_commits_survive_garbage_collection_until_forgotten(project):
    project.work("t", "echo draft > c")
    project.work("t", "for n in 1 2; do echo stash$n > b.txt; git stash -q; done")
    project.work("t", "git checkout -qb side; echo side > s; git add s; git commit -qm s; git checkout -q -")
    project.work("t", "echo abandoned > c; git add c; git commit -qm c; git reset -q --hard HEAD^; echo last > d")
    project.workspaces.remove(project.path("t"))
    sh(project.root, "git reflog expire --expire=now --all; git gc -q --prune=now")
    assert {"+draft", "+abandoned", "+last", "+stash1", "+stash2", "+side"} <= set(project.history("t").split())
    project.repository.forget("t")
    assert sh(project.root, "git for-each-ref refs/conductor/run/tasks") == ""


@pytest.mark.parametrize("then", ["true", "git checkout -q --orphan new", "git commit -q --amend -m new"])
def test_checking_out_an_older_branch_does_not_undo_what_has_landed(project, then):
    sh(project.root, "git branch old")
    project.land("a", project.work("a", "echo 1 > one"))
    change = project.work("b", f"git checkout -q old; {then}; echo 2 > two")
    assert change.paths == ("two",)
    project.land("b", change)
    assert project.landed("one") == "1"


@pytest.mark.parametrize("move", ["merge -q", "reset --soft", "reset -q", "reset -q --hard"])
def test_moving_head_to_the_newer_tip_is_no_change(project, move):
    project.open("b")
    tip = project.land("a", project.work("a", "echo 1 > one")).commit
    change = project.work("b", f"git {move} {tip}; echo 2 > two; git add -A; git commit -qm all")
    assert change.paths == ("two",)
    project.land("b", change)
    assert (project.landed("one"), project.landed("two")) == ("1", "2")


def test_a_squash_onto_an_older_commit_keeps_edits_to_what_has_landed(project):
    project.land("a", project.work("a", "seq 9 > one; echo > gone"))
    change = project.work("b", "echo 10 >> one; rm gone; git add -A; git reset --soft main; git commit -qm all")
    assert change.paths == ("gone", "one")


def test_a_folder_that_becomes_a_link_lands_and_nothing_is_deleted_through_it(project):
    project.land("a", project.work("a", "mkdir old new; echo 1 | tee old/f new/f; echo > old/g"))
    project.work("bystander", "echo > old/f.log", "slot")
    project.land("b", project.work("b", "rm -r old; ln -s new old; echo 2 > new/f"))
    assert project.work("c", "test -L old; grep 2 new/f", "slot").paths == ()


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
    refused = project.stack("t", change, tip)
    assert isinstance(refused, Conflict)
    assert "rebase" in refused.detail
    project.open("t", catch_up=True)
    project.land("t", project.work("t", "git add b.txt; GIT_EDITOR=true git rebase --continue"))
    assert (project.landed("b.txt"), project.landed("c")) == ("xy", "later")


def test_when_saving_fails_nothing_is_deleted(project):
    project.open("t")
    path = project.path("t")
    head = sh(path, "echo 1 > one; git add one; git commit -qm one; echo 2 > two; git rev-parse HEAD")
    sh(project.root, f"git update-ref {project.repository.task_ref('t')}/in-the-way HEAD")
    for attempt in (
        lambda: project.save("t"),
        lambda: project.open("other", "t"),
        lambda: project.workspaces.open_for_check(path, head),
        lambda: project.workspaces.remove(path),
    ):
        with pytest.raises(GitError, match="in-the-way"):
            attempt()
        assert sh(path, "cat one two; git rev-parse HEAD").split() == ["1", "2", head]


@pytest.mark.parametrize(
    "damage",
    [
        "rm -rf .git",
        "rm -rf .git; git init -q",
        "echo junk > .git/HEAD",
        "git add -A; git commit -qm x; rm -rf .git/objects/??",
        "rm ../records/t/index",
    ],
)
def test_a_damaged_git_folder_loses_no_file_and_the_next_session_can_commit(project, damage):
    project.work("t", "echo 1 > one; echo > data.log")
    sh(project.path("t"), f"echo 2 > two; {damage}")
    change = project.save("t")
    assert (change.lost, change.paths) == (False, ("one", "two"))
    change = project.work("t", "test -f data.log; git add -A; git commit -qm all; git log | grep first")
    assert change.paths == ("one", "two")


@pytest.mark.parametrize("damage", ['rm -rf "$PWD"', "rm -rf .git .gitignore *", "rm -r ../records/t"])
def test_a_broken_workspace_is_rebuilt_from_its_ref_and_its_files_are_set_aside(project, damage):
    saved = project.work("t", "echo 1 > one")
    sh(project.path("t"), f"echo 2 > unsaved; {damage}")
    change = project.save("t")
    assert (change.lost, change.commit, change.paths) == (True, saved.commit, ("one",))
    project.open("t")
    change = project.save("t")
    assert (change.lost, change.paths) == (False, ("one",))
    assert (project.path("t.broken-1") / "unsaved").exists() == ("records" in damage)


def test_nothing_that_a_musician_put_in_a_git_folder_runs_as_the_daemon(project):
    ran = project.root.parent / "ran"
    traps = f"""
        git init -q nested; (cd nested; echo > f; git add f; git commit -qm f)
        echo 1 > one; git add -A 2>/dev/null; git commit -qm one; echo 2 > one
        for repository in . nested; do
            for key in filter.x.clean filter.x.smudge core.fsmonitor diff.external; do
                git -C $repository config $key "touch '{ran}'; cat"
            done
            echo '* filter=x' > $repository/.gitattributes
            for hook in reference-transaction post-index-change post-checkout; do
                printf '#!/bin/sh\\ntouch "{ran}"' > $repository/.git/hooks/$hook; chmod +x $repository/.git/hooks/$hook
            done
        done"""
    change = project.work("t", traps)
    project.land("other", project.work("other", "echo > other"))
    project.open("t", catch_up=True)
    project.open("next", "t")
    assert {"one", "nested/f"} <= {*change.paths}
    assert not ran.exists()


def test_a_workspace_lost_before_any_save_is_an_empty_lost_change(project):
    project.open("t")
    shutil.rmtree(project.path("t"))
    change = project.save("t")
    assert (change.lost, change.paths, change.commit) == (True, (), project.repository.tip())
