import sys
import tomllib
from pathlib import Path

import pytest

from conductor import installation
from conductor.installation import DISTRIBUTION, command_to_add


def test_the_distribution_has_a_name_of_its_own_and_never_requires_the_other(project):
    declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert declared["name"] == DISTRIBUTION == "conductor-daemon"
    extras = [need for needs in declared["optional-dependencies"].values() for need in needs]
    assert {need.partition("[")[0] for need in extras if need.startswith("conductor")} == {DISTRIBUTION}
    assert project.conductor("--version").stdout == f"conductor, version {declared['version']}\n"


@pytest.mark.parametrize(
    ("installer", "command"),
    [
        ("pip", "/env/python -m pip install 'ray>=2'"),
        ("pipx", "pipx inject conductor-daemon 'ray>=2'"),
        ("uv", "uv pip install --python /env/python 'ray>=2'"),
    ],
)
def test_a_hint_uses_the_installer_that_made_the_environment(tmp_path, monkeypatch, installer, command):
    prefix = tmp_path / DISTRIBUTION
    prefix.mkdir()
    (prefix / f"{installer}_metadata.json").touch()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(sys, "executable", "/env/python")
    monkeypatch.setattr(installation, "find_spec", lambda name: name == installer)
    assert command_to_add("ray>=2") == command
