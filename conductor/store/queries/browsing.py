"""One page of a long list. Each query reads whole rows only for that page, so a large plan costs little more."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, TypedDict

from conductor.policy.shipping.shipped import Shipped
from conductor.store.queries.history import MILESTONES, EventRow
from conductor.store.queries.reading import column, rows, value
from musician.states import CONDUCTOR

Group = Literal["stuck", "underway", "pending", "landed", "skipped", "removed"]

_GROUP = """CASE WHEN state = 'awaiting_operator' OR state = 'skipped' AND skip_reason = 'unanswered' THEN 'stuck'
                 WHEN state = 'complete' THEN 'landed'
                 WHEN state IN ('pending', 'skipped', 'removed') THEN state
                 ELSE 'underway' END"""
_MATCHING = "orchestration_tasks WHERE position IS NOT NULL AND instr(lower(task_id || ' ' || title), lower(?))"
_AMONG = "IN (SELECT value FROM json_each(?))"
_ON_THE_BRANCH = "landings WHERE state = 'landed' AND note <> 'reverted' AND commit_id <> ''"


class CheckRow(TypedDict):
    timestamp: str
    session_id: str | None
    owner: str | None
    commands: list[str]
    passed: bool
    seconds: float | None


def group_counts(db: sqlite3.Connection, words: str = "") -> dict[Group, int]:
    """Of the tasks whose id or title holds the words."""
    return dict(db.execute(f"SELECT {_GROUP}, count(*) FROM {_MATCHING} GROUP BY 1", (words,)))


def group_of(db: sqlite3.Connection, task_id: str) -> Group | None:
    found: Group | None = value(db, f"SELECT {_GROUP} FROM orchestration_tasks WHERE task_id = ?", task_id)
    return found


def listed(db: sqlite3.Connection, words: str, group: str | None, span: slice) -> list[str]:
    """Those that are stuck come first, then those that are underway, and the rest in the plan's order."""
    query = f"""SELECT task_id FROM {_MATCHING} AND {_GROUP} = coalesce(?, {_GROUP})
                 ORDER BY CASE {_GROUP} WHEN 'stuck' THEN 0 WHEN 'underway' THEN 1 ELSE 2 END, position"""
    return column(db, query + _limit(span), words, group)


def planned(db: sqlite3.Connection, span: slice) -> dict[str, float | None]:
    """Tasks in the plan's order, each with its phase."""
    query = """SELECT task_id, phase FROM orchestration_tasks
                WHERE position IS NOT NULL AND state <> 'removed' ORDER BY position"""
    return dict(db.execute(query + _limit(span)))


def neighbours(db: sqlite3.Connection, task_id: str) -> tuple[str | None, str | None]:
    """The tasks before and after it in the plan."""
    own = value(db, "SELECT position FROM orchestration_tasks WHERE task_id = ?", task_id)
    before = value(db, "SELECT task_id, max(position) FROM orchestration_tasks WHERE position < ?", own)
    return before, value(db, "SELECT task_id, min(position) FROM orchestration_tasks WHERE position > ?", own)


def needs_among(db: sqlite3.Connection, task_ids: Sequence[str]) -> defaultdict[str, list[str]]:
    found, among = defaultdict(list), set(task_ids)
    for task_id, needed in db.execute(f"SELECT task_id, needed FROM needs WHERE task_id {_AMONG}", (_list(task_ids),)):
        if needed in among:
            found[task_id].append(needed)
    return found


def needed_by(db: sqlite3.Connection, task_id: str) -> list[str]:
    return column(db, "SELECT task_id FROM needs WHERE needed = ?", task_id)


def committers(db: sqlite3.Connection) -> dict[str, str]:
    """The task of each commit that stands on the branch, oldest first."""
    return dict(db.execute(f"SELECT commit_id, task_id FROM {_ON_THE_BRANCH} ORDER BY id"))


def landing_count(db: sqlite3.Connection) -> int:
    return int(value(db, f"SELECT count(*) FROM {_ON_THE_BRANCH}"))


def distinct_checks(db: sqlite3.Connection) -> list[str]:
    """The commands of all tasks' own checks."""
    return column(db, "SELECT DISTINCT value FROM definitions, json_each(definition, '$.check') ORDER BY 1")


def checks_of(db: sqlite3.Connection, task_id: str, most: int) -> list[CheckRow]:
    """Newest first."""
    query = """SELECT timestamp, session_id, owner, commands, passed, seconds FROM checks
                WHERE task_id = ? ORDER BY id DESC LIMIT ?"""
    found = rows(db, query, task_id, most)
    for row in found:
        row["commands"] = json.loads(row["commands"])
    return found


def added_for(db: sqlite3.Connection, task_id: str) -> list[str]:
    """Its revisions, follow-ups and the like."""
    return column(db, "SELECT task_id FROM definitions WHERE added_for = ? ORDER BY rowid", task_id)


def last_shipment(db: sqlite3.Connection) -> Shipped | None:
    shipped = value(db, "SELECT shipped FROM shipments WHERE shipped IS NOT NULL ORDER BY rowid DESC LIMIT 1")
    return json.loads(shipped) if shipped else None


def is_shipping(db: sqlite3.Connection) -> bool:
    return bool(value(db, "SELECT 1 FROM requests WHERE result IS NULL AND action = 'ship'"))


def begun(db: sqlite3.Connection) -> list[str]:
    """The tasks that have had a session, in that order."""
    query = "SELECT task_id FROM sessions WHERE pid IS NOT NULL AND task_id <> ? GROUP BY task_id ORDER BY min(number)"
    return column(db, query, CONDUCTOR)


def milestone_count(db: sqlite3.Connection) -> int:
    return int(value(db, f"SELECT count(*) FROM events WHERE event IN ({MILESTONES})"))


def milestones(db: sqlite3.Connection, span: slice) -> list[EventRow]:
    """Newest first."""
    query = f"SELECT id, timestamp, task_id, event, detail FROM events WHERE event IN ({MILESTONES}) ORDER BY id DESC"
    return rows(db, query + _limit(span))


def _list(texts: Sequence[str]) -> str:
    return json.dumps(list(texts), ensure_ascii=False)


def _limit(span: slice) -> str:
    return f" LIMIT {span.stop - span.start:d} OFFSET {span.start:d}"
