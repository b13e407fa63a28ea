import pytest

from conductor.workspace.change import Conflict
from tests.workspace.scratch import Project, sh


@pytest.fixture
def root(root):
    sh(root, "git config --global protocol.file.allow always")
    sh(root.parent, "for n in inner lib; do git init -q $n; (cd $n; echo $n > f; git add f; git commit -qm 1); done")
    sh(root.parent / "lib", "git submodule -q add ../inner; git commit -qm 2")
    sh(root, "git submodule -q add ../lib; git submodule -q update --init --recursive; git commit -qm lib")
    return root


@pytest.mark.parametrize("preparation", ["rm -rf ../lib ../inner", "git submodule -q deinit -f lib"])
def test_submodules_come_from_the_users_copy_or_else_their_remote(root, preparation):
    sh(root, preparation)
    look = "git submodule status --recursive; git status --short; cat .git/config; git -C lib rev-parse --show-toplevel"
    before = sh(root, look)
    project = Project.start(root)
    assert project.work("t", "cat lib/f lib/inner/f > seen").paths == ("seen",)
    assert sh(project.path("t"), "cat seen") == "lib\ninner"
    project.workspaces.remove(project.path("t"))
    assert sh(root, look) == before


@pytest.mark.parametrize("then", ["true", "git add -A; git commit -qm mine; cd ..; git add lib"])
def test_work_inside_a_submodule_is_kept_and_is_not_passed_off_as_landed(project, then):
    change = project.work("t", f"echo > one; cd lib; echo edited > f; echo added > g; {then}", "slot")
    refused = project.stack("t", change)
    assert isinstance(refused, Conflict)
    assert "submodule lib" in refused.detail
    assert project.work("next", "test ! -e lib/g; grep lib lib/f", "slot").paths == ()
    assert project.work("t", "grep edited lib/f; grep added lib/g", "elsewhere").paths == ("one", "lib")
    project.land("t", project.work("t", "cd lib; git checkout f; rm g", "elsewhere"))


def test_moving_a_submodule_to_a_published_commit_lands(project):
    project.open("t")
    newer = sh(project.root.parent / "lib", "echo newer > f; git commit -qam 3; git rev-parse HEAD")
    change = project.work("t", f"cd lib; git fetch -q; git checkout -q {newer}")
    project.workspaces.open_for_check(project.path("check"), project.land("t", change).commit)
    assert sh(project.path("check"), "cat lib/f") == "newer"


def test_what_setup_builds_in_a_submodule_is_not_work(root):
    project = Project.start(root, setup=["build"], setup_inputs=["lib"])
    project.open("a", "slot")
    sh(project.path("slot"), "echo > lib/built")
    project.workspaces.mark_set_up(project.path("slot"))
    project.land("a", project.work("a", "echo > one", "slot"))
    assert not project.open("b", "slot").needs_setup
    assert project.work("b", "test -f lib/built", "slot").paths == ()


def test_lfs_files_are_whole_in_worktrees_and_land_as_pointers(root, needs):
    needs("git-lfs")
    sh(root, "git lfs install; git lfs track '*.bin'; echo old > old.bin; git add -A; git commit -qm lfs")
    project = Project.start(root)
    change = project.work("t", "grep -x old old.bin; echo new > new.bin")
    assert change.paths == ("new.bin",)
    project.workspaces.open_for_check(project.path("check"), project.land("t", change).commit)
    assert "oid sha256:" in project.landed("new.bin")
    assert sh(project.path("check"), "cat old.bin new.bin") == "old\nnew"
