"""Fills a workspace's submodules, and finds work inside them, which no commit of the project can hold.

Each is treated like the workspace itself: filled and read from outside, with a .git of its own that borrows objects.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from conductor.value import Value
from conductor.workspace import files, locks, trees
from conductor.workspace.git import fields, git
from conductor.workspace.private import history, own_git
from conductor.workspace.private.folder import Folder
from conductor.workspace.private.lender import Lender
from conductor.workspace.private.outside import Outside

_CLONES = "submodules"  # beside the records: clones of those that the user has no copy of


class _Module(Value):
    name: str  # its path in the workspace
    commit: str
    lender: Lender
    outside: Outside

    @property
    def entries(self) -> Mapping[str, str]:
        return trees.entries_of(self.lender.root, self.commit)


def paths_in(folder: Folder) -> set[str]:
    """The folders that are submodules, rather than repositories that a musician happened to make."""
    return {*_declared(folder.path), *_commits(trees.entries_of(folder.lender.root, folder.record.tree))}


def check_out(folder: Folder, entries: Mapping[str, str]) -> set[str]:
    """Puts every submodule, at any depth, at its commit. Returns the paths that they track, and their .git."""
    tracked = set()
    for module in _walk(folder, "", folder.lender, entries):
        git_dir = module.outside.path / ".git"
        module.outside.check_out(module.commit)
        own_git.create(git_dir, module.lender, module.lender.refs(), module.commit)
        shutil.copy2(module.outside.index, git_dir / "index")
        tracked |= {f"{module.name}/{path}" for path in (".git", *module.entries)}
    return tracked


def work_in(folder: Folder, base: str, tree: str) -> dict[str, str]:
    """For each submodule of `tree` that holds work, its files as a tree of the project's own repository."""
    root, found = folder.lender.root, {}
    if not paths_in(folder):
        return {}
    before, now = _commits(trees.entries_of(root, base)), _commits(trees.entries_of(root, tree))
    given = list(_walk(folder, "", folder.lender, trees.entries_of(root, folder.record.tree)))
    for name, commit in now.items():
        modules = [module for module in given if f"{module.name}/".startswith(f"{name}/")]
        if any(map(_holds_work, modules)) if modules else _is_new_work(folder, name, commit, before.get(name)):
            found[name] = _in_project(folder, name).store(_empty_tree(root)).tree
    return {name: stored for name, stored in found.items() if stored != folder.record.made_in_submodules.get(name)}


def restore_files(folder: Folder, name: str, tree: str) -> None:
    """Puts back what `work_in` found."""
    (folder.path / name).mkdir(parents=True, exist_ok=True)
    outside = _in_project(folder, name)
    present = outside.store(_empty_tree(folder.lender.root)).tree
    with outside.draft(empty=True) as draft:
        draft.check_out(tree, replacing=present)


def _holds_work(module: _Module) -> bool:
    """Whether it has edits, or is at a commit that nobody else could fetch."""
    git_dir = module.outside.path / ".git"
    if not module.outside.path.is_dir() or not os.listdir(module.outside.path):
        return False
    stored = module.outside.store(module.commit, submodules=_commits(module.entries)).tree
    if not own_git.is_sound(git_dir):
        return bool(trees.differences(module.lender.root, module.commit, stored))
    with history.reading(git_dir, module.lender) as read:
        head = read.head()
        return not head or stored != read.tree_of(head) or (head != module.commit and not read.is_published(head))


def _is_new_work(folder: Folder, name: str, commit: str, before: str | None) -> bool:
    """For one that Conductor did not fill, as after `git submodule add`."""
    git_dir = folder.path / name / ".git"
    if git_dir.is_file():
        git_dir = git_dir.parent / os.fsdecode(git_dir.read_bytes()).removeprefix("gitdir: ").rstrip("\n")
    if not (git_dir / "HEAD").is_file():
        return False
    with history.reading(git_dir, folder.lender) as read:
        outside = Outside(read.stand_in / ".git", folder.path / name, read.stand_in / "index")
        stored = outside.store(commit, submodules=_declared(folder.path / name)).tree
        return stored != read.tree_of(commit) or (commit != before and not read.is_published(commit))


def _walk(folder: Folder, prefix: str, parent: Lender, entries: Mapping[str, str]) -> Iterator[_Module]:
    """The submodules that can be fetched, each before the ones inside it."""
    for path, commit in _commits(entries).items():
        name = prefix + path
        if lender := _users_copy(folder, name, commit) or _clone(folder, prefix, path, parent, commit):
            outside = Outside(lender.git_dir, folder.path / name, folder.records / f"index-{_digest(name)}")
            module = _Module(name, commit, lender, outside)
            yield module
            yield from _walk(folder, f"{name}/", lender, module.entries)


def _users_copy(folder: Folder, name: str, commit: str) -> Lender | None:
    """The user's own clone of a submodule. It needs no network or login, and has their unpushed commits."""
    if not (folder.lender.root / name / ".git").exists():
        return None
    lender = Lender.at(folder.lender.root / name)
    return lender if lender.has_commit(commit) else None


def _clone(folder: Folder, prefix: str, path: str, parent: Lender, commit: str) -> Lender | None:
    """None if the project gives no address for it, or says not to fetch it."""
    url = _address(folder.path / prefix, path, parent)
    if not url:
        return None
    clones = folder.records.parent / _CLONES
    clones.mkdir(exist_ok=True)
    clone, draft = clones / _digest(url), clones / "draft"
    untrusted = {"GIT_PROTOCOL_FROM_USER": "0"}  # as `git submodule` treats an address
    with locks.exclusive(clones):
        if not clone.exists():
            files.delete(draft)
            git(clones, "clone", "--quiet", "--origin=origin", "--no-checkout", "--", url, str(draft), env=untrusted)
            draft.rename(clone)
        lender = Lender.at(clone)
        for wanted in ((), (commit,)):  # not every server gives a commit by its id
            if not lender.has_commit(commit):
                git(clone, "fetch", "--quiet", "--no-recurse-submodules", "origin", *wanted, env=untrusted)
    return lender


def _address(holder: Path, path: str, parent: Lender) -> str:
    section, declared = _declared(holder).get(path), _gitmodules(holder)

    def setting(key: str) -> str:
        return parent.setting(f"{section}.{key}") or declared.get(f"{section}.{key}", "")

    url = setting("url") if section and setting("update") != "none" else ""
    if not url.startswith(("./", "../")):
        return url
    address = (parent.setting("remote.origin.url") or str(parent.root)).rstrip("/") + "/"
    while step := re.match(r"\.\.?/", url):
        address = re.sub(r"[^/:]+/$", "", address) if step[0] == "../" else address
        url = url[step.end() :]
    return address + url


def _declared(holder: Path) -> dict[str, str]:
    """For each path in .gitmodules, the section of settings that is about it."""
    return {path: key.removesuffix(".path") for key, path in _gitmodules(holder).items() if key.endswith(".path")}


def _gitmodules(holder: Path) -> dict[str, str]:
    if not (holder / ".gitmodules").is_file():
        return {}
    listing = git(Path("/"), "config", "-z", "--list", "--file", str(holder / ".gitmodules"), ok=(0, 128))
    return {key: value for key, _, value in (item.partition("\n") for item in fields(listing))}


def _commits(entries: Mapping[str, str]) -> dict[str, str]:
    return {name: entry[7:] for name, entry in entries.items() if entry.startswith(trees.SUBMODULE)}


def _in_project(folder: Folder, name: str) -> Outside:
    return Outside(folder.lender.git_dir, folder.path / name, folder.records / "index-empty")


def _empty_tree(root: Path) -> str:
    return git(root, "mktree")


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
