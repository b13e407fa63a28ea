"""Imports run one way. Those inside functions and under TYPE_CHECKING count too."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each may import those before it, and nothing after.
LAYERS = [
    "musician",
    "conductor.refusal",
    "conductor.value",
    "conductor.folders",
    "conductor.words",
    "conductor.installation",
    "conductor.log",
    "conductor.plan",
    "conductor.agents",
    "conductor.workspace",
    "conductor.forge.records",
    "conductor.policy",
    "conductor.store",
    "conductor.project",
    "conductor.sessions",
    "conductor.copyist",
    "conductor.resuming",
    "conductor.cluster",
    "conductor.views.text",
    "conductor.views.read",
    "conductor.views.markdown",
    "conductor.views.html",
    "conductor.forge",
    "conductor.daemon",
    "conductor.control",
    "conductor.run",
    "conductor.views.terminal",
    "conductor.views.web",
    "conductor.views.bounded",
    "conductor.mcp",
    "conductor.cli",
    "conductor.__main__",
    "repetiteur",
]
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for package in ("conductor", "musician", "repetiteur")
    for file in (ROOT / package).rglob("*.py")
}


def imports_in(source):
    """The modules that it names: `from a import b` gives `a.b` if that is one of ours, and otherwise `a`."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "relative imports are not used here"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else node.module for name in names}
    return found


IMPORTS = {module: imports_in(file.read_text()) for module, file in FILES.items()}


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def imported_by(package):
    return {name for module, names in IMPORTS.items() if within(module, package) for name in names}


def rank(module):
    """The place of the narrowest layer that holds it. The package itself offers `Run`, and so stands with that."""
    if module == "conductor":
        return LAYERS.index("conductor.run")
    layers = [layer for layer in LAYERS if within(module, layer)]
    assert layers, f"give {module} a place in LAYERS"
    return LAYERS.index(max(layers, key=len))


def test_imports_are_found_wherever_they_stand():
    source = (
        "if TYPE_CHECKING:\n from conductor.plan import model\ndef f():\n from conductor.log import log\n import os"
    )
    assert imports_in(source) == {"conductor.plan.model", "conductor.log", "os"}


def test_no_layer_imports_a_later_one():
    ours = [(module, name) for module, names in IMPORTS.items() for name in names if name in FILES]
    assert [(module, name) for module, name in ours if rank(name) > rank(module)] == []


def test_no_modules_import_each_other_in_a_circle():
    try:
        graphlib.TopologicalSorter(IMPORTS).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_the_musician_needs_only_the_standard_library_and_off_linux_psutil():
    packages = {name.partition(".")[0] for name in imported_by("musician")}
    assert packages - sys.stdlib_module_names == {"musician", "psutil"}


def test_the_repetiteur_knows_nothing_of_the_daemon():
    packages = {name.partition(".")[0] for name in imported_by("repetiteur")}
    assert packages - sys.stdlib_module_names == {"repetiteur"}


def test_the_policy_has_no_io_and_no_clock():
    impure = ("os", "sys", "time", "datetime", "random", "subprocess", "sqlite3", "asyncio", "anyio", "conductor.log")
    imported = imported_by("conductor.policy")
    assert "conductor.plan.model" in imported
    assert [name for name in imported if within(name, *impure)] == []


def test_a_plain_run_loads_no_heavy_library_that_it_does_not_use(project):
    project.plan({"id": "a", "run": "true"})
    command = [sys.executable, "-X", "importtime", "-m", "conductor", "start", "plan.yaml"]
    done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "anyio" in loaded
    assert not loaded & {"acp", "mcp", "conductor.agents.acp"}
    assert not loaded & {"conductor.workspace.private", "conductor.workspace.tokens", "conductor.plan.formats"}
    assert not loaded & {
        "ray",
        "httpx",
        "conductor.cluster",
        "starlette",
        "uvicorn",
        "apprise",
        "markdown_it",
        "jinja2",
        "rich.console",
    }
    for looks in ("status", "report", "runs"):
        command = [sys.executable, "-X", "importtime", "-m", "conductor", looks]
        done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True, check=True)
        assert "sqlite3" in done.stderr and "pydantic" not in done.stderr, looks
