import os

import pytest

from tests.workspace.scratch import LINES, Project, sh


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n")
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_", "SSH_")) or name == "EMAIL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "my project"
    root.mkdir()
    (root / "a.txt").write_text(LINES)
    (root / "b.txt").write_text("b\n")
    (root / ".gitignore").write_text("*.log\n.env\ndeps/\n")
    sh(root, "git init -q --template= && git add -A && git commit -qm first")
    return root


@pytest.fixture
def project(root):
    return Project.start(root)
