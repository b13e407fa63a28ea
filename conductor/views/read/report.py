"""The facts of the morning report, which `report --json` prints."""

import json
import sqlite3
from itertools import chain

from conductor.refusal import Refusal
from conductor.store.files import RunFiles
from conductor.views.read.changes import Diffstat, diffstats
from conductor.views.read.commands import Commands
from conductor.views.read.database import Row, fact, reading, rows
from conductor.views.read.overview import overview
from conductor.workspace.repository import Repository
from musician.states import State

_MILESTONES = """'run_started', 'run_ended', 'complete', 'error', 'escalated', 'question', 'answer', 'skipped',
                 'revision', 'hold', 'fallback', 'steered', 'warning', 'recovered'"""


def gather(files: RunFiles) -> Row:
    with reading(files) as db:
        commands = Commands.of(db, files)
        run = overview(db, files, commands, most=None)
        checks = {
            task_id: json.loads(definition).get("check", [])
            for task_id, definition in db.execute("SELECT task_id, definition FROM definitions")
        }
        settings, memory = (fact(db, key) or {} for key in ("settings", "memory"))
        facts = {**vars(run), "check": settings.get("check", []), **_history(db)}
    stats: dict[str, Diffstat] = {}
    facts |= {"next": {}, "git_problem": None}
    if commands.root and commands.branch:
        try:
            stats = diffstats(Repository(commands.root, commands.name), chain(facts["check"], *checks.values()))
            facts["next"] = commands.for_branch()
        except Refusal as refusal:
            facts["git_problem"] = str(refusal) if memory.get("prepared") else None  # or no branch was made yet
    by_commit = {task["landing"]: task["id"] for task in run.tasks}
    facts["landed"] = [
        {
            **task,
            "check": checks[task["id"]],
            "diffstat": vars(stats[task["landing"]]) if task["landing"] in stats else None,
        }
        for task in sorted(run.tasks, key=lambda task: task["since"] or "")
        if task["state"] == State.COMPLETE
    ]
    facts["tests"] = [
        {"path": path, "fate": fate, "commit": commit, "task_id": by_commit.get(commit)}
        for commit, stat in stats.items()
        for path, fate in stat.tests.items()
    ]
    return facts


def _history(db: sqlite3.Connection) -> Row:
    revisions = rows(
        db,
        """SELECT timestamp, origin, task_id, summary, put, remove, applied FROM revisions
            WHERE origin NOT IN ('plan', 'pool') ORDER BY id""",
    )
    for revision in revisions:
        revision["put"] = [task["id"] for task in json.loads(revision["put"])]
        revision["remove"], revision["applied"] = json.loads(revision["remove"]), bool(revision["applied"])
    events = rows(
        db, f"SELECT timestamp, task_id, event, detail FROM events WHERE event IN ({_MILESTONES}) ORDER BY id"
    )
    sums = "sum(sessions) AS sessions, sum(cost_usd) AS cost_usd, sum(tokens) AS tokens FROM costs"
    return {
        "revisions": revisions,
        "fallbacks": [event for event in events if event["event"] == "fallback"],
        "cost_by_agent": rows(db, f"SELECT agent, role, {sums} GROUP BY agent, role ORDER BY 4 DESC, 5 DESC"),
        "cost_by_task": rows(db, f"SELECT task_id, {sums} GROUP BY task_id ORDER BY 3 DESC, 4 DESC"),
        "timeline": events,
    }
