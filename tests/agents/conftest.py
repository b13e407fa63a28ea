import os
from contextlib import closing
from pathlib import Path

import pytest

from tests.agents.concert import Concert
from tests.agents.model_server import ModelServer
from tests.agents.programs import MODELS, PROGRAMS, Stage, furnish, scratch_folder


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def scratch():
    if missing := [name for name in MODELS if not (PROGRAMS / name).exists()]:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{', '.join(missing)} not installed: run scripts/install-agents")
    with scratch_folder() as folder:
        yield Path(folder)


@pytest.fixture
def agent_env(scratch, model):
    """All of the environment that the real programs get."""
    return furnish(scratch / "home", model.url)


@pytest.fixture
def stage(scratch, agent_env, monkeypatch):
    for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:  # adapters lay an agent's `env` over this process's
        monkeypatch.delenv(name)
    return Stage(scratch, agent_env)


@pytest.fixture
def concert(scratch, agent_env):
    with closing(Concert(scratch / "project", agent_env)) as concert:
        yield concert
