"""Reads what sessions did with a workspace's own .git.

Its settings and hooks could run programs as the daemon. So git is shown a stand-in: a git folder with Conductor's
settings, and the workspace's refs, logs, index and objects.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from conductor.folders import matching
from conductor.value import Value
from conductor.workspace.git import OBJECT_ID, fields, git, git_bytes, list_refs
from conductor.workspace.private import own_git
from conductor.workspace.private.lender import Lender

_LINKED = ("refs", "packed-refs", "objects", "shallow", "index", "sharedindex.*")


class Staged(Value):
    """How the musician's index differs from the one that it was given."""

    added: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    unmerged: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()  # by a sparse checkout, so their absence is no deletion


class History(Value):
    stand_in: Path
    lender: Lender

    def head(self) -> str:
        """Empty on a branch that has no commit yet, and if its commit is lost."""
        return self._git("rev-parse", "--verify", "--quiet", "HEAD^{commit}", ok=(0, 1, 128))

    def visited(self) -> set[str]:
        """The commits that HEAD has been at."""
        log = self.stand_in / ".git/logs/HEAD"  # git shows it only while HEAD is at a commit
        lines = log.read_text(errors="replace").split("\n") if log.exists() else []
        return {word for line in lines for word in line.split()[:2] if OBJECT_ID.fullmatch(word) and word.strip("0")}

    def tags(self) -> dict[str, str]:
        return list_refs(self.stand_in, "refs/tags")

    def is_published(self, commit: str) -> bool:
        return bool(self._git("for-each-ref", "--count=1", "--contains", commit, "refs/remotes"))

    def tree_of(self, commit: str) -> str:
        return self._git("rev-parse", f"{commit}^{{tree}}")

    def staged(self, given_tree: str) -> Staged:
        items = fields(self._git("diff-index", "--cached", "-z", "--name-status", "--no-renames", given_tree, "--"))
        changes = list(zip(items[::2], items[1::2], strict=True))

        def with_status(wanted: str) -> frozenset[str]:
            return frozenset(name for status, name in changes if status == wanted)

        tagged = fields(self._git("ls-files", "-z", "-t"))
        hidden = frozenset(line[2:] for line in tagged if line[0] == "S")
        return Staged(with_status("A"), with_status("D"), with_status("U"), hidden)

    def own_commits(self, given: Iterable[str]) -> set[str]:
        """The newest commit of each line of work that was made here: on a branch, in the stash, or abandoned."""
        options = ("--ignore-missing", "--parents", "--all", "--reflog", "--stdin")
        lines = [line.split() for line in self._git("rev-list", *options, feed=_excluding(given)).splitlines()]
        return {commit for commit, *_ in lines} - {parent for _, *parents in lines for parent in parents}

    def hand_over(self, objects: Collection[str], given: Iterable[str]) -> None:
        """Copies commits or tags, with all that they need, into the user's repository."""
        if not objects:
            return
        options = ("--ignore-missing", "--objects", "--missing=allow-any", "--stdin")
        needed = self._git("rev-list", *options, feed="".join(f"{name}\n" for name in objects) + _excluding(given))
        pack = git_bytes(self.stand_in, "pack-objects", "--quiet", "--local", "--stdout", feed=f"{needed}\n".lstrip())
        git(self.lender.root, "unpack-objects", "-q", "--strict", feed=pack)

    def _git(self, *args: str, feed: str = "", ok: tuple[int, ...] = (0,)) -> str:
        return git(self.stand_in, *args, feed=feed, ok=ok, env={"GIT_DIR": str(self.stand_in / ".git")})


def is_usable(git_dir: Path, lender: Lender) -> bool:
    """Whether the next session could commit there."""
    if not own_git.is_sound(git_dir):
        return False
    with reading(git_dir, lender) as read:
        return bool(read.head())


def may_have_moved(git_dir: Path) -> bool:
    """Whether a session may have committed. Most never do, and a look at the .git's files spares starting git."""
    return (git_dir / "logs").exists() or bool(matching(git_dir, "objects/??") or matching(git_dir, "objects/pack/*"))


@contextlib.contextmanager
def reading(git_dir: Path, lender: Lender) -> Iterator[History]:
    with tempfile.TemporaryDirectory(prefix="conductor-git-") as folder:
        stand_in = Path(folder, ".git")
        stand_in.mkdir()
        own_git.write_config(stand_in, lender)
        shutil.copyfile(git_dir / "HEAD", stand_in / "HEAD")
        for log in matching(git_dir, "logs/**"):  # git does not follow a link to these
            with contextlib.suppress(FileNotFoundError, IsADirectoryError):  # a musician may be at work
                (stand_in / log.relative_to(git_dir)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(log, stand_in / log.relative_to(git_dir))
        for pattern in _LINKED:
            for path in matching(git_dir, pattern):
                (stand_in / path.name).symlink_to(path)
        yield History(Path(folder), lender)


def _excluding(commits: Iterable[str]) -> str:
    return "".join(f"^{commit}\n" for commit in commits)
