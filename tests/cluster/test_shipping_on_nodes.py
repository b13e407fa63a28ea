import pytest

pytestmark = [pytest.mark.ray, pytest.mark.xdist_group("ray")]


def test_the_commits_to_ship_are_checked_on_the_nodes(cluster, repo):
    tasks = [{"id": "a", "run": "touch a"}, {"id": "b", "run": "touch b", "needs": "a"}]
    repo.plan(*tasks, workspace="worktree", check='if [ -e moved ]; then echo "$NODE" >> "$OUT/checked"; fi')
    repo.start("--ray", cluster.address)
    repo.write("moved", "")
    repo.git("add", "moved")
    repo.git("commit", "-qm", "Move on")

    assert "ship/plan has 2 commits on main" in repo.conductor("ship").stdout

    assert len(repo.lines("checked")) == 2 and set(repo.lines("checked")) <= {"head", "second"}
