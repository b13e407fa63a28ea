import os
import shutil
from contextlib import closing

import pytest

from tests.forge import gitea, github
from tests.forge.contract import DESCRIPTION, Contract


def _lacking(what):
    """Skips the test. Under CI=true it fails instead."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is missing: run scripts/install-forges")


@pytest.fixture(scope="session")
def gitea_server():
    program = shutil.which(gitea.INSTALLED) or shutil.which("gitea") or _lacking("Gitea")
    with closing(gitea.Gitea(program)) as server:
        server.start()
        yield server


@pytest.fixture(scope="session")
def contract():
    return Contract() if DESCRIPTION.exists() else _lacking("GitHub's API description")


def _joined(site, repo):
    """Makes the site the project's origin."""
    repo.env |= site.env
    repo.git("remote", "add", "origin", site.origin)
    repo.git("push", "-qu", "origin", "main")
    site.wait_until_pushed()
    return site


@pytest.fixture
def on_gitea(gitea_server, repo):
    with closing(gitea.Site(gitea_server)) as site:
        yield _joined(site, repo)


@pytest.fixture
def on_github(contract, repo, tmp_path):
    with closing(github.Site(contract, tmp_path)) as site:
        yield _joined(site, repo)


@pytest.fixture
def as_in_project(repo, monkeypatch):
    """Gives this process the project's environment, in place of the machine's logins and proxies."""

    def enter():
        for name in list(os.environ):
            monkeypatch.delenv(name)
        for name, value in repo.env.items():
            if name != "TEST_PROJECT":
                monkeypatch.setenv(name, value)

    return enter
