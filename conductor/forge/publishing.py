"""Pushes a branch, and opens or updates its one pull request. It can be repeated after a kill at any point."""

import time
from collections.abc import Sequence
from http import HTTPStatus

from conductor.forge import text
from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge
from conductor.forge.records import Pull
from conductor.forge.remote import Remote
from conductor.plan.keys import short_title
from conductor.plan.model import Settings
from conductor.value import Value
from conductor.views.markdown import as_markdown
from conductor.views.read.report import Report
from conductor.workspace.base import find as find_base
from conductor.workspace.repository import Repository

_PAUSES = (0.5, 1, 2, 4)  # seconds; Gitea knows of a branch only some time after it was pushed


class Proposal(Value):
    branch: str
    title: str
    report: str
    opening: str  # which may close the run's issue
    draft: bool = False


def proposal_of(
    report: Report, settings: Settings, branch: str, *, left_out: Sequence[str] = (), draft: bool = False
) -> Proposal:
    """Only a whole run closes its issue. What only concerns the operator's machine is left out."""
    shown: Report = {**report, "branch": branch, "next": {}, "command": None, "holds": []}
    shown["landed"] = [task for task in report["landed"] if task["id"] not in left_out]
    shown = text.without_tokens(shown)
    titles = [task["title"] for task in shown["landed"]]
    title = short_title(shown["goal"]) or (titles[0] if len(titles) == 1 else shown["name"])
    is_whole = report["state"] == "finished" and not left_out and not report["degraded"]
    opening = f"{'Closes' if is_whole else 'Part of'} #{settings.issue}" if settings.issue else ""
    return Proposal(branch, text.harmless(title), as_markdown(shown), opening, draft)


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
    found = find_base(repository, base_setting)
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
