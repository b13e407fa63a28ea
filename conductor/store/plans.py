"""The plan as it stands, and the one way in which it changes: a revision."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from conductor.plan.added import NOT_ADDED, Added
from conductor.plan.graph import chain_lengths
from conductor.plan.model import Plan, Settings, Task
from conductor.plan.revision import Revision, check_revision, with_edit
from conductor.policy.amendment import Known
from conductor.store import additions, run
from conductor.words import storable
from musician.states import State


@lru_cache(maxsize=1024)
def parse(definition: str) -> Task:
    return Task.model_validate_json(definition)


def _dump(task: Task) -> str:
    return task.model_dump_json(exclude_defaults=True)


def _dump_all(tasks: Iterable[Task]) -> str:
    return f"[{','.join(map(_dump, tasks))}]"


def tasks(db: sqlite3.Connection, finished: Collection[str] | None = None) -> dict[str, Task]:
    """In order, without removed tasks or needs of them. `finished`, if given, names the only settled ones to read."""
    rows = db.execute(
        """SELECT task_id, definition FROM orchestration_tasks CROSS JOIN definitions USING (task_id)
            WHERE state <> 'removed' AND (? OR NOT settled OR task_id IN (SELECT value FROM json_each(?)))
            ORDER BY position""",
        (finished is None, json.dumps([*(finished or ())])),
    )
    found = {task_id: Task.model_validate_json(definition) for task_id, definition in rows}
    for task in found.values():
        if any(needed not in found for needed in task.needs):
            found[task.id] = task.model_copy(update={"needs": tuple(id for id in task.needs if id in found)})
    return found


def ids(db: sqlite3.Connection) -> set[str]:
    return {task_id for (task_id,) in db.execute("SELECT task_id FROM definitions")}


def has(db: sqlite3.Connection, task_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM definitions WHERE task_id = ?", (task_id,)).fetchall())


def known(db: sqlite3.Connection) -> dict[str, Known]:
    rows = db.execute(
        """SELECT task_id, source, state, ticked, nullif(definition, source),
                  claims > 0 OR task_id IN (SELECT task_id FROM landings WHERE commit_id <> ''),
                  state = 'verifying' AND move_id IN (SELECT move_id FROM landings WHERE state = 'recorded')
             FROM definitions JOIN orchestration_tasks USING (task_id)"""
    )
    added = additions.every(db)
    return {
        task_id: Known(
            source and Task.model_validate_json(source),
            State(state),
            bool(ticked),
            own and parse(own),
            bool(ran),
            added.get(task_id, NOT_ADDED),
            bool(is_landing),
        )
        for task_id, source, state, ticked, own, ran, is_landing in rows
    }


def started(db: sqlite3.Connection) -> set[str]:
    query = "SELECT task_id FROM orchestration_tasks WHERE state <> 'pending' OR claims > 0"
    return {task_id for (task_id,) in db.execute(query)}


def revise(db: sqlite3.Connection, revision: Revision, task_id: str, settings: Settings) -> list[str]:
    """Writes the tasks that a revision puts, or raises PlanError. Returns the ids of those that existed."""
    # A pool's run grows without limit, so only the finished tasks that the revision names are read.
    named = [name for task in revision.put for name in (task.id, *task.needs)]
    current = tasks(db, named if revision.origin == "pool" else None)
    existing = dict.fromkeys(task.id for task in revision.put if has(db, task.id))
    result = {id: task for id, task in current.items() if id not in revision.remove}
    result |= {task.id: task for task in revision.put}
    if revision.origin != "plan":
        check_revision(revision, current, settings)
    elif len(result) > len(revision.put) or revision.as_written:
        # The file is valid in itself, but the run's own revisions may make a cycle with it.
        kept = [
            task.model_copy(update={"needs": tuple(id for id in task.needs if id in result)})
            for task in result.values()
        ]
        check_revision(Revision("plan", put=tuple(kept)), {}, settings)
    record(db, revision, task_id, applied=True)
    _carry_into_proposals(db, {task.id: (current[task.id], task) for task in revision.put if task.id in current})
    family = _family(db, task_id)
    position = db.execute("SELECT coalesce(max(position), 0) FROM orchestration_tasks").fetchone()[0]
    _put(db, revision.put, position + 1, family if revision.origin == "repetiteur" else None, revision.origin == "plan")
    for task in revision.put:
        # A task that the file comes to have is the file's from then on.
        if (task.id in existing) == (revision.origin == "plan"):
            additions.record(db, task.id, revision.added or _added_by(db, revision, task_id))
    db.executemany(
        "UPDATE definitions SET source = ? WHERE task_id = ?", [(_dump(task), task.id) for task in revision.as_written]
    )
    db.executemany(
        """UPDATE orchestration_tasks AS task SET unmet = (
               SELECT count(*) FROM needs JOIN orchestration_tasks AS other ON other.task_id = needed
                WHERE needs.task_id = task.task_id AND NOT other.settled)
            WHERE task_id = ?""",
        [(task.id,) for task in revision.put],
    )
    db.executemany(
        "UPDATE orchestration_tasks SET chain = ?2 WHERE task_id = ?1 AND chain <> ?2",
        chain_lengths(result.values()).items(),
    )
    return list(existing)


def _added_by(db: sqlite3.Connection, revision: Revision, task_id: str) -> Added:
    match revision.origin:
        case "repetiteur" if task_id in revision.remove:  # they take the blocked task's place, so must not go with it
            return Added("repetiteur", additions.of_task(db, task_id).for_task)
        case "repetiteur":
            return Added("repetiteur", task_id)
        case "pool" | "repair":
            return Added(revision.origin)
        case _:
            return NOT_ADDED


def _carry_into_proposals(db: sqlite3.Connection, edits: Mapping[str, tuple[Task, Task]]) -> None:
    """A proposal holds whole tasks, so its approval would undo what has changed in them while it waited."""
    if not edits:
        return
    for number, put in db.execute("SELECT id, put FROM revisions WHERE NOT applied").fetchall():
        proposed = map(Task.model_validate, json.loads(put))
        carried = [with_edit(task, *edits[task.id]) if task.id in edits else task for task in proposed]
        db.execute("UPDATE revisions SET put = ? WHERE id = ?", (_dump_all(carried), number))


def _put(db: sqlite3.Connection, put: Sequence[Task], first_position: int, family: str | None, from_file: bool) -> None:
    """With no `family`, each task founds its own."""
    db.executemany(
        """INSERT INTO orchestration_tasks (task_id, position, title, external, phase, priority, stamp)
           VALUES (?, ?, ?, ?, ?, ?, 1)
           ON CONFLICT (task_id) DO UPDATE
           SET title = excluded.title, external = excluded.external, phase = excluded.phase,
               priority = excluded.priority""",
        [
            (task.id, position, task.title, task.external, task.phase, task.priority)
            for position, task in enumerate(put, first_position)
        ],
    )
    db.executemany(
        """INSERT INTO definitions (task_id, definition, source, family) VALUES (?1, ?2, iif(?3, ?2, NULL), ?4)
           ON CONFLICT (task_id) DO UPDATE
           SET definition = excluded.definition, source = coalesce(excluded.source, source)""",
        [(task.id, _dump(task), from_file, family or task.id) for task in put],
    )
    db.executemany("DELETE FROM needs WHERE task_id = ?", [(task.id,) for task in put])
    pairs = [(task.id, needed) for task in put for needed in task.needs]
    db.executemany("INSERT OR IGNORE INTO needs VALUES (?, ?)", pairs)


def record(db: sqlite3.Connection, revision: Revision, task_id: str, *, applied: bool) -> None:
    put = "[]" if revision.origin == "plan" else _dump_all(revision.put)
    if applied and revision == proposal(db, task_id):
        db.execute(
            "UPDATE revisions SET applied = 1 WHERE id = (SELECT max(id) FROM revisions WHERE task_id = ?)", (task_id,)
        )
        return
    db.execute(
        "INSERT INTO revisions (origin, task_id, family, summary, put, remove, applied) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            revision.origin,
            task_id,
            _family(db, task_id),
            storable(revision.summary),
            put,
            json.dumps(revision.remove),
            applied,
        ),
    )


def proposal(db: sqlite3.Connection, task_id: str) -> Revision | None:
    """The task's newest revision, if it has not been applied."""
    rows = db.execute("SELECT * FROM revisions WHERE task_id = ? ORDER BY id DESC LIMIT 1", (task_id,)).fetchall()
    if not rows or rows[0]["applied"]:
        return None
    put = tuple(map(Task.model_validate, json.loads(rows[0]["put"])))
    return Revision(rows[0]["origin"], rows[0]["summary"], put, tuple(json.loads(rows[0]["remove"])))


def consultations(db: sqlite3.Connection, task_id: str) -> list[str]:
    """The summaries of the revisions by an agent that count against a task."""
    query = "SELECT summary FROM revisions WHERE family = ? AND origin = 'repetiteur' AND NOT forgiven ORDER BY id"
    return [summary for (summary,) in db.execute(query, (_family(db, task_id),))]


def _family(db: sqlite3.Connection, task_id: str) -> str:
    rows = db.execute("SELECT family FROM definitions WHERE task_id = ?", (task_id,)).fetchall()
    return str(rows[0][0]) if rows else task_id


def remember_file(db: sqlite3.Connection, plan: Plan, gone: Collection[str]) -> None:
    """All that the plan's file says, apart from the tasks themselves and from secrets."""
    db.executemany(
        "UPDATE orchestration_tasks SET position = ?2 WHERE task_id = ?1 AND position <> ?2",
        [(task.id, number) for number, task in enumerate(plan.tasks, 1)],
    )
    db.execute("UPDATE definitions SET ticked = 0 WHERE ticked")
    db.executemany("UPDATE definitions SET ticked = 1 WHERE task_id = ?", [(task_id,) for task_id in plan.done])
    db.executemany("UPDATE definitions SET source = NULL WHERE task_id = ?", [(task_id,) for task_id in gone])
    agents = {name: agent.model_copy(update={"env": {}}) for name, agent in plan.settings.agents.items()}
    settings = plan.settings.model_copy(update={"notify": (), "agents": agents})
    run.put(db, "settings", json.loads(settings.model_dump_json()))
    about = {key: getattr(plan, key) for key in ("format", "names_agent", "notes", "sources", "documents")}
    about["for_a_person"] = [*plan.for_a_person, *settings.for_a_person]
    run.put(db, "plan", {"path": str(plan.path), "root": str(plan.root), **about})


def stored(db: sqlite3.Connection, *, with_tasks: bool = False) -> Plan | None:
    """The plan as the last daemon read it."""
    if not (about := run.get(db, "plan")):
        return None
    plan = Plan(
        Path(about["path"]),
        Path(about["root"]),
        about["format"],
        Settings.model_validate_json(json.dumps(run.get(db, "settings"))),
        tasks=(),
        names_agent=about["names_agent"],
        sources=tuple(about["sources"]),
        documents=tuple(about["documents"]),
    )
    return replace(plan, tasks=tuple(tasks(db).values())) if with_tasks else plan
