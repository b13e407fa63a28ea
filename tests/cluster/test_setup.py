import pytest

pytestmark = [pytest.mark.ray, pytest.mark.xdist_group("ray")]


def test_a_node_sets_up_each_tree_anew_and_lets_a_named_lock_file_land(cluster, repo):
    setup = "cp README generated; echo pinned > deps.lock"
    task = {"id": "a", "run": "echo new > README", "files": ["README", "deps.lock"]}
    repo.plan(task, workspace="worktree", setup=setup, check="cmp README generated | cat", corrections=0)
    repo.start("--ray", cluster.address)
    assert repo.git("ls-tree", "--name-only", "conductor/plan").split() == ["README", "deps.lock"]
