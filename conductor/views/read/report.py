"""The facts of the morning report, which `report --json` prints."""

from conductor.store.files import RunFiles
from conductor.store.queries import history, present, said
from conductor.store.queries.history import CostRow, EventRow, RevisionRow
from conductor.store.queries.present import TaskRow
from conductor.views.read.branch import branch_facts
from conductor.views.read.changes import Diffstat
from conductor.views.read.moment import moment_of
from conductor.views.read.review import Review, review_of
from conductor.views.read.status import status_of
from musician.states import State


class Landed(TaskRow):
    check: list[str]  # its own
    diffstat: Diffstat | None
    summary: str  # its musicians'


class Report(Review):
    landed: list[Landed]
    revisions: list[RevisionRow]
    fallbacks: list[EventRow]
    cost_by_task: list[CostRow]
    timeline: list[EventRow]


def gather(files: RunFiles) -> Report:
    with moment_of(files) as now:
        db = now.db
        branch, checks, timeline = branch_facts(now), present.own_checks(db), history.milestones(db)
        run = review_of(now, status_of(now, most=None), branch)
        report: Report = {
            **run,
            "landed": [
                {
                    **task,
                    "check": checks[task["id"]],
                    "diffstat": branch["diffstats"].get(task["landing"] or ""),
                    "summary": said.summary(db, task["id"]),
                }
                for task in sorted(run["tasks"], key=lambda task: task["since"] or "")
                if task["state"] == State.COMPLETE
            ],
            "revisions": history.revisions(db),
            "fallbacks": [event for event in timeline if event["event"] == "fallback"],
            "cost_by_task": history.cost_by_task(db),
            "timeline": timeline,
        }
        return now.secrets.masked(report)
