"""A project in a scratch repository, with one run on it."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from conductor.workspace import candidates, commits
from conductor.workspace.change import Candidate
from conductor.workspace.private.workspaces import PrivateWorkspaces
from conductor.workspace.repository import Repository

LINES = "".join(f"line {number}\n" for number in range(20))


def sh(folder, script):
    done = subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True, input="")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@dataclass
class Project:
    root: Path
    repository: Repository
    workspaces: PrivateWorkspaces

    @classmethod
    def start(cls, root, **settings):
        repository = Repository(root, "run")
        repository.create_branch("HEAD")
        return cls(root, repository, PrivateWorkspaces(repository, root.parent / "state folder", **settings))

    def path(self, slot):
        return self.root.parent / "state folder" / slot

    def open(self, task, slot=None, *, catch_up=False):
        return self.workspaces.open_for_task(task, self.path(slot or task), catch_up=catch_up)

    def save(self, task, slot=None):
        return self.workspaces.save(task, self.path(slot or task))

    def work(self, task, script, slot=None):
        self.open(task, slot)
        sh(self.path(slot or task), script)
        return self.save(task, slot)

    def stack(self, task, change, onto=None, *, subject="Do it", note="", **options):
        return candidates.stack(
            self.repository, change, onto, commits.message(self.repository, subject, task, note=note), **options
        )

    def landings(self):
        return {landing.task_id: landing for landing in commits.landings(self.repository)}

    def land(self, task, change, **options):
        candidate = self.stack(task, change, **options)
        assert isinstance(candidate, Candidate), candidate
        assert self.repository.advance(candidate.parent, candidate.commit)
        self.workspaces.finish(task, self.path(task))
        return candidate

    def landed(self, name):
        return sh(self.root, f"git show 'conductor/run:{name}'")

    def history(self, task):
        """Every change that the task's ref keeps reachable."""
        return sh(self.root, f"git log -p -m {self.repository.saved(task)}")
