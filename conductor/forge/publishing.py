"""Pushes a branch, and opens or updates its one pull request. It can be repeated after a kill at any point."""

import time
from http import HTTPStatus

from conductor.forge import text
from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge
from conductor.forge.records import Pull
from conductor.forge.remote import Remote
from conductor.plan.keys import short_title
from conductor.plan.model import Settings
from conductor.policy.messages import paragraphs
from conductor.policy.shipping.shipped import Shipped
from conductor.value import Value
from conductor.views.markdown import as_markdown
from conductor.views.read.report import Report
from conductor.words import fenced
from conductor.workspace.base import BaseBranch, branch_named
from conductor.workspace.base import find as find_base
from conductor.workspace.repository import Repository
from musician.states import CONDUCTOR

_PAUSES = (0.5, 1, 2, 4)  # seconds; Gitea knows of a branch only some time after it was pushed


class Proposal(Value):
    branch: str
    title: str
    report: str
    opening: str  # which may close the run's issue
    draft: bool = False
    built_on: str | None = None  # by `ship`, which may have been given another base


def proposal_of(
    report: Report, settings: Settings, branch: str, *, shipped: Shipped | None = None, draft: bool = False
) -> Proposal:
    """Only a whole run closes its issue. What only concerns the operator's machine is left out."""
    shown: Report = {**report, "branch": branch, "next": {}, "command": None, "holds": []}
    # A warning about the whole run tells of the operator's checkout, such as the names of files that are not committed.
    shown["timeline"] = [
        each for each in report["timeline"] if (each["event"], each["task_id"]) != ("warning", CONDUCTOR)
    ]
    left_out = shipped["left_out"] if shipped else []
    if left_out:
        unjudged = "Not judged on this branch, which leaves out some of the run's work."
        shown["accept"] = [{**each, "verdict": "unknown", "evidence": unjudged} for each in report["accept"]]
    if shipped:
        commits = {
            task_id: each["commit"] for each in shipped["commits"] for task_id in (each["task_id"], *each["folded"])
        }
        shown["landed"] = [
            {**task, "landing": commits[task["id"]]} for task in report["landed"] if task["id"] in commits
        ]
    shown = text.without_tokens(shown)
    titles = [task["title"] for task in shown["landed"]]
    title = short_title(shown["goal"]) or (titles[0] if len(titles) == 1 else shown["name"])
    is_whole = report["state"] == "finished" and not left_out and not report["degraded"]
    notes = [fenced("\n".join(shipped["notes"]))] if shipped and shipped["notes"] else []
    opening = f"{'Closes' if is_whole else 'Part of'} #{settings.issue}" if settings.issue else ""
    return Proposal(
        branch,
        text.harmless(title),
        paragraphs(*notes, as_markdown(shown)),
        opening,
        draft,
        shipped["base"] if shipped else None,
    )


def publish(
    forge: Forge, repository: Repository, base_setting: str, proposal: Proposal, known: Pull | None = None
) -> Pull | None:
    """None if the base has all of the branch. A closed pull request is returned if it had all of it."""
    remote, branch = Remote(repository), proposal.branch
    commit = repository.target(f"refs/heads/{branch}")
    if not commit:
        raise ForgeError(f"The branch {branch} is gone from {repository.root}. `conductor start` says what to do.")
    repository.note_forge()
    if pull := known or forge.newest_pull(branch, "open"):
        remote.push(branch, commit)
        if (body := text.with_report(pull.body, proposal.report, proposal.opening)) != pull.body:
            forge.set_body(pull.number, body)
        return pull
    last = forge.newest_pull(branch, "closed") if remote.has_pushed(branch) else None
    if last and last.head == commit:
        return last
    named = proposal.built_on and branch_named(repository, proposal.built_on)
    found = BaseBranch(named, "") if named else find_base(repository, base_setting)
    base = remote.name_of(found) if found else forge.default_branch()
    require_on_origin(remote, base)
    if repository.contains(commit, remote.fetch(base)):
        return None
    remote.push(branch, commit)
    return _open(forge, proposal, base)


def require_on_origin(remote: Remote, base: str) -> None:
    if not remote.head(base):
        raise ForgeError(f"A pull request would go into {base}, which origin lacks. Push it: git push -u origin {base}")


def _open(forge: Forge, proposal: Proposal, base: str) -> Pull:
    body = text.with_report("", proposal.report, proposal.opening)
    pauses = list(_PAUSES)
    while True:
        try:
            return forge.open_pull(proposal.branch, base, proposal.title, body, draft=proposal.draft)
        except ForgeError as error:
            is_double = error.code in (HTTPStatus.CONFLICT, HTTPStatus.UNPROCESSABLE_ENTITY)
            if is_double and (other := forge.newest_pull(proposal.branch, "open")):
                return other
            if error.code != HTTPStatus.NOT_FOUND or not pauses:
                raise
        time.sleep(pauses.pop(0))
