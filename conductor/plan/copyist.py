"""Makes a plan of the Copyist's answer. Small slips are mended here; larger ones go back to it as a PlanError."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from conductor.plan.consistency import check_tasks, is_reserved
from conductor.plan.files import shown
from conductor.plan.formats.records import words
from conductor.plan.keys import SYNONYMS, tasks_from
from conductor.plan.layers import Layers
from conductor.plan.model import Plan
from conductor.plan.options import Options
from conductor.plan.problems import PlanError, Problems, quoted
from conductor.plan.syntax import Document

# Nothing here holds a shell command or picks an agent.
_ALLOWED = ("id", "title", "needs", "phase", "priority", "files", "optional", "expect_red", "prompt")


def plan_from_copy(path: Path, root: Path, options: Options, answer: Mapping[str, Any]) -> Plan:
    path, root = path.resolve(), root.resolve()
    notes: list[str] = []
    entries = mended_tasks(answer, notes)
    problems = Problems()
    tasks = tasks_from(entries, problems, problems.at(""))
    check_tasks(tasks, (), problems, problems.at(""))
    steps = {"for_a_person": answer["for_a_person"]} if answer.get("for_a_person") else {}
    layers = Layers(Document(shown(path), steps, problems), root, options.overrides, problems)
    plan = layers.plan(path, "prose", tasks.values())
    return replace(plan, notes=(*notes, *plan.notes))


def mended_tasks(answer: Mapping[str, Any], notes: list[str], *, as_written: bool = False) -> list[dict[str, Any]]:
    """`as_written` is for a file that the user reads before starting it. Only then may `check` and `files` stand."""
    given = answer.get("tasks")
    if not isinstance(given, list) or not given or not all(isinstance(each, Mapping) for each in given):
        raise PlanError("the answer has no tasks; give {tasks: [...]}, each an object with an id, a title and a prompt")
    allowed = (*_ALLOWED, "check") if as_written else _ALLOWED
    entries = [_allowed_keys(keys, allowed, number, notes) for number, keys in enumerate(given, 1)]
    _mend_ids(entries, notes)
    _mend_needs(entries, notes)
    # `files` that the user did not read must unlock nothing.
    names = {} if as_written else {"files": "mentions"}
    return [{names.get(key, key): keys[key] for key in allowed if keys.get(key, []) != []} for keys in entries]


def _allowed_keys(given: Mapping[str, Any], allowed: Sequence[str], number: int, notes: list[str]) -> dict[str, Any]:
    filled = {key: value for key, value in given.items() if value not in (None, "", [])}
    keys = {SYNONYMS[key]: value for key, value in filled.items() if SYNONYMS.get(key) in ("needs", "prompt", "run")}
    keys |= filled
    if "prompt" not in keys:
        if "run" in keys or "title" not in keys:
            raise PlanError(f"task {number} has no prompt; say in words what to do, since no shell command is accepted")
        keys["prompt"] = keys["title"]
        notes.append(f"Task {number} had no prompt, so its title is its prompt.")
    if dropped := [key for key in filled if key not in allowed and keys.get(SYNONYMS.get(key, "")) is not filled[key]]:
        notes.append(f"Dropped from task {number}: {', '.join(map(quoted, dropped))}.")
    return {key: value for key, value in keys.items() if key in allowed}


def _mend_ids(entries: list[dict[str, Any]], notes: list[str]) -> None:
    typed = {words(keys.get("id")) for keys in entries}
    taken: set[str] = set()
    for number, keys in enumerate(entries, 1):
        name = words(keys.get("id"))
        if not name or name in taken or is_reserved(name):
            keys["was"] = name
            name = f"task-{number}"
            while name in typed:
                name += "b"
            notes.append(f"Task {number} had no id of its own, and is called {name}.")
        keys["id"] = name
        taken.add(name)


def _mend_needs(entries: list[dict[str, Any]], notes: list[str]) -> None:
    known = {keys["id"] for keys in entries}
    meanings: dict[str, list[str]] = {}  # the ids that a title, a changed id or another letter case may stand for
    for keys in entries:
        for name in {keys["id"].lower(), words(keys.get("title")).lower(), keys.pop("was", "").lower()} - {""}:
            meanings.setdefault(name, []).append(keys["id"])
    for keys in entries:
        given = keys.get("needs", [])
        keys["needs"] = []
        for need in map(words, given if isinstance(given, list) else [given]):
            meant = meanings.get(need.lower(), [])
            if need not in known and len(meant) == 1:
                notes.append(f"{keys['id']} needs {quoted(need)}, which is taken to mean {meant[0]}.")
                need = meant[0]
            if need == keys["id"]:
                notes.append(f"{need} needed itself; that need is dropped.")
            else:
                keys["needs"].append(need)
