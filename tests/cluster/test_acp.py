import pytest

from tests.agents.test_acp import scripted

pytestmark = [pytest.mark.ray, pytest.mark.xdist_group("ray")]


def test_an_acp_agent_works_on_a_node(cluster, repo):
    mine = scripted(repo.out, "agent.shell('echo $NODE > a'); agent.say('Written.')")
    repo.plan({"id": "a", "prompt": "Write."}, agent="mine", agents={"mine": mine | {"env": {"OUT": str(repo.out)}}})
    repo.start("--ray", cluster.address)
    assert repo.landed("a") in ("head", "second") and not repo.failures("a")
