"""Finds a `setup` that would install a workspace into a Python environment which is not the workspace's own."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from pathlib import Path, PurePath

from conductor.workspace.project import imported_from

_CURE = (
    "Give each workspace its own: `setup: python3 -m venv .venv && .venv/bin/pip install -e .`, "
    "and run the check with .venv/bin/python."
)
_BETWEEN_COMMANDS = re.compile(r"&&|\|\||[;|\n()]")
# From here on, a bare `pip` is no longer the one that Conductor can see.
_SWITCH = re.compile(r"\b(activate|deactivate|PATH=|VIRTUAL_ENV=|unset\s+VIRTUAL_ENV)")
_SHELLS = ("sh", "bash", "zsh", "source", ".")
_SHELL_SCRIPT = re.compile(r"#!.*\b(ba|z)?sh\b")
_RULE = re.compile(r"(?m)^([\w./-]+)[ \t]*:(?!=)(.*)\n((?:\t.*\n?)*)")
_LONGEST_SCRIPT = 200_000  # characters
_PYTHON = re.compile(r"(pip|python)[\d.]*")
_ELSEWHERE = ("--target", "-t", "--prefix", "--root", "--python", "-p", "--dry-run")
_TAKE_A_PATH = ("-r", "--requirement", "-c", "--constraint", "-f", "--find-links", "--cache-dir")


def shared_install(setup: Sequence[str], environ: Mapping[str, str], root: Path) -> str | None:
    """Says what is wrong, and the cure. It reads the commands, since to run them would already do the harm."""
    for script in setup:
        for command in takewhile(lambda command: not _SWITCH.search(command), _commands(script, root, set())):
            if _installs_here(_words(command), environ):
                where = environ.get("VIRTUAL_ENV") or environ.get("CONDA_PREFIX") or "your own Python"
                return (
                    f"`setup` runs `{command.strip()}`, which installs into {where}. That would then import this "
                    f"project from a task's workspace, for you and for every other task. {_CURE}"
                )
    return None


def install_made(root: Path, workspaces: Path, environ: Mapping[str, str]) -> str | None:
    """After the first `setup`, for an install that reading its commands could not find."""
    if not (found := imported_from(workspaces, root, environ)):
        return None
    python, place = found
    return (
        f"`setup` has installed this project into the environment of {python}, which now imports it from {place}. "
        f"Put that right: {shlex.join([python, '-m', 'pip', 'install', '-e', str(root)])}\n{_CURE}"
    )


def _commands(script: str, root: Path, seen: set[Path]) -> Iterator[str]:
    """In order, with those of the project's shell scripts and make targets that it calls."""
    for command in _BETWEEN_COMMANDS.split(script):
        words = _words(command)
        yield command
        if not words:
            continue
        arguments = [word for word in words[1:] if not word.startswith("-")]
        if words[0] == "make" and len(arguments) == len(words) - 1:  # an option may name another Makefile
            yield from _commands(_recipes(_text_once(root / "Makefile", seen), arguments), root, seen)
        elif words[0] in _SHELLS and arguments:
            yield from _commands(_text_once(root / arguments[0], seen), root, seen)
        elif "/" in words[0] and _SHELL_SCRIPT.match(text := _text_once(root / words[0], seen)):
            yield from _commands(text, root, seen)


def _text_once(path: Path, seen: set[Path]) -> str:
    if path in seen or not os.path.isfile(path):
        return ""
    seen.add(path)
    with suppress(OSError), path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_LONGEST_SCRIPT)
    return ""


def _recipes(makefile: str, targets: list[str]) -> str:
    """Of these targets and all that they need. A Makefile that sets the PATH may mean another `pip`."""
    if re.search(r"\b(PATH|VIRTUAL_ENV)\s*[:+?]?=", makefile):
        return ""
    rules = {name: (needs.split(), recipe) for name, needs, recipe in _RULE.findall(makefile)}

    def recipe_of(target: str) -> str:
        needs, recipe = rules.pop(target, ([], ""))
        return "".join(map(recipe_of, needs)) + re.sub(r"(?m)^\t[@+-]*", "", recipe)

    return "".join(map(recipe_of, targets))


def _words(command: str) -> list[str]:
    try:
        words = shlex.split(command, comments=True)
    except ValueError:
        return []
    while words and (re.match(r"\w+=", words[0]) or words[0] in ("env", "exec", "then", "do", "time")):
        del words[0]
    return words


def _installs_here(words: list[str], environ: Mapping[str, str]) -> bool:
    if not words or any(word.partition("=")[0] in _ELSEWHERE for word in words):
        return False
    program, is_active = PurePath(words[0]), bool(environ.get("VIRTUAL_ENV") or environ.get("CONDA_PREFIX"))
    if words[:2] == ["poetry", "install"]:
        return bool(environ.get("VIRTUAL_ENV")) and "--no-root" not in words
    if words[:2] == ["uv", "sync"]:
        return is_active and "--active" in words
    if words[:3] == ["uv", "pip", "install"]:
        return (is_active or "--system" in words) and _names_the_project(words)
    is_workspaces_own = "/" in words[0] and not words[0].startswith(("/", "~", "$HOME", "$VIRTUAL_ENV"))
    if is_workspaces_own or not _PYTHON.fullmatch(program.name):
        return False
    if words[1:2] == ["setup.py"]:
        return "develop" in words or "install" in words
    is_pip = program.name.startswith("pip") or words[1:3] == ["-m", "pip"]
    return is_pip and "install" in words and _names_the_project(words)


def _names_the_project(words: list[str]) -> bool:
    for before, word in pairwise(words):
        path = re.sub(r"^(--editable=|-e(?=\.))", "", word)
        is_local = before in ("-e", "--editable") and ":" not in word and not word.startswith(("/", "~"))
        if is_local or (before not in _TAKE_A_PATH and re.fullmatch(r"(\.|\$PWD)/?(\[.*\])?", path)):
            return True
    return False
