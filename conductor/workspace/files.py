"""Lists, copies and deletes the files of a workspace. No symbolic link is ever followed out of it."""

import contextlib
import itertools
import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

from conductor.workspace.git import GitError, fields, git

_PRIVATE = (".git", ".conductor")


def listing(root: Path, closed: Collection[str] = (".git",), *, unlock: bool = False) -> set[str]:
    """Every file and folder below the root, but not what is inside those in `closed`.

    `unlock` makes read-only folders writable on the way.
    """
    found, folders = set(), [""]
    while folders:
        folder = folders.pop()
        if unlock and not os.access(root / folder, os.R_OK | os.W_OK | os.X_OK):
            with contextlib.suppress(PermissionError):
                (root / folder).chmod(0o755)
        with contextlib.suppress(PermissionError, FileNotFoundError), os.scandir(f"{root}/{folder}") as entries:
            for entry in entries:
                found.add(name := folder + entry.name)
                if entry.is_dir(follow_symlinks=False) and name not in closed:
                    folders.append(f"{name}/")
    return found


def with_folders(names: Iterable[str]) -> set[str]:
    found = set(names)
    level = found
    while level := {name.rpartition("/")[0] for name in level} - {""}:
        found |= level
    return found


def strangers(root: Path, present: set[str], wanted: Iterable[str]) -> set[str]:
    """Those of a workspace's files and folders that are not wanted, and hold nothing that is."""
    known = with_folders(wanted)
    if not (root / ".GIT").exists():
        return present - known
    folded = {name.casefold() for name in known}  # this file system ignores letter case
    return {name for name in present - known if name.casefold() not in folded}


def delete(path: Path) -> None:
    """Removes a file or a folder, read-only or not, if it is there."""
    if not os.path.lexists(path):
        return
    if not os.access(path.parent, os.W_OK):
        path.parent.chmod(0o755)
    if path.is_symlink() or not path.is_dir():
        path.unlink()
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        path.chmod(0o700)
        for child in list(path.iterdir()):
            delete(child)
        path.rmdir()


def is_behind_link(root: Path, name: str) -> bool:
    return any(os.path.islink(root / folder) for folder in with_folders([name]) - {name})


@lru_cache(maxsize=64)
def keeps_modes(folder: Path) -> bool:
    """Whether its file system stores the executable bit. Those that do not show it on every file, or on none."""
    with tempfile.NamedTemporaryFile(prefix="probe-", dir=folder) as probe, contextlib.suppress(OSError):
        before = os.stat(probe.name).st_mode
        os.chmod(probe.name, before ^ stat.S_IXUSR)
        return os.stat(probe.name).st_mode != before
    return False


def set_aside(path: Path) -> None:
    """Moves a folder that may hold someone's only copy of something out of the way."""
    names = (path.with_name(f"{path.name}.broken-{number}") for number in itertools.count(1))
    path.rename(next(name for name in names if not name.exists()))


def copy(source: Path, target: Path, name: str, *, follow: bool = False) -> None:
    """Copies one file between two roots, unless a file or a link stands where its folder would be."""
    for folder in (target / parent for parent in reversed(Path(name).parents[:-1])):
        if folder.is_symlink() or folder.is_file():
            return
        folder.mkdir(exist_ok=True)
    delete(target / name)
    shutil.copy2(source / name, target / name, follow_symlinks=follow)


def throwaway_copy(source: Path, target: Path) -> None:
    """Copies a workspace, without .git, .conductor and ignored files, for an agent that must not change it."""
    names = _visible(source)
    target.mkdir(parents=True, exist_ok=True)
    inside = os.path.relpath(target.resolve(), source.resolve()) + "/"
    for name in names:
        path = source / name
        if name.startswith(inside) or any(part in _PRIVATE for part in name.split("/")):
            continue
        with contextlib.suppress(FileNotFoundError):  # a musician may be at work
            if path.is_symlink():
                # A link that led back to the original would let the agent write there.
                real = Path(os.path.realpath(path))
                if real.is_relative_to(source.resolve()):
                    (target / name).parent.mkdir(parents=True, exist_ok=True)
                    delete(target / name)
                    (target / name).symlink_to(os.path.relpath(real, path.parent.resolve()))
            elif path.is_file():
                copy(source, target, name)
            elif path.is_dir() and (path / ".git").exists():
                throwaway_copy(path, target / name)


def _visible(source: Path) -> list[str]:
    command = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    with contextlib.suppress(GitError):
        if names := fields(git(source, *command)):
            return names
    # Outside a repository, an empty one lets git read the .gitignore files all the same.
    with contextlib.suppress(GitError), tempfile.TemporaryDirectory() as empty:
        git(Path(empty), "init", "--quiet", "--template=")
        return fields(git(source, *command, env={"GIT_DIR": f"{empty}/.git", "GIT_WORK_TREE": "."}))
    return sorted(listing(source, _PRIVATE))
