"""Tells when `setup` has to run again."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_MANIFEST = re.compile(
    r"(?:^|/)(?:[^/]*(?:\.lock|\.lockb|\.lockfile|[-.]lock\.(?:json|ya?ml|hcl)|\.gemspec|\.[cf]sproj|\.cabal)"
    r"|package\.json|npm-shrinkwrap\.json|pnpm-workspace\.yaml|deno\.jsonc?|\.npmrc|\.nvmrc|\.yarnrc\.yml"
    r"|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|pylock[^/]*\.toml|environment\.ya?ml|pixi\.toml|\.python-version"
    r"|[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements/[^/]*\.(?:txt|in)"
    r"|Cargo\.toml|rust-toolchain(?:\.toml)?|go\.(?:mod|sum|work)|Gemfile|composer\.json|mix\.exs|pubspec\.yaml"
    r"|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|libs\.versions\.toml|Package\.(?:swift|resolved)|Podfile"
    r"|conanfile\.(?:txt|py)|vcpkg\.json|\.tool-versions|\.?mise\.toml|\.gitmodules)$"
)


def recipe(worktree: Path, names: Iterable[str], commands: Sequence[str]) -> str:
    """A digest of the commands, the scripts that they name, and the manifests and lock files among `names`."""
    words = {word.removeprefix("./") for command in commands for word in re.findall(r"[\w./-]+", command)}
    scripts = {word for word in words if word.endswith((".sh", ".py", ".js")) or "/" in word}
    digest = hashlib.sha256(repr(list(commands)).encode())
    for name in sorted(name for name in names if name in scripts or _MANIFEST.search(name)):
        if (worktree / name).is_file():
            digest.update(ascii(name).encode() + hashlib.sha256((worktree / name).read_bytes()).digest())
    return digest.hexdigest()
