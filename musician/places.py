"""Where ordinary tools write outside a project. It is worked out on the machine where the session runs."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple


class Place(NamedTuple):
    """A folder in which a program keeps its cache or its state."""

    variable: str  # which moves it
    usual: str  # under the home folder, where the variable is not set
    below: str = ""  # the part of it that is meant
    program: str = ""  # if one is named, a missing folder is made only where that program is installed

    def path(self, env: Mapping[str, str]) -> str:
        moved = env.get(self.variable, "").partition(os.pathsep)[0]
        if not os.path.isabs(moved) and not self.usual:
            return ""
        top = moved if os.path.isabs(moved) else f"{home(env)}/{self.usual}"
        return f"{top}/{self.below}" if self.below else top


_NEVER = "/"  # no program has this name, so the folder counts only if it exists
_CACHES = [
    Place("XDG_CACHE_HOME", ".cache"),
    Place("npm_config_cache", ".npm", program="npm"),
    Place("NPM_CONFIG_CACHE", ""),
    Place("XDG_DATA_HOME", ".local/share", "pnpm", program="pnpm"),
    Place("XDG_STATE_HOME", ".local/state", "pnpm", program=_NEVER),
    Place("PNPM_HOME", "", "store"),
    Place("YARN_GLOBAL_FOLDER", ".yarn/berry", program="yarn"),
    Place("YARN_CACHE_FOLDER", ""),
    Place("BUN_INSTALL", ".bun", "install/cache", program="bun"),
    Place("XDG_DATA_HOME", ".local/share", "uv", program="uv"),
    Place("UV_CACHE_DIR", ""),
    Place("UV_PYTHON_INSTALL_DIR", ""),
    Place("PIP_CACHE_DIR", ""),
    Place("CARGO_HOME", ".cargo", program="cargo"),
    Place("CARGO_TARGET_DIR", ""),
    Place("RUSTUP_HOME", ".rustup", program=_NEVER),
    Place("GOPATH", "go", "pkg", program="go"),  # the rest of it holds the user's own source and programs
    Place("GOMODCACHE", ""),
    Place("GOCACHE", ""),
    Place("MAVEN_USER_HOME", ".m2", program="java"),
    Place("GRADLE_USER_HOME", ".gradle", program="java"),
    Place("PLAYWRIGHT_BROWSERS_PATH", ""),
]
_CACHES_ON_MACOS = [Place("", "Library/Caches"), Place("", "Library/pnpm", program="pnpm")]


def home(env: Mapping[str, str]) -> str:
    return env.get("HOME") or os.path.expanduser("~")


def caches(env: Mapping[str, str]) -> Iterator[str]:
    """Makes those that are missing, since a session could not, and a rule needs a folder that exists."""
    for place in _CACHES + (_CACHES_ON_MACOS if sys.platform == "darwin" else []):
        if not (path := place.path(env)):
            continue
        if os.access(path, os.F_OK) or ((not place.program or _is_installed(place.program, env)) and _make(path)):
            yield path


def made(paths: Iterable[str], env: Mapping[str, str]) -> list[str]:
    """With a leading ~ spelt out. Those that are missing are made, as folders."""
    whole = (home(env) + path[1:] if path.startswith("~") else path for path in paths)
    return [path for path in whole if _make(path)]


def _make(folder: str) -> bool:
    """Whether the path exists now."""
    if not os.access(folder, os.F_OK):
        with suppress(OSError):
            os.makedirs(folder, 0o700)
    return os.access(folder, os.F_OK)


def _is_installed(program: str, env: Mapping[str, str]) -> bool:
    folders = env.get("PATH", os.defpath).split(os.pathsep)
    return program != _NEVER and any(os.access(f"{folder}/{program}", os.X_OK) for folder in folders)
