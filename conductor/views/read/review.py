"""What a reviewer needs first. The report and the page both open with it."""

from conductor.store.queries import history, said
from conductor.store.queries.history import CostRow
from conductor.store.queries.reading import fact
from conductor.store.queries.said import NoteRow
from conductor.views.read.branch import BranchFacts, ChangedTest
from conductor.views.read.criteria import CriterionRow, criteria
from conductor.views.read.findings import FindingRow, standing
from conductor.views.read.moment import Moment
from conductor.views.read.status import Status


class Review(Status):
    findings: list[FindingRow]
    accept: list[CriterionRow]
    notes: list[NoteRow]
    check: list[str]
    serial_checks: bool  # they turned out to disturb each other
    tests: list[ChangedTest]
    for_a_person: list[str]  # steps of the plan that went to no agent
    next: dict[str, str]  # commands, by label
    merged: bool  # the base has all of the branch
    git_problem: str | None
    payers: dict[str, str]  # what pays for each agent
    cost_by_agent: list[CostRow]


def review_of(now: Moment, status: Status, branch: BranchFacts) -> Review:
    settings, memory, plan = (fact(now.db, key) or {} for key in ("settings", "memory", "plan"))
    return {
        **status,
        "findings": standing(now),
        "accept": criteria(now),
        "notes": said.notes(now.db),
        "check": settings.get("check", []),
        "serial_checks": memory.get("serial_checks", False),
        "tests": branch["tests"],
        "for_a_person": plan.get("for_a_person", []),
        "next": branch["next"],
        "merged": branch["merged"],
        "git_problem": branch["git_problem"],
        "payers": memory.get("payers", {}),
        "cost_by_agent": history.cost_by_agent(now.db),
    }
