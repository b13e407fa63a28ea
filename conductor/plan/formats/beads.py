"""Beads: one issue a line in issues.jsonl. Epics are no tasks, but pass their blockers down."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from conductor.plan.formats import Entry, Mark, Reading, Source, paragraphs
from conductor.plan.formats.mentions import is_test_first, named_files
from conductor.plan.formats.records import Record, labelled, number, with_values, words
from conductor.plan.problems import Location, Problems
from conductor.plan.syntax import MAX_DEPTH, MAX_TASKS, TOO_MANY_TASKS, error_at
from conductor.plan.syntax.json import parse_json
from conductor.words import some

_GATES = ("blocks", "conditional-blocks", "waits-for")
_NOT_WORK = ("deferred", "pinned", "gate", "molecule", "message", "merge-request", "agent", "role")
_CLOSED_AT = re.compile(r'"closed_at":\s*"[^"]*",\s*|,\s*"closed_at":\s*"[^"]*"(?=\s*})')


def read(source: Source) -> Reading:
    if source.text.count("}\n") > MAX_TASKS:
        raise source.error(TOO_MANY_TASKS)
    issues = list(_issues(source.text.split("\n"), source.shown))
    lines = {words(issue["id"]): (line, issue) for line, issue in issues}
    tracker = _Tracker({name: issue for name, (_, issue) in lines.items()})
    entries = [tracker.entry(name, lines[name][0]) for name in tracker.tasks]
    reading = Reading(entries, name="beads")
    if others := len(lines) - len(entries):
        reading.notes.append(f"Epics and deleted issues are not tasks: {others}.")
    if outdated := [str(line) for line, issue in issues if lines[words(issue["id"])][0] != line]:
        reading.notes.append(f"Passed over, since a later line has the same id: line {some(outdated)}.")
    return reading


def tick(text: str, mark: Mark) -> str:
    """Beads refuses a closed issue without `closed_at`, and an open one with it."""
    lines = text.split("\n")
    for line, issue in _issues(lines, ""):
        if words(issue["id"]) in mark.ids and (issue.get("status") == "closed") != mark.done:
            values: dict[Location, str] = {("status",): '"closed"' if mark.done else '"open"'}
            if mark.done:
                values["closed_at",] = f'"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"'
            lines[line - 1] = with_values(lines[line - 1] if mark.done else _CLOSED_AT.sub("", lines[line - 1]), values)
    return "\n".join(lines)


def _issues(lines: list[str], source: str) -> Iterator[tuple[int, Record]]:
    for line, text in enumerate(lines, 1):
        if text.strip():
            issue = parse_json(text, source, Problems(), line).data
            if isinstance(issue, dict) and issue.get("_type", "issue") != "issue":
                continue
            if not isinstance(issue, dict) or not words(issue.get("id")):
                raise error_at(source, line, "is not a Beads issue, since it has no id; mend or remove the line")
            yield line, issue


def _links(issue: Record, types: tuple[str, ...]) -> list[str]:
    links = issue["dependencies"] if isinstance(issue.get("dependencies"), list) else []
    return [words(link.get("depends_on_id")) for link in links if isinstance(link, dict) and link.get("type") in types]


class _Tracker:
    def __init__(self, issues: dict[str, Record]) -> None:
        self._deleted = {name for name, issue in issues.items() if issue.get("status") == "tombstone"}
        self._issues = {name: issue for name, issue in issues.items() if name not in self._deleted}
        self.tasks = [name for name, issue in self._issues.items() if issue.get("issue_type") != "epic"]
        self._above = {name: self._ancestors(name) for name in self._issues}
        self._under: dict[str, list[str]] = {}
        for name in self.tasks:
            for ancestor in self._above[name]:
                self._under.setdefault(ancestor, []).append(name)

    def _ancestors(self, name: str) -> list[str]:
        line = [name]
        for _ in range(MAX_DEPTH):
            parents = [*_links(self._issues[line[-1]], ("parent-child",)), line[-1].rpartition(".")[0]]
            if not (parent := next((each for each in parents if each in self._issues and each not in line), None)):
                break
            line.append(parent)
        return line[1:]

    def _blockers(self, name: str) -> Iterator[str]:
        yield from _links(self._issues[name], _GATES)
        for ancestor in self._above[name]:
            # A parent that waits for its own children does not make them wait for each other.
            gates = _links(self._issues[ancestor], _GATES)
            yield from (blocker for blocker in gates if ancestor not in self._above.get(blocker, ()))

    def _needs(self, name: str) -> Iterator[str]:
        for blocker in self._blockers(name):
            issue = self._issues.get(blocker, {})
            if issue.get("issue_type") != "epic":
                yield from () if blocker in self._deleted else (blocker,)
            elif issue.get("status") != "closed" and blocker not in self._above[name]:
                yield from self._under.get(blocker, ())

    def entry(self, name: str, line: int) -> Entry:
        issue = self._issues[name]
        title = words(issue.get("title"))
        text = _describe(issue)
        entry = Entry(name, title, text, issue.get("status") == "closed", list(self._needs(name)), line=line)
        entry.mentions, entry.expect_red = named_files(text), is_test_first(title)
        entry.priority = number(issue.get("priority"), 2)
        entry.context = paragraphs(*(f"Part of: {_describe(self._issues[each])}" for each in self._above[name][:1]))
        entry.left_out = next(
            (kind for kind in _NOT_WORK if kind in (issue.get("status"), issue.get("issue_type"))), ""
        )
        return entry


def _describe(issue: Record) -> str:
    more = labelled(issue, {"design": "Design", "acceptance_criteria": "Acceptance criteria", "notes": "Notes"})
    return paragraphs(words(issue.get("title")), words(issue.get("description")), more)
