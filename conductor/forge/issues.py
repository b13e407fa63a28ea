"""Makes a plan of an issue. The plan is a file like any other, so the run keeps the words that it began with."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from conductor.copyist import Planner, digest_of
from conductor.forge.connecting import connect
from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge
from conductor.forge.records import Issue, Labelling
from conductor.forge.remote import Remote
from conductor.plan.drafts import Draft
from conductor.plan.keys import short_title
from conductor.plan.layers import Layers
from conductor.plan.model import Settings
from conductor.plan.options import Options
from conductor.plan.problems import Problems
from conductor.plan.syntax import Document
from conductor.plan.writing import as_yaml
from conductor.policy.landing.summaries import harmless
from conductor.store.files import HOME, RunFiles
from conductor.value import Value
from conductor.words import plain
from conductor.workspace.repository import Repository


class IssuePlan(Value):
    path: Path
    notices: tuple[str, ...] = ()
    cost: tuple[float, int] = (0, 0)  # the Copyist's dollars and tokens


def name_of(number: int) -> str:
    return f"issue-{number}"


def settings_of(root: Path, options: Options) -> Settings:
    """The settings from config files and flags, which hold where there is no plan yet."""
    problems = Problems()
    layers = Layers(Document("the issue", {}, problems), root, options.overrides, problems)
    settings = layers.settings("issue", (), prose=True)
    problems.refuse()
    return settings


def plan_of(number: int, root: Path, options: Options, *, fresh: bool) -> IssuePlan:
    """Writes the file, unless a run has begun with it."""
    name = name_of(number)
    path, repository = root / HOME / ".issues" / f"{name}.yaml", Repository(root, name)
    settings = settings_of(root, options)
    if path.exists() and not fresh and repository.target(repository.marker_ref):
        return IssuePlan(path)
    with closing(connect(root, settings.forge)) as forge:
        default, issue = forge.default_branch(), _issue_to_run(forge, number, settings.issue_label)
    keys: dict[str, object] = {"name": name, "issue": number}
    if settings.pull_request == "none":
        keys["pull_request"] = "open"
    if settings.base == "HEAD":  # what happens to be checked out has nothing to do with the issue
        Remote(repository).fetch(default)
        keys["base"] = f"origin/{default}"

    title = " ".join(plain(issue.title).split())
    words = f"{title}\n\n{plain(issue.body)}".strip()
    notice = f"issue {number}, by {issue.author}: {title}"
    # `serve` repeats a start that was refused, as for a check that fails on the base. The Copyist is paid only once.
    heading = f"# Made from the issue's words, whose digest is {digest_of(repr((words, keys)))[:16]}.\n"
    if path.exists() and not fresh and path.read_text("utf-8", "replace").startswith(heading):
        return IssuePlan(path, (notice,))
    # With `issue` set, the Copyist does not get the token either.
    planner = Planner(
        words, path, root, replace(options, overrides=(*options.overrides, f"issue={number}")), with_commands=False
    )
    one_task = Draft({"goal": title, "tasks": [{"id": name, "title": short_title(title), "prompt": words}]})
    draft = planner.draft() if planner.copyist.chain else one_task
    # A title becomes a commit's subject, which could close other issues.
    tasks = [{**task, "title": harmless(task.get("title", ""))} for task in draft.keys["tasks"]]
    _write(path, heading + as_yaml({**keys, **draft.keys, "tasks": tasks}), RunFiles.named(root, name))
    notices = (notice, *(f"assumed: {each}" for each in draft.assumed))
    return IssuePlan(path, notices, (planner.copyist.cost_usd, planner.copyist.tokens))


def _issue_to_run(forge: Forge, number: int, label: str | None) -> Issue:
    """With a label, someone with write access must have set it. Without one, the operator has chosen the issue."""
    issue = forge.issue(number)
    if not issue.is_open:
        raise ForgeError(f"Issue {number} is closed. Open it again, or give another number.")
    if label and (doubt := doubt_about(forge, issue, forge.labelling(number, label))):
        raise ForgeError(doubt)
    return issue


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


def _write(path: Path, text: str, files: RunFiles) -> None:
    files.create()  # which also has git ignore the folder
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".new")
    draft.write_text(text, encoding="utf-8")
    draft.rename(path)
