"""Makes the .git of a workspace, which its sessions may do anything with.

Its files are written as gitrepository-layout(5) describes them. Git's own commands take seconds for a few thousand
refs, and `clone --shared` would make the user's checkout the workspace's `origin`.
"""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from conductor.folders import matching
from conductor.workspace import files, locks
from conductor.workspace.git import OBJECT_ID, SYMBOLIC, git
from conductor.workspace.private.lender import COPIED_REFS, Lender

REPLAYS = ("rebase-merge", "rebase-apply", "sequencer")
_UNFINISHED = (*REPLAYS, "MERGE_HEAD", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "BISECT_START")
_COPIED_FILES = ("shallow", "info/exclude", "info/attributes")
_ALTERNATES = "objects/info/alternates"


def create(git_dir: Path, lender: Lender, refs: Mapping[str, str], head: str) -> None:
    """Replaces whatever was there, so that no stash, hook or setting reaches the next task."""
    files.delete(git_dir)
    for name in ("objects/info", "refs/heads", "refs/tags", "info", "hooks"):
        (git_dir / name).mkdir(parents=True)
    write_config(git_dir, lender, [*lender.settings, *_own_settings(git_dir, lender)])
    _write_refs(git_dir, {name: target for name, target in refs.items() if name.startswith(COPIED_REFS)})
    for name in _COPIED_FILES:
        if (lender.common_dir / name).is_file():
            shutil.copyfile(lender.common_dir / name, git_dir / name)
    if (lender.git_dir / "git-crypt").is_dir():  # without the keys, a musician's commits would hold plain text
        shutil.copytree(lender.git_dir / "git-crypt", git_dir / "git-crypt")
    write_ref(git_dir, "HEAD", head)
    borrow_objects(git_dir, lender)


def is_sound(git_dir: Path) -> bool:
    """False once a session has deleted it, damaged it or put a new repository in its place."""
    if git_dir.is_symlink() or not (git_dir / _ALTERNATES).is_file() or not (git_dir / "HEAD").is_file():
        return False
    head = (git_dir / "HEAD").read_text(errors="replace")
    return (git_dir / "refs").is_dir() and bool(head.startswith(SYMBOLIC) or OBJECT_ID.match(head))


def is_replaying(git_dir: Path) -> bool:
    """Whether a rebase or the like has commits still to apply, which the files therefore lack."""
    return any((git_dir / name).exists() for name in REPLAYS)


def borrow_objects(git_dir: Path, lender: Lender) -> None:
    line = f"{lender.common_dir}/objects\n"
    alternates = git_dir / _ALTERNATES
    if not alternates.is_file() or os.fsdecode(alternates.read_bytes()) != line:  # a session may be reading it
        _replace(alternates, line)


def refresh(git_dir: Path, lender: Lender, given: Iterable[str]) -> None:
    """Mends what has gone stale since the last session. `given` are the objects of the refs that were copied."""
    for lock in matching(git_dir, "**/*.lock"):
        locks.outwait(lock)
    _drop_pruned_refs(git_dir, lender, given)


def _drop_pruned_refs(git_dir: Path, lender: Lender, given: Iterable[str]) -> None:
    """A copied branch that the user has since deleted and pruned would break `git fetch` and `git log --all`."""
    answers = git(lender.root, "cat-file", "--batch-check", feed="".join(f"{target}\n" for target in given))
    pruned = tuple(line.split()[0] for line in answers.splitlines() if line.endswith(" missing"))
    packed = git_dir / "packed-refs"
    if pruned and packed.is_file():
        lines = os.fsdecode(packed.read_bytes()).splitlines(keepends=True)
        _replace(packed, "".join(line for line in lines if not line.startswith(pruned)))


def move_head(git_dir: Path, commit: str, run_branch: str) -> None:
    """Ends what was underway, and goes to the run's new tip. The musician's branches, stashes and settings stay."""
    for name in _UNFINISHED:
        files.delete(git_dir / name)
    write_ref(git_dir, "HEAD", commit)
    write_ref(git_dir, run_branch, commit)


def write_ref(git_dir: Path, name: str, target: str) -> None:
    (git_dir / name).parent.mkdir(parents=True, exist_ok=True)
    _replace(git_dir / name, f"{target}\n")


def write_config(git_dir: Path, lender: Lender, settings: Iterable[tuple[str, str]] = ()) -> None:
    lines = []
    for key, value in (*settings, *_format_of(lender)):
        section, _, rest = key.partition(".")
        subsection, has_subsection, name = rest.rpartition(".")
        heading = f"{section} {_quoted(subsection)}" if has_subsection else section
        lines.append(f"[{heading}]\n\t{name} = {_quoted(value)}\n")
    _replace(git_dir / "config", "".join(lines))


def _format_of(lender: Lender) -> list[tuple[str, str]]:
    if lender.object_format == "sha1":
        return [("core.repositoryformatversion", "0")]
    return [("core.repositoryformatversion", "1"), ("extensions.objectformat", lender.object_format)]


def _own_settings(git_dir: Path, lender: Lender) -> list[tuple[str, str]]:
    settings = [
        ("core.filemode", str(files.keeps_modes(git_dir)).lower()),
        ("core.logallrefupdates", "true"),  # the logs are how abandoned commits are found
        ("gc.auto", "0"),
        ("maintenance.auto", "false"),
    ]
    if lender.setting("core.hookspath").startswith(("/", "~", "..")):
        settings.append(("core.hookspath", str(git_dir / "hooks")))
    return settings


def _write_refs(git_dir: Path, refs: Mapping[str, str]) -> None:
    symbolic = {name for name, target in refs.items() if target.startswith(SYMBOLIC)}
    _replace(git_dir / "packed-refs", "".join(f"{refs[name]} {name}\n" for name in refs if name not in symbolic))
    for name in symbolic:
        write_ref(git_dir, name, refs[name])


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _replace(path: Path, text: str) -> None:
    """A link that a session left in the file's place is not written through."""
    path.unlink(missing_ok=True)
    path.write_bytes(os.fsencode(text))
