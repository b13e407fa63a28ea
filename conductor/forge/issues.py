"""Makes a plan of an issue. The plan is a file like any other, so the run keeps the words that it began with."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from conductor.forge.connecting import connect
from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge
from conductor.forge.records import Issue, Labelling
from conductor.forge.remote import Remote
from conductor.plan.keys import short_title
from conductor.plan.layers import Layers
from conductor.plan.model import Plan, Settings, Task
from conductor.plan.options import Options
from conductor.plan.problems import Problems, Prose
from conductor.plan.syntax import Document
from conductor.plan.writing import write_native
from conductor.policy import agents
from conductor.store.files import HOME, RunFiles
from conductor.words import plain
from conductor.workspace.repository import Repository


def name_of(number: int) -> str:
    return f"issue-{number}"


def layers_of(root: Path, options: Options, problems: Problems) -> Layers:
    """The settings that hold where there is no plan yet."""
    return Layers(Document("the issue", {}, problems), root, options.overrides, problems)


def settings_of(root: Path, options: Options) -> Settings:
    problems = Problems()
    settings = layers_of(root, options, problems).settings("issue", (), prose=True)
    problems.refuse()
    return settings


def plan_file(number: int, root: Path, options: Options, *, fresh: bool) -> Path:
    """Writes it, unless a run has begun with it."""
    name = name_of(number)
    path = root / HOME / ".issues" / f"{name}.yaml"
    if path.exists() and not fresh and Repository(root, name).ours():
        return path
    settings = settings_of(root, options)
    with closing(connect(root, settings.forge)) as forge:
        issue = forge.issue(number)
        if not issue.is_open:
            raise ForgeError(f"Issue {number} is closed. Open it again, or give another number.")
        if settings.issue_label and (doubt := doubt_about(forge, issue, forge.labelling(number, settings.issue_label))):
            raise ForgeError(doubt)
        default = forge.default_branch()
    title = " ".join(plain(issue.title).split())
    keys: dict[str, object] = {"name": name, "goal": title, "issue": number}
    if settings.pull_request == "none":
        keys["pull_request"] = "open"
    if settings.base == "HEAD":  # what happens to be checked out has nothing to do with the issue
        Remote(Repository(root, name)).fetch(default)
        keys["base"] = f"origin/{default}"
    words = f"# {title}\n\n{plain(issue.body).strip()}".strip()
    settings = settings.model_copy(update={**keys, "pull_request": "open"})
    draft = Plan(path, root, "native", settings, (Task(id=name, title=short_title(title), prompt=words),), own_keys=keys)
    _write(replace(draft, tasks=_split(draft, words, options)))
    return path


def doubt_about(forge: Forge, issue: Issue, labelling: Labelling | None) -> str | None:
    """Why its words cannot be taken for what someone who may write has asked for. The issue was read first."""
    if not labelling or not forge.may_write(labelling.by):
        return f"Issue {issue.number} is not run: nobody with write access gave it its label."
    if issue.updated_at > labelling.at and not forge.may_write(issue.author):
        return (
            f"Issue {issue.number} is not run: its author has no write access, and it may have been edited since it "
            "was labelled. Read it again, then take the label off and put it back."
        )
    return None


def _split(plan: Plan, words: str, options: Options) -> tuple[Task, ...]:
    """Only tasks are taken from the Copyist, and it can give them no command."""
    if not agents.for_role("copyist", None, plan.settings):
        return plan.tasks
    from conductor.copyist import copy_plan

    prose = Prose("", plan.path, words, plan.settings)
    return copy_plan(plan.path, plan.root, options, prose).tasks


def _write(plan: Plan) -> None:
    RunFiles.named(plan.root, plan.settings.name).create()  # which also has git ignore the folder
    plan.path.parent.mkdir(exist_ok=True)
    draft = plan.path.with_name(f".{os.getpid()}.yaml")
    write_native(plan, draft)
    draft.rename(plan.path)
