import os
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest

from tests.cluster.nodes import Cluster


def join(cluster, name):
    cluster.add(name, 2, {f"at_{name}": 2, "one_each": 1})


@pytest.fixture(scope="session")
def ray_installed():
    if sys.version_info >= (3, 15) and not find_spec("ray"):
        pytest.skip("Ray has no build for this Python")
    if not find_spec("ray"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Ray is not installed: scripts/setup test")


@pytest.fixture(scope="session")
def shared_cluster(ray_installed):
    with closing(Cluster()) as cluster:
        join(cluster, "head")
        yield cluster


@pytest.fixture(scope="session")
def two_nodes(shared_cluster):
    """Lends the cluster to a project, with a new second node if a test has killed it."""

    def lend(project):
        if "second" not in shared_cluster.nodes or not shared_cluster.nodes["second"].is_up():
            join(shared_cluster, "second")
        return shared_cluster.admitting(project)

    return lend


@pytest.fixture
def cluster(two_nodes, repo):
    with two_nodes(repo) as cluster:
        yield cluster
