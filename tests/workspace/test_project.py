import os
import sys

import pytest

from conductor.workspace.files import throwaway_copy
from conductor.workspace.project import Commands, editable_install, suggest_commands, uncommitted_files
from tests.workspace.scratch import sh

TESTED = '\ufeff{"scripts": {"test": "jest"}}'


def with_pip(words):
    return Commands(f"python3 -m venv .venv && .venv/bin/pip install {words} pytest", ".venv/bin/python -m pytest")


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({}, Commands(None, None)),
        ({"package.json": TESTED, "package-lock.json": ""}, Commands("npm ci", "npm test")),
        ({"package.json": TESTED, "pnpm-lock.yaml": ""}, Commands("pnpm install --frozen-lockfile", "pnpm test")),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, Commands("npm install", None)),
        ({"package.json": "[", "Makefile": "test: all\n"}, Commands("npm install", "make test")),
        ({"pyproject.toml": "[project]", "uv.lock": ""}, Commands("uv sync", "uv run pytest")),
        ({"test_it.py": ""}, Commands(None, "python3 -m pytest")),
        ({"pyproject.toml": "[project.optional-dependencies]\ndev = []"}, with_pip("-e '.[dev]'")),
        ({"pyproject.toml": "[project]\n[dependency-groups]\ntests = ['a>1', 'pytest']"}, with_pip("-e . 'a>1'")),
        ({"setup.py": "", "requirements-dev.txt": ""}, with_pip("-r requirements-dev.txt -e .")),
        ({"Cargo.toml": ""}, Commands(None, "cargo test")),
        ({"go.mod": ""}, Commands(None, "go test ./...")),
        ({"Makefile": "test := 1\ncheck:\n"}, Commands(None, "make check")),
    ],
)
def test_commands_are_suggested_by_a_projects_files(tmp_path, files, commands):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert suggest_commands(tmp_path) == commands


def test_uncommitted_files_are_named(root, home):
    sh(root, "git mv a.txt 'c d'; echo >> b.txt; mkdir new .conductor; echo | tee new/é x.log .conductor/db")
    assert uncommitted_files(root) == ["a.txt", "b.txt", "c d", "new/é"]
    assert uncommitted_files(home) == []


@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_of_the_checkout_is_caught(root, style):
    sh(root, f"'{sys.executable}' -m venv --without-pip .venv; mkdir -p src/app; touch src/app/__init__.py setup.py")
    environ = {"PATH": f"{root}/.venv/bin:{os.defpath}"}
    assert editable_install(root, environ) is None
    site = next(root.glob(".venv/lib/*/site-packages"))
    (site / "__editable___app_finder.py").write_text(f"MAPPING = {{'app': '{root}/src/app'}}")
    (site / "app.pth").write_text(f"{root}/src\n" if style == "path" else "import __editable___app_finder\n")
    assert editable_install(root, environ).endswith("PYTHONPATH=src")
    (root / "setup.py").unlink()
    assert editable_install(root, environ) is None


@pytest.mark.parametrize("in_git", [True, False])
def test_a_throwaway_copy_has_the_work_and_no_way_back(root, in_git):
    sh(root, 'mkdir .conductor; echo | tee .conductor/db x.log new; ln -s "$PWD/b.txt" link; rm a.txt; mkfifo pipe')
    sh(root, "git init -q nested; echo > nested/f" + ("" if in_git else "; rm -rf .git"))
    target = root.parent / "copy"
    throwaway_copy(root, target)
    assert sorted(os.listdir(target)) == [".gitignore", "b.txt", "link", "nested", "new"]
    assert os.listdir(target / "nested") == ["f"]
    sh(target, "echo changed > link")
    assert (root / "b.txt").read_text() == "b\n"
