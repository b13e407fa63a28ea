"""Fills a worktree's submodules, and finds work inside them, which no commit of the project can hold."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path

from conductor.workspace import trees
from conductor.workspace.git import GitError, fields, git


def among(entries: Mapping[str, str]) -> dict[str, str]:
    """The commit of each submodule."""
    return {name: entry[7:] for name, entry in entries.items() if entry.startswith(trees.SUBMODULE)}


def declared(folder: Path) -> dict[str, str]:
    """For each path in .gitmodules, the section of settings that is about it."""
    if not (folder / ".gitmodules").is_file():
        return {}
    listing = git(folder, "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$", ok=(0, 1))
    return {path: key.removesuffix(".path") for key, _, path in (item.partition("\n") for item in fields(listing))}


def check_out(folder: Path, original: Path, entries: Mapping[str, str]) -> set[str]:
    """Puts every submodule, at any depth, at its commit. Returns the paths that they track, and their .git."""
    tracked = set()
    for name, commit in among(entries).items():
        module = folder / name
        if _from_nearby(module, original / name, commit) or _from_remote(folder, original, name):
            inner = trees.entries_of(module, commit)
            tracked |= {f"{name}/{path}" for path in (".git", *inner, *check_out(module, original / name, inner))}
    return tracked


def _from_nearby(module: Path, original: Path, commit: str) -> bool:
    """The user's own copy needs no network and no login, and has the commits that they have not pushed."""
    local = ("-c", "protocol.file.allow=always")
    if not (module / ".git").exists():
        if not (original / ".git").exists() or any(module.iterdir()):
            return False
        git(module, *local, "clone", "--quiet", "--origin=origin", "--no-checkout", str(original), ".")
        if url := git(original, "config", "remote.origin.url", ok=(0, 1)):
            git(module, "config", "remote.origin.url", url)
    own = {"GIT_DIR": ".git"}  # if that is damaged, git must not look further up
    with contextlib.suppress(GitError):
        if not git(module, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}", env=own, ok=(0, 1)):
            git(module, *local, "fetch", "--quiet", "--no-recurse-submodules", str(original), commit, env=own)
        git(module, "checkout", "--quiet", "--force", "--detach", commit, env=own)
        return True
    return False


def _from_remote(folder: Path, original: Path, name: str) -> bool:
    """False if the project gives no address for it, or says not to fetch it."""
    section = declared(folder).get(name)

    def setting(key: str) -> str:
        return git(folder, "config", key, ok=(0, 1)) or git(folder, "config", "--file=.gitmodules", key, ok=(0, 1))

    if not section or setting(f"{section}.update") == "none" or not (url := setting(f"{section}.url")):
        return False
    if url.startswith(("./", "../")):
        address = (setting("remote.origin.url") or str(original)).rstrip("/") + "/"
        while step := re.match(r"\.\.?/", url):
            address = re.sub(r"[^/:]+/$", "", address) if step[0] == "../" else address
            url = url[step.end() :]
        url = address + url
    # `--init` would write these into the user's own settings.
    options = ("-c", f"{section}.url={url}", "-c", f"{section}.active=true")
    git(folder, *options, "submodule", "update", "--force", "--checkout", "--", name)
    return True


def holds_work(module: Path, expected: str | None) -> bool:
    """Whether it has edits, or is at a commit that nobody else could fetch."""
    if not (module / ".git").exists():
        return False
    if git(module, "status", "--porcelain", "--untracked-files=normal"):
        return True
    head = git(module, "rev-parse", "HEAD")
    return head != expected and not git(module, "for-each-ref", "--count=1", "--contains", head, "refs/remotes")


def store_files(module: Path, git_dir: Path) -> str:
    """Writes a submodule's files as a tree of the project's own repository."""
    with trees.scratch_index() as index:
        env = {**index, "GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(module)}
        git(module, "add", "--all", env=env)
        return git(module, "write-tree", env=env)


def restore_files(module: Path, git_dir: Path, tree: str) -> None:
    module.mkdir(parents=True, exist_ok=True)
    before = store_files(module, git_dir)
    with trees.scratch_index() as index:
        env = {**index, "GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(module)}
        git(module, "read-tree", before, env=env)
        git(module, "read-tree", "--reset", "-u", tree, env=env)
