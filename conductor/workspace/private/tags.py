"""Brings the tags that a `run` task made to the user's repository."""

from pathlib import Path

from conductor.folders import matching
from conductor.workspace.git import list_refs
from conductor.workspace.private import history, own_git
from conductor.workspace.private.folder import Folder
from conductor.workspace.repository import Repository


def publish(folder: Folder, repository: Repository) -> None:
    """Only new ones: a tag that the user has is never moved."""
    if not own_git.is_sound(folder.git_dir) or not _may_have_new_tags(folder.git_dir):
        return
    given = folder.given_refs()
    taken = given.keys() | list_refs(repository.root, "refs/tags").keys()
    with history.reading(folder.git_dir, folder.lender) as read:
        tags = {name: target for name, target in read.tags().items() if name not in taken}
        read.hand_over(tags.values(), {folder.record.base, *given.values()})
    repository.update_refs(tags, expecting="")


def _may_have_new_tags(git_dir: Path) -> bool:
    """A new tag is a file of its own until git packs it, and git then gives `packed-refs` a heading."""
    packed = git_dir / "packed-refs"
    return bool(matching(git_dir, "refs/tags/*")) or (packed.is_file() and packed.read_bytes().startswith(b"#"))
