import pytest

from tests.harness import agent

pytestmark = [pytest.mark.ray, pytest.mark.xdist_group("ray")]


def test_revise_add_sync_and_revert_work_on_nodes(cluster, repo):
    script = """
        if [ "$CONDUCTOR_TASK_ID" = sync-1 ]; then grep -q '<<<<' a.txt && (echo first; echo theirs) > a.txt; exit; fi
        sed -n 's/.*DO: //p' "$CONDUCTOR_PROMPT" | head -1 | sh
    """
    repo.plan({"id": "a", "prompt": "DO: echo first > a.txt"}, agent="w", agents={"w": agent(script)}, check="true")
    repo.start("--ray", cluster.address)
    repo.write("a.txt", "theirs\n")
    repo.write("new.txt", "new\n")
    repo.git("add", "a.txt", "new.txt")
    repo.git("commit", "-qm", "Meanwhile")
    repo.conductor("revise", "a", "DO: touch more.txt")
    repo.conductor("add", "DO: touch c.txt", "--id", "c")
    repo.conductor("sync")
    repo.start("--ray", cluster.address)
    repo.conductor("revert", "c")
    assert repo.git("diff", "--name-only", "main", "conductor/plan").split() == ["a.txt", "more.txt"]
    assert repo.landed("a.txt") == "first\ntheirs"
    assert repo.git("rev-list", "conductor/plan..main") == ""
