"""Imports run one way."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each may import those before it, and nothing after.
LAYERS = [
    "musician",
    *(f"conductor.{name}" for name in ("refusal", "value", "folders", "words", "log", "plan", "agents")),
    *(f"conductor.{name}" for name in ("workspace", "policy", "store", "project", "sessions", "copyist")),
    *(f"conductor.{name}" for name in ("views.text", "views.read", "views.markdown", "daemon", "cluster", "control")),
    *(f"conductor.{name}" for name in ("run", "views.terminal", "views.web", "cli")),
    "repetiteur",
]
# Where --ray picks the other host.
EXCEPTIONS = {("conductor/daemon/lifetime.py", "conductor.cluster")}


def imports(layer):
    path = ROOT / layer.replace(".", "/")
    for file in path.rglob("*.py") if path.is_dir() else [path.with_suffix(".py")]:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((str(file.relative_to(ROOT)), prefix + alias.name) for alias in node.names)


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize("layer", LAYERS)
def test_no_layer_imports_a_later_one(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    assert {(file, other) for file, name in imports(layer) for other in later if within(name, other)} <= EXCEPTIONS


def test_the_musician_needs_only_the_standard_library_and_off_linux_psutil():
    assert {name.partition(".")[0] for _, name in imports("musician")} - sys.stdlib_module_names == {
        "musician",
        "psutil",
    }


def test_the_repetiteur_knows_nothing_of_the_daemon():
    ours = [name for _, name in imports("repetiteur") if within(name, "conductor")]
    assert all(within(name, "conductor.plan", "conductor.agents") for name in ours)


def test_the_policy_has_no_io_and_no_clock():
    impure = ("os", "sys", "time", "datetime", "random", "subprocess", "sqlite3", "asyncio", "anyio", "conductor.log")
    assert [(file, name) for file, name in imports("conductor.policy") if within(name, *impure)] == []


def test_a_plain_run_loads_no_heavy_library_that_it_does_not_use(project):
    project.plan({"id": "a", "run": "true"})
    command = [sys.executable, "-X", "importtime", "-m", "conductor", "start", "plan.yaml"]
    done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "anyio" in loaded
    assert not loaded & {"ray", "conductor.cluster", "starlette", "uvicorn", "apprise", "markdown_it", "rich.console"}
