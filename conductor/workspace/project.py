"""What can be learnt about a project before a run spends anything."""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib
from collections.abc import Mapping
from pathlib import Path

from conductor.value import Value
from conductor.workspace.git import GitError, fields, git, readable


class Commands(Value):
    setup: str | None = None
    check: str | None = None


_NODE_LOCKS = {
    "pnpm-lock.yaml": ("pnpm install --frozen-lockfile", "pnpm test"),
    "yarn.lock": ("yarn install --frozen-lockfile", "yarn test"),
    "bun.lock": ("bun install --frozen-lockfile", "bun run test"),
    "bun.lockb": ("bun install --frozen-lockfile", "bun run test"),
    "package-lock.json": ("npm ci", "npm test"),
}
_BY_FILE = {
    "uv.lock": Commands("uv sync", "uv run pytest"),
    "poetry.lock": Commands("poetry install", "poetry run pytest"),
    "pdm.lock": Commands("pdm install", "pdm run pytest"),
    "Pipfile": Commands("pipenv install --dev", "pipenv run pytest"),
    "Cargo.toml": Commands(None, "cargo test"),
    "go.mod": Commands(None, "go test ./..."),
    "gradlew": Commands(None, "./gradlew test"),
    "mvnw": Commands(None, "./mvnw test"),
    "pom.xml": Commands(None, "mvn test"),
    "mix.exs": Commands("mix deps.get", "mix test"),
    ".rspec": Commands("bundle install", "bundle exec rspec"),
    "Gemfile": Commands("bundle install", "bundle exec rake test"),
    "composer.json": Commands("composer install", "vendor/bin/phpunit"),
    "Package.swift": Commands(None, "swift test"),
    "deno.json": Commands(None, "deno test"),
}
_PYTHON_PACKAGE = ("pyproject.toml", "setup.py", "setup.cfg")
_FOR_TESTS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = ("requirements-{}.txt", "requirements/{}.txt", "{}-requirements.txt")
# Prints the places that Python imports from. Editable installs are a path, or a finder module with a MAPPING.
_IMPORT_PLACES = """
import json, sys
places = [place for place in sys.path if place]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        places += getattr(module, "MAPPING", {}).values()
for finder in sys.meta_path:
    places += getattr(finder, "_redirections", {}).values()
print(json.dumps([sys.prefix, places]))
"""


def suggest_commands(root: Path) -> Commands:
    """The commands that a project of this kind is usually prepared and tested with."""
    guesses = [_node(root), *(commands for name, commands in _BY_FILE.items() if (root / name).exists()), _python(root)]
    best = next((guess for guess in guesses if guess.check), guesses[0])
    for name, program in (("Makefile", "make"), ("justfile", "just")):
        for target in ("test", "check"):
            if not best.check and re.search(rf"(?m)^{target}\s*:(?!=)", _text(root / name)):
                return Commands(best.setup, f"{program} {target}")
    return best


def _node(root: Path) -> Commands:
    if not (root / "package.json").exists():
        return Commands()
    pairs = (pair for lock, pair in _NODE_LOCKS.items() if (root / lock).exists())
    setup, check = next(pairs, ("npm install", "npm test"))
    with contextlib.suppress(ValueError, KeyError, TypeError):
        if "no test specified" not in json.loads(_text(root / "package.json"))["scripts"]["test"]:
            return Commands(setup, check)
    return Commands(setup)


def _python(root: Path) -> Commands:
    settings = {}
    with contextlib.suppress(tomllib.TOMLDecodeError):
        settings = tomllib.loads(_text(root / "pyproject.toml"))
    extras, groups = settings.get("project", {}).get("optional-dependencies", {}), settings.get("dependency-groups", {})
    lists = [
        pattern.format(name)
        for name in _FOR_TESTS
        for pattern in _REQUIREMENTS
        if (root / pattern.format(name)).exists()
    ]
    wanted = [word for path in ("requirements.txt", *lists[:1]) if (root / path).exists() for word in ("-r", path)]
    if (root / "setup.py").exists() or settings.keys() & {"project", "build-system"}:
        wanted += ["-e", next((f".[{name}]" for name in _FOR_TESTS if name in extras), ".")]
    # Spelt out, since most installed versions of pip have no --group.
    group: list[object] = next((groups[name] for name in _FOR_TESTS if name in groups), [])
    if wanted := wanted + [item for item in group if isinstance(item, str) and item != "pytest"]:
        setup = f"python3 -m venv .venv && .venv/bin/pip install {shlex.join(wanted)} pytest"
        return Commands(setup, ".venv/bin/python -m pytest")
    tested = any(any(root.glob(pattern)) for pattern in ("pytest.ini", "test_*.py", "tests/test_*.py"))
    return Commands(None, "python3 -m pytest" if tested else None)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def uncommitted_files(root: Path) -> list[str]:
    """Staged, modified and untracked paths. None outside a git repository."""
    try:
        lines = fields(git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"))
    except GitError:
        return []
    return sorted({readable(line[3:]) for line in lines if not line.startswith("?? .conductor/")})


def editable_install(root: Path, environ: Mapping[str, str]) -> str | None:
    """Says so if the Python on that PATH would import the project from the user's checkout."""
    if not (found := imported_from(root, root, environ)):
        return None
    python, place = found
    return (
        f"{python} imports this project from {place}, so a check in a worktree could test your checkout "
        "instead of the task's work. Give each worktree its own environment (setup: python3 -m venv .venv && "
        ".venv/bin/pip install -e .) and run the check with .venv/bin/python, "
        f"or start the check with PYTHONPATH={_import_root(root.resolve(), place)}"
    )


def imported_from(folder: Path, root: Path, environ: Mapping[str, str]) -> tuple[str, Path] | None:
    """The Python on that PATH, and a place under `folder` from which it imports. `root` is the project."""
    if not any((root / name).exists() for name in _PYTHON_PACKAGE):
        return None
    path = environ.get("PATH", os.defpath)
    python = shutil.which("python", path=path) or shutil.which("python3", path=path)
    if not python:
        return None
    try:
        command = [python, "-c", _IMPORT_PLACES]
        said = subprocess.run(command, cwd="/", env=environ, input=b"", capture_output=True, timeout=10, check=True)
        prefix, places = json.loads(said.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return None
    folder, prefix = folder.resolve(), Path(prefix).resolve()
    for place in (Path(place).resolve() for place in places if os.path.isabs(place)):
        installed = place.is_relative_to(prefix) and not folder.is_relative_to(prefix)
        if place.is_relative_to(folder) and not installed and "site-packages" not in place.parts[len(folder.parts) :]:
            return python, place
    return None


def _import_root(root: Path, place: Path) -> str:
    is_package = place.is_file() or (place / "__init__.py").exists()
    return os.path.relpath(place.parent if is_package and place != root else place, root)
