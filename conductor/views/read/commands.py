"""The commands that views print. Each works when it is pasted where the view was asked for."""

import math
import shlex
import sqlite3
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from conductor.folders import matching
from conductor.forge.records import PullRequest
from conductor.policy import budgets
from conductor.policy.failures.hints import Hint, Kind, kind_of, recovery_hints
from conductor.store.files import DATABASE, RunFiles
from conductor.store.flags import Flags
from conductor.store.queries import history, present
from conductor.store.queries.present import QuestionRow
from conductor.store.queries.reading import fact
from conductor.value import Value
from musician.states import CONDUCTOR, State

if TYPE_CHECKING:
    from conductor.workspace.repository import Repository


class NextSteps(Value):
    """What to do with the work on the branch."""

    commands: dict[str, str]  # by label
    merged: bool  # the base has all of it


class Commands(Value):
    name: str
    root: Path | None
    branch: str | None
    set_aside: str  # what --fresh added to its name, or nothing
    start: list[str]
    selector: list[str]  # the flags that pick this run
    way_there: str  # to the project, from outside it
    base_setting: str = "HEAD"

    @staticmethod
    def of(db: sqlite3.Connection, files: RunFiles) -> "Commands":
        settings, plan = fact(db, "settings") or {}, fact(db, "plan")
        label, flags = label_of(files), Flags.stored(db)
        suffix = fact(db, "set_aside") or ""
        if not label.endswith(suffix):  # --fresh was cut short before it renamed the run
            suffix = ""
        name = settings["name"] + suffix if settings else label
        root = Path(plan["root"]) if plan else None
        inside = root is None or _is_current(root)
        if not files.at_home or not inside or (root and not files.db.is_relative_to(root)):
            selector = ["--db", str(files.db)]
        else:
            selector = ["--run", label] if len(matching(files.db.parents[1], f"*/{DATABASE}")) > 1 else []
        return Commands(
            name,
            root,
            f"conductor/{name}" if settings.get("workspace") == "worktree" else None,
            suffix,
            flags.command if flags and not suffix else [],
            selector,
            "" if inside else f"cd {shlex.quote(str(root))} && ",
            settings.get("base", "HEAD"),
        )

    @cached_property
    def repository(self) -> "Repository | None":
        """None for a run that has no branch. The import waits until then, since live views never ask git."""
        if not self.root or not self.branch:
            return None
        from conductor.workspace.repository import Repository

        return Repository(self.root, self.name)

    def conductor(self, command: str, *words: str) -> str:
        return shlex.join(["conductor", command, *words, *self.selector])

    def about(self, command: str, task_id: str, *words: str) -> str:
        if task_id.startswith("-"):
            return f"{self.conductor(command)} -- {shlex.join([task_id, *words])}"
        return self.conductor(command, task_id, *words)

    @property
    def go_on(self) -> str | None:
        return self.way_there + shlex.join(self.start) if self.start else None

    def answer(self, db: sqlite3.Connection, question: QuestionRow) -> str:
        """The first choice. A budget needs a new sum: twice what was spent."""
        number = str(question["id"])
        flags = ["--question"] if present.state_of(db, number) else []  # a task has that number for its id
        if spent := budgets.SPENT.get(question["subject"]):
            flags += ["--note", str(math.ceil(2 * fact(db, "memory").get(spent, 0)))]
        return self.conductor("answer", number, question["choices"][0], *flags)

    def for_branch(self, repository: "Repository", pull: PullRequest | None) -> NextSteps:
        from conductor.workspace import base

        start, tip = base.foundation(repository, self.base_setting), repository.tip()
        if start == tip:
            return NextSteps({}, merged=False)
        onto, branch = base.find(repository, self.base_setting), shlex.quote(repository.branch)
        merged = onto is not None and base.has_work_of(repository, tip, onto.commit)
        commands = {"See the diff": f"git diff {start[:12]} {branch}"}
        if not merged:
            commands |= {
                "Ship it": self.conductor("ship"),
                "Merge it": f"git merge {branch}",
                "Update the pull request" if pull else "Open a pull request": self.conductor("pr"),
            }
        return NextSteps({label: self.way_there + command for label, command in commands.items()}, merged)

    def recovery(self, db: sqlite3.Connection, task_id: str) -> tuple[Kind, list[Hint]]:
        """For a task that failed for good, or for the whole run."""
        # What failed after a task had landed is the run's failure, and `--from` would do the task again.
        of_run = task_id == CONDUCTOR or present.state_of(db, task_id) == State.COMPLETE
        failure = history.last_failure(db, task_id, of_run=of_run)
        kind: Kind = kind_of(failure["name"], failure["type"]) if failure else "unknown"
        workspace = None if of_run else present.workspace_of(db, task_id)
        if not self.start:
            return kind, []
        kept = workspace if workspace and Path(workspace).is_dir() else None
        hints = recovery_hints(self.start, None if of_run else task_id, kind, kept)
        for hint in hints:
            if hint["type"] != "workspace":
                hint["command"] = self.way_there + hint["command"]
        return kind, hints


def label_of(files: RunFiles) -> str:
    """The part of its path that names a run."""
    return files.db.parent.name if files.at_home else files.db.name


def _is_current(root: Path) -> bool:
    """Whether a command that is typed here takes `root` for its project."""
    from conductor.plan.loading import project_root

    with suppress(OSError):  # the current folder may be gone
        return project_root(Path.cwd()) == root
    return False
