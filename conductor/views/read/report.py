"""The facts of the morning report, which `report --json` prints."""

from itertools import chain
from typing import TypedDict

from conductor.plan.secrets import known_secrets
from conductor.refusal import Refusal
from conductor.store.files import RunFiles
from conductor.store.queries import history, present, said
from conductor.store.queries.history import CostRow, EventRow, RevisionRow
from conductor.store.queries.present import TaskRow
from conductor.store.queries.reading import fact
from conductor.store.queries.said import NoteRow
from conductor.views.read.changes import Diffstat, diffstats
from conductor.views.read.criteria import CriterionRow, criteria
from conductor.views.read.findings import FindingRow, standing
from conductor.views.read.moment import moment_of
from conductor.views.read.status import Status, status_of
from conductor.workspace.repository import Repository
from musician.states import State


class Landed(TaskRow):
    check: list[str]  # its own
    diffstat: Diffstat | None
    summary: str  # its musicians'


class ChangedTest(TypedDict):
    path: str
    fate: str
    commit: str
    task_id: str | None


class Report(Status):
    findings: list[FindingRow]
    accept: list[CriterionRow]
    notes: list[NoteRow]
    check: list[str]
    serial_checks: bool  # they turned out to disturb each other
    landed: list[Landed]
    tests: list[ChangedTest]
    for_a_person: list[str]  # steps of the plan that went to no agent
    next: dict[str, str]  # commands, by label
    git_problem: str | None
    revisions: list[RevisionRow]
    fallbacks: list[EventRow]
    payers: dict[str, str]  # what pays for each agent
    cost_by_agent: list[CostRow]
    cost_by_task: list[CostRow]
    timeline: list[EventRow]


def gather(files: RunFiles) -> Report:
    with moment_of(files) as now:
        db, commands = now.db, now.commands
        run, checks = status_of(now, most=None), present.own_checks(db)
        settings, memory, plan = (fact(db, key) or {} for key in ("settings", "memory", "plan"))
        timeline, revisions = history.milestones(db), history.revisions(db)
        findings, notes = standing(now), said.notes(db)
        summaries = {
            task["id"]: said.summary(db, task["id"]) for task in run["tasks"] if task["state"] == State.COMPLETE
        }
        accept = criteria(now)
        by_agent, by_task = history.cost_by_agent(db), history.cost_by_task(db)
    check = settings.get("check", [])
    stats: dict[str, Diffstat] = {}
    next_steps, git_problem = {}, None
    if commands.root and commands.branch:
        try:
            stats = diffstats(Repository(commands.root, commands.name), chain(check, *checks.values()))
            next_steps = commands.for_branch()
        except Refusal as refusal:
            git_problem = str(refusal) if memory.get("prepared") else None  # or no branch was made yet
    by_commit = {task["landing"]: task["id"] for task in run["tasks"]}
    report: Report = {
        **run,
        "findings": findings,
        "accept": accept,
        "notes": notes,
        "check": check,
        "serial_checks": memory.get("serial_checks", False),
        "landed": [
            {
                **task,
                "check": checks[task["id"]],
                "diffstat": stats.get(task["landing"] or ""),
                "summary": summaries[task["id"]],
            }
            for task in sorted(run["tasks"], key=lambda task: task["since"] or "")
            if task["state"] == State.COMPLETE
        ],
        "tests": [
            {"path": path, "fate": fate, "commit": commit, "task_id": by_commit.get(commit)}
            for commit, stat in stats.items()
            for path, fate in stat["tests"].items()
        ],
        "for_a_person": plan.get("for_a_person", []),
        "next": next_steps,
        "git_problem": git_problem,
        "revisions": revisions,
        "fallbacks": [event for event in timeline if event["event"] == "fallback"],
        "payers": memory.get("payers", {}),
        "cost_by_agent": by_agent,
        "cost_by_task": by_task,
        "timeline": timeline,
    }
    return known_secrets(commands.root, tuple(settings.get("copied", ()))).masked(report) if commands.root else report
