"""The findings that still stand, each with the command that deals with it."""

from typing import TypedDict, get_args

from conductor.policy.findings import Finding, FindingKind
from conductor.store.queries import findings
from conductor.views.read.moment import Moment
from musician.states import CONDUCTOR

_GRAVEST_FIRST = get_args(FindingKind)
# What to ask of a revision. Any other kind wants a look at the change first.
_REQUESTS = {
    "regressed": "Mend the check that this broke",
    "stranded": "Make this work without the task that was reverted",
    "undoes": "Put back the other task's work",
    "ignored": "Add the source files that git ignores",
    "portable": "Rename the paths that differ only in case",
    "unproven": "Add a test that fails without this change",
    "review": "Act on the remarks of the review",
}


class FindingRow(TypedDict):
    id: int
    task_id: str
    kind: str
    path: str
    detail: str
    words: str  # the musician's, if its work was sent back for this
    command: str


def standing(now: Moment) -> list[FindingRow]:
    """Gravest first. Within a kind, those that a musician had to answer for come first."""
    rows = sorted(findings.standing(now.db), key=lambda row: (_GRAVEST_FIRST.index(row[2].kind), not row[2].words))
    return [
        FindingRow(
            id=number,
            task_id=task_id,
            kind=finding.kind,
            path=finding.path,
            detail=finding.detail,
            words=finding.words,
            command=_command(now, task_id, finding),
        )
        for number, task_id, finding in rows
    ]


def folded(found: list[FindingRow]) -> list[list[FindingRow]]:
    """Those that say the same of several paths or tasks go together."""
    groups: dict[tuple[str, str], list[FindingRow]] = {}
    for finding in found:
        groups.setdefault((finding["kind"], finding["detail"]), []).append(finding)
    return list(groups.values())


def _command(now: Moment, task_id: str, finding: Finding) -> str:
    commands = now.commands
    if finding.kind in ("flaky", "junk", "flag") or not commands.branch:
        return commands.conductor("status") if task_id == CONDUCTOR else commands.about("show", task_id)
    if task_id == CONDUCTOR:
        return commands.conductor("diff")
    if finding.kind in _REQUESTS:
        return commands.about("revise", task_id, _REQUESTS[finding.kind])
    return commands.about("diff", task_id)
