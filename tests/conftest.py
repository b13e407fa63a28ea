import os
import shutil
import signal

import pytest

from tests.harness import Project


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.close()


@pytest.fixture
def repo(project):
    """A project that is a git repository with one commit."""
    return project.init_git()


@pytest.fixture
def needs():
    """Skips a test whose program is missing. Under CI=true it fails instead."""

    def program(name):
        if not shutil.which(name):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")

    return program
