"""A run's branches on `origin`. Git reaches it as it does for the user: with their credentials, settings and hooks.

refs/conductor/<name>/pushed/<branch>    the commit that was last pushed
refs/conductor/<name>/pushing/<branch>   one that was about to be, in case a kill came before that was noted
"""

import os
import re
import signal
import subprocess
from contextlib import suppress

from conductor.forge.errors import ForgeError
from conductor.sessions.jobs import UNATTENDED
from conductor.words import plain
from conductor.workspace import base
from conductor.workspace.git import TIMEOUT, without_repository
from conductor.workspace.naming import ref_part
from conductor.workspace.repository import Repository

_HEADS, _TRACKING = "refs/heads/", "refs/remotes/origin/"
_PASSES = re.compile(
    r"Could not resolve|Failed to connect|Connection (refused|reset|closed)|timed out|is unreachable|Empty reply"
    r"|(returned error:|HTTP) (5\d\d|429)|cannot lock ref"
)


class Remote:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def head(self, branch: str) -> str:
        """Empty if origin has no such branch."""
        lines = self._git("ls-remote", "origin", _HEADS + branch).splitlines()
        return next((line.split()[0] for line in lines if line.split()[1] == _HEADS + branch), "")

    def fetch(self, branch: str) -> str:
        """Returns its commit."""
        quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--recurse-submodules=no")
        self._git("fetch", *quietly, "origin", f"+{_HEADS}{branch}:{_TRACKING}{branch}")
        return self._repository.target(_TRACKING + branch)

    def name_of(self, branch: base.BaseBranch) -> str:
        """What origin calls it."""
        ref = (base.upstream_of(self._repository, branch) or branch).ref
        return ref.removeprefix(_HEADS) if ref.startswith(_HEADS) else ref.split("/", 3)[-1]

    def refresh_base(self, setting: str) -> None:
        """Opens no connection for a run that uses no forge."""
        found = base.find(self._repository, setting) if self._repository.uses_forge() else None
        if found and found.ref.startswith(_TRACKING):
            self.fetch(found.ref.removeprefix(_TRACKING))

    def has_pushed(self, branch: str) -> bool:
        return any(map(self._repository.target, self._notes_of(branch)))

    def push(self, branch: str, commit: str) -> None:
        """Only a branch other than the run's own is forced, and only over what this run has pushed there."""
        repository, (pushed, pushing) = self._repository, self._notes_of(branch)
        there, lease = self.head(branch), []
        if there and not repository.contains(there, commit):
            if branch == repository.branch or there not in map(repository.target, (pushed, pushing)):
                self.fetch(branch)
                raise ForgeError(self._diverged(branch))
            lease = [f"--force-with-lease={_HEADS}{branch}:{there}"]
            repository.update_refs({pushed: there})
        if there != commit:
            repository.update_refs({pushing: commit})
            alone = ("--no-follow-tags", "--recurse-submodules=no")
            self._git("push", "--quiet", *alone, *lease, "origin", f"{commit}:{_HEADS}{branch}")
        repository.update_refs({pushed: commit})

    def _diverged(self, branch: str) -> str:
        is_own = branch == self._repository.branch
        cure = f"Merge them: conductor sync --base origin/{branch}" if is_own else "Ship with another --branch."
        return (
            f"{branch} was not pushed, since origin has commits on it that are not this run's. {cure}\n"
            f"If they are of no more use: git push origin --delete {branch}"
        )

    def _notes_of(self, branch: str) -> list[str]:
        return [f"{self._repository.namespace}/{kind}/{ref_part(branch)}" for kind in ("pushed", "pushing")]

    def _git(self, *words: str) -> str:
        """Not Conductor's usual git, which runs no hooks: `pre-push` may guard the remote, and uploads LFS files."""
        root = self._repository.root
        with subprocess.Popen(
            ["git", *words],
            cwd=root,
            env=without_repository(os.environ) | UNATTENDED | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,  # so that ssh finds no terminal to ask on
        ) as process:
            try:
                output, complaint = process.communicate(timeout=TIMEOUT)
            except subprocess.TimeoutExpired:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise ForgeError(f"`git {words[0]}` did not finish in {TIMEOUT:g} seconds.", "outage") from None
        if not process.returncode:
            return output
        said = re.sub(r"://[^/\s]*@", "://", plain(output + complaint)).strip()[-2000:]
        if _PASSES.search(said):
            raise ForgeError(f"`git {words[0]}` did not get through to origin:\n{said}", "outage")
        raise ForgeError(f"`git {words[0]}` was refused. It must work in {root} with no prompt.\n{said}")
