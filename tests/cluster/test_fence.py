import os

import pytest

from tests.agents.programs import scratch_folder

pytestmark = [pytest.mark.ray, pytest.mark.xdist_group("ray")]


def test_a_node_confines_a_musician_its_setup_and_its_check(cluster, repo):
    with scratch_folder() as closed, scratch_folder() as opened:
        tries = f'! touch {closed}/$CONDUCTOR_ROLE && touch {opened}/$CONDUCTOR_ROLE "$TMPDIR/draft"'
        task = {"id": "a", "run": f'{tries} && echo "$NODE" > a && musician done Fenced', "check": tries}
        repo.plan(task, setup=tries, confine=True, writable=opened, workspace="worktree", corrections=0)
        repo.start("--ray", cluster.address)
        assert (os.listdir(closed), sorted(os.listdir(opened))) == ([], ["check", "musician", "setup"])
    assert repo.landed("a") in ("head", "second") and repo.messages("a", "completion") == ["Fenced"]
