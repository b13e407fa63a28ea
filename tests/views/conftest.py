import pytest

from tests.harness import Project
from tests.views.night import play


@pytest.fixture(scope="session")
def night(tmp_path_factory):
    """Shared, so tests only look at it."""
    project = Project(tmp_path_factory.mktemp("night"))
    try:
        yield play(project)
    finally:
        project.close()


@pytest.fixture
def awkward(tmp_path):
    """A repository in a folder whose name a shell would misread."""
    project = Project(tmp_path, "Zoë's $project")
    yield project.init_git()
    project.close()
