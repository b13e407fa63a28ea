"""What a change adds that belongs on no branch, and which ignored files look as if they did belong there."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from conductor.plan.graph import matches
from conductor.policy.landing.paths import is_named, is_source
from conductor.workspace.files import with_folders
from conductor.workspace.inspected import File, LeftOut

_DEPENDENCIES = re.compile(r"node_modules|bower_components|\.pnpm-store|\.eggs|\.terraform|\.?venv")
_CACHE = re.compile(
    r"__pycache__|\.(pytest|mypy|ruff)_cache|\.(tox|nox|hypothesis|gradle|turbo|parcel-cache|nyc_output)"
    r"|\.ipynb_checkpoints|.+\.egg-info"
)
_LEFT_BEHIND = re.compile(
    r"\.DS_Store|nohup\.out|\.coverage|\.eslintcache|(npm-debug|yarn-error)\.log|\..+\.sw[op]|.+\.py[co]"
    r"|.+_(BACKUP|BASE|LOCAL|REMOTE)_\d{3,}(\.\w+)?"
)
_MARKS = {"pyvenv.cfg": "a virtual environment", "CACHEDIR.TAG": "a cache"}
_FIXTURES = re.compile(r"(^|/)_*(fixtures?|testdata|test-data)_*/")
# Folders that people ignore on purpose.
_OUTPUT = re.compile(
    r"\..*|_?(build|dist|out|output|site)([-_].*)?|target|bin|obj|coverage|htmlcov|public|static|storybook-static"
    r"|_*gen(erated)?_*|vendor|deps|third_party|Pods|env|tmp|temp|scratch|logs?|cache|.*-(report|results)"
)
_GENERATED_OR_LOCAL = re.compile(
    r"_pb2|\.(pb|min|bundle|d|g)\.|(^|[._-])(gen|generated|version|local|secrets?|scratch|te?mp)[._-]|^\."
)


def left_out(
    files: Sequence[File],
    base: Collection[str],
    links: Mapping[str, str],
    worktrees: Collection[str],
    allowed: Sequence[str],
) -> dict[str, LeftOut]:
    """The files to leave out, each with what it is part of. `base` are the paths that the change began with."""
    added = [file.path for file in files if file.moved_from or not file.old]
    folders = with_folders(posixpath.dirname(path) for path in added) - {""}
    marked = {posixpath.dirname(path): _MARKS[name] for path in added if (name := posixpath.basename(path)) in _MARKS}
    marked |= dict.fromkeys(worktrees, "a linked worktree")
    junk_folders = {folder: what for folder in folders if (what := marked.get(folder) or _folder_is(folder))}
    if junk_folders:  # one that the project keeps is no junk there
        junk_folders = {folder: junk_folders[folder] for folder in junk_folders.keys() - with_folders(base)}

    found = {}
    for path in added:
        outermost = min(with_folders([path]) & junk_folders.keys(), key=len, default=None) if junk_folders else None
        if outermost:
            found[path] = LeftOut(outermost, junk_folders[outermost])
        elif _is_left_behind(path, base):
            found[path] = LeftOut(path, "what a tool left behind")
    found = {path: part for path, part in found.items() if not _FIXTURES.search(part.path)}
    for path, target in links.items():
        if path not in found and _leaves(path, target):
            found[path] = LeftOut(path, "a link that leaves the repository")
    return {path: part for path, part in found.items() if not _is_allowed(path, part, allowed)}


def _folder_is(folder: str) -> str:
    name = posixpath.basename(folder)
    if _DEPENDENCIES.fullmatch(name) and name != "venv":  # that may be a package; a real one has its pyvenv.cfg
        return "a folder of dependencies"
    return "a cache" if _CACHE.fullmatch(name) else ""


def _is_left_behind(path: str, base: Collection[str]) -> bool:
    original, suffix = posixpath.splitext(path)
    return bool(_LEFT_BEHIND.fullmatch(posixpath.basename(path))) or (suffix in (".orig", ".rej") and original in base)


def _leaves(path: str, target: str) -> bool:
    reached = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return reached.split("/")[0] in ("", "..")


def _is_allowed(path: str, part: LeftOut, allowed: Sequence[str]) -> bool:
    """By its name, or by a glob that stays inside the folder."""
    inside = [glob for glob in allowed if f"{posixpath.normpath(glob)}/".startswith(f"{part.path}/")]
    return is_named(path, allowed) or matches(inside, path)


def may_hold_sources(name: str) -> bool:
    """Whether an untracked folder of this name is worth searching for source files."""
    return not (_OUTPUT.fullmatch(name) or _DEPENDENCIES.fullmatch(name) or _CACHE.fullmatch(name))


def lost_sources(untracked: Iterable[str], tracked: Collection[str]) -> list[str]:
    """The untracked source files that look written by hand, and not generated."""
    sources = [
        path for path in untracked if is_source(path) and not _GENERATED_OR_LOCAL.search(posixpath.basename(path))
    ]
    if not sources:
        return []
    # A compiler writes a.js beside a.ts, or lib/x/a.js for src/x/a.ts.
    originals = [posixpath.splitext(path)[0] for path in tracked if is_source(path)]
    compiled = {*originals, *(other for stem in originals for other in _in_any_folder(stem))}
    stems = ((path, posixpath.splitext(path)[0]) for path in sources)
    return [path for path, stem in stems if compiled.isdisjoint([stem, *_in_any_folder(stem)])]


def _in_any_folder(stem: str) -> list[str]:
    """The path once for each of its folders, with that folder replaced by `*`."""
    parts = stem.split("/")
    return ["/".join([*parts[:index], "*", *parts[index + 1 :]]) for index in range(len(parts) - 1)]
