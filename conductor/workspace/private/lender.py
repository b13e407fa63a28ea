"""A repository of the user's, as the source of a workspace's objects, refs and settings."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from conductor.workspace.git import fields, git, list_refs

COPIED_REFS = ("refs/heads", "refs/tags", "refs/remotes", "refs/notes", "refs/replace")
# These describe the user's own checkout, or would make git in a workspace reach outside it.
_NOT_COPIED = re.compile(
    r"(extensions|include|includeif|hook|maintenance|index|safe)\..*|lfs\.storage"
    r"|core\.(repositoryformatversion|bare|worktree|sparsecheckout.*|fsmonitor|splitindex|sharedrepository)"
)


@dataclass
class Lender:
    root: Path
    git_dir: Path  # of that checkout, which may be a linked one
    common_dir: Path
    object_format: str
    settings: list[tuple[str, str]]

    @classmethod
    def at(cls, root: Path) -> Self:
        questions = ("--path-format=absolute", "--git-dir", "--git-common-dir", "--show-object-format")
        git_dir, common_dir, object_format = git(root, "rev-parse", *questions).rsplit("\n", 2)
        return cls(root, Path(git_dir), Path(common_dir), object_format, _settings_in_effect(root))

    def refs(self) -> dict[str, str]:
        return list_refs(self.root, *COPIED_REFS)

    def setting(self, key: str) -> str:
        return dict(self.settings).get(key, "")

    def has_commit(self, commit: str) -> bool:
        return bool(git(self.root, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}", ok=(0, 1)))


def _settings_in_effect(root: Path) -> list[tuple[str, str]]:
    """The user's git settings, global ones too, since `includeIf gitdir:` would not find those from a workspace."""
    items = fields(git(root, "config", "--list", "-z", "--show-scope"))
    settings = []
    for scope, item in zip(items[::2], items[1::2], strict=True):
        key, has_value, value = item.partition("\n")
        if scope not in ("system", "command") and not _NOT_COPIED.fullmatch(key):
            settings.append((key, value if has_value else "true"))
    return settings
