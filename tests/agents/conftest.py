import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.agents.model_server import ModelServer
from tests.agents.programs import MODELS, PROGRAMS, Stage, furnish, scratch_folder
from tests.harness import Project

# The same examples each time, and no verdict that depends on the machine's speed.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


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
def concert(scratch, model):
    """A repository in which `conductor start` finds the real programs."""
    with closing(Project(scratch)) as project:
        env = furnish(project.home, model.url)
        # A user's shell would set PWD.
        project.env |= env | {"PATH": f"{project.env['PATH']}:{env['PATH']}", "PWD": str(project.root)}
        project.write("conductor.toml", "".join(f'agents.{kind}.model = "{name}"\n' for kind, name in MODELS.items()))
        yield project.init_git()
