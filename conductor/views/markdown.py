"""The report as Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal

from conductor.policy.findings import SERIAL_CHECKS
from conductor.store.queries.history import CostRow
from conductor.store.queries.present import TaskRow
from conductor.views.read.findings import FindingRow, folded
from conductor.views.read.report import Report
from conductor.views.read.story import word_for
from conductor.views.text import headline, sentence, spending
from conductor.words import backticks_around, counted, fenced, some, without_closing_words
from musician.states import CONDUCTOR, FINISHED, State

_MOST_ROWS = 50  # of a table in Markdown, since a pull request takes 65,536 characters
_SUMMARIES = 10_000  # characters, for all of them together
_STATES = {"running": "The run is still going.", "dead": "The daemon is dead, and the run unfinished."}


def as_markdown(facts: Report, most: int | None = _MOST_ROWS) -> str:
    return "\n\n".join(filter(None, _Report(facts, most).parts()))


def _text(text: str, most: int = 160) -> str:
    """One line that renders as itself. The word joiner keeps a name from calling its owner."""
    escaped = re.sub(r"[\\`*_\[\]<>|~&#$]", r"\\\g<0>", headline(text, most)).replace("@", "@\u2060")
    return re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", escaped)


def _code(text: str, most: int = 200) -> str:
    line = headline(text, most) or " "
    space = " " if "`" in line else ""
    ticks = backticks_around(line)
    return f"{ticks}{space}{line}{space}{ticks}"


def _cell(text: str) -> str:
    """Code for a table's cell. Markdown takes a bar for the cell's end even inside code."""
    return _code(text).replace("|", r"\|")


def _task(task: TaskRow) -> str:
    return _cell(task["id"]) + ("" if task["title"] == task["id"] else f" {_text(task['title'], 80)}")


def _whose(task_id: str | None) -> str:
    return "" if task_id in (None, CONDUCTOR) else _cell(str(task_id))


def _needs(facts: Report) -> str:
    """What the run needs from its user. "Nothing" is said only if it has finished and left no decision open."""
    skipped = sum(task["state"] == State.SKIPPED and task["skip_reason"] != "operator" for task in facts["tasks"])
    needs = [
        counted(len(facts["questions"]), "question") if facts["questions"] else "",
        counted(len(facts["findings"]), "finding") if facts["findings"] else "",
        f"{counted(len(facts['for_a_person']), 'step')} for a person" if facts["for_a_person"] else "",
    ]
    if any(needs):
        return "; ".join(filter(None, needs))
    has_caveats = skipped or facts["unverified"] or facts["tests"] or facts["degraded"] or facts["git_problem"]
    is_unmet = any(criterion["verdict"] != "met" for criterion in facts["accept"])
    return "no question" if has_caveats or is_unmet or facts["state"] != "finished" else "nothing"


def _finding(alike: Sequence[FindingRow], most: int) -> str:
    def distinct(key: Literal["task_id", "path", "words", "command"]) -> list[str]:
        return list(dict.fromkeys(finding[key] for finding in alike if finding[key]))

    owners = some([_code(task_id) if task_id != CONDUCTOR else "the run" for task_id in distinct("task_id")], most)
    paths = f" ({some([*map(_code, distinct('path'))], most)})" if distinct("path") else ""
    lines = [f"- **{alike[0]['kind']}**, by {owners}: {_paragraph(alike[0]['detail'])}{paths}"]
    lines += [f"  - The musician says: {_paragraph(words)}" for words in distinct("words")[: min(most, 2)]]
    lines += [f"  - {_code(command, 1000)}" for command in distinct("command")[: min(most, 2)]]
    return "\n".join(lines)


def _quotation(text: str, most: int | None) -> str:
    """Each line renders as itself, and stays a line."""
    shown = text if most is None or len(text) <= most else text[: most - 1] + "…"
    return "\n".join(f"> {_text(line, len(line))}  " if line.strip() else ">" for line in shown.splitlines())


def _paragraph(text: str) -> str:
    return _text(" ".join(text.split()), 400)


class _Report:
    def __init__(self, facts: Report, most: int | None) -> None:
        self._facts, self._most = facts, most

    def parts(self) -> Iterator[str]:
        yield from chain(self._summary(), self._read_this_first(), self._criteria(), self._landed(), self._caveats())
        yield from chain(self._course(), self._cost(), self._next(), self._timeline())

    def _table(
        self, heading: str, columns: Sequence[str], cells: Sequence[Sequence[str]], *, whole: bool = False
    ) -> Iterator[str]:
        if not cells:
            return
        most = None if whole else self._most
        yield heading
        yield "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *cells[:most]))
        if most and cells[most:]:
            yield f"And {len(cells) - most:,} more, which `conductor report --html FILE` lists."

    def _summary(self) -> Iterator[str]:
        facts = self._facts
        done, unverified = len(facts["landed"]), facts["unverified"]
        yield f"# {_text(facts['name'])}"
        yield _text(facts["goal"].lstrip("# \n"), 400)
        place = f" on {_code(facts['branch'])}" if facts["branch"] and done else ""
        checked = "" if not done else f", **{unverified:,} unverified**" if unverified else ", all verified"
        lines = [f"**Landed:** {done:,} of {counted(facts['total'], 'task')}{place}{checked}."]
        if verdicts := [criterion["verdict"] for criterion in facts["accept"]]:
            lines.append(f"**Criteria met:** {verdicts.count('met'):,} of {len(verdicts):,}.")
        lines.append(f"**Needs you:** {_needs(facts)}.")
        lines.append(f"**Cost:** {spending(facts['cost_usd'], facts['tokens']) or 'none reported'}.")
        lines += [f"{_text(name)} is paid for by {_text(payer)}." for name, payer in facts["payers"].items()]
        if facts["state"] != "finished":
            lines.append(
                f"**Not finished:** {_text(_STATES.get(facts['state']) or sentence(facts['why'] or 'stopped'))}"
            )
        if facts["degraded"]:
            lines.append(f"**Degraded:** {_text(some(facts['degradations'], most=3), 700)}.")
        if facts["serial_checks"]:
            lines.append(f"**Slower:** {SERIAL_CHECKS}")
        if touched := {test["path"] for test in facts["tests"]}:
            lines.append(f"**To review:** changes to tests, or to how they run, in {counted(len(touched), 'file')}.")
        if done and not facts["branch"]:
            lines.append("**Not compared:** the workspace was shared, so a changed or deleted test would not show.")
        lines += [f"**Held:** {_text(hold['detail'], 300)}" for hold in facts["holds"]]
        lines += [f"**Base:** {_text(news, 500)}" for news in facts["base_news"]]
        if facts["git_problem"]:
            lines.append(f"**Git could not be read:** {_text(facts['git_problem'], 400)}")
        yield "\n".join(f"- {line}" for line in lines)

    def _read_this_first(self) -> Iterator[str]:
        asked = self._facts["questions"]
        yield "## Read this first" if asked or self._facts["findings"] else ""
        whole = self._most and self._most // 10
        for question in asked[:whole]:
            about = "the run" if question["task_id"] == CONDUCTOR else _code(question["task_id"])
            yield f"### Question {question['id']}, about {about}"
            yield fenced(question["problem"][:4000])
            yield fenced(f"{question['command']}\n# or: {', '.join(question['choices'][1:])}", "sh")
        rest = [[_whose(q["task_id"]), _text(q["question"]), _cell(q["command"])] for q in asked[whole:] if whole]
        yield from self._table("### More questions", ("Task", "Question", "To answer"), rest)
        yield from self._findings()
        steps = [[_text(step)] for step in self._facts["for_a_person"]]
        yield from self._table("## Steps for a person", ("In the plan, and given to no agent",), steps)

    def _findings(self) -> Iterator[str]:
        groups, most = folded(self._facts["findings"]), self._most and self._most // 2
        yield "### Findings" if groups else ""
        yield "\n".join(_finding(alike, 5 if most else len(alike)) for alike in groups[:most])
        if most and groups[most:]:
            yield f"And {len(groups) - most:,} more, which `conductor report --html FILE` lists."

    def _criteria(self) -> Iterator[str]:
        cells = [
            [
                _paragraph(row["text"]),
                "met" if row["verdict"] == "met" else f"**{row['verdict']}**",
                _paragraph(row["evidence"]),
            ]
            for row in self._facts["accept"]
        ]
        yield from self._table("## The criteria", ("Criterion", "Verdict", "Evidence"), cells)

    def _landed(self) -> Iterator[str]:
        facts, cells = self._facts, []
        # What needs a second look comes first, so that no limit can cut it off, and what made no commit comes last.
        for task in sorted(facts["landed"], key=lambda task: (not task["landing"], task["verified"])):
            stat = task["diffstat"]
            change = f"{counted(stat['files'], 'file')}, +{stat['added']:,} -{stat['deleted']:,}" if stat else ""
            change = change if task["landing"] else _text(task["why"])  # such as that the plan came with it ticked
            checks = ", ".join(map(_cell, [*task["check"], *facts["check"]]))
            if not task["verified"]:
                checks = "**forced** past its checks" if task["forced"] else "**unverified**"
            commit = _cell(task["landing"][:10]) if task["landing"] else "none"
            cells.append([_task(task), *([commit, change] if facts["branch"] else []), checks or "a later check"])
        columns = ("Task", *(("Commit", "Change") if facts["branch"] else ()), "Checks passed")
        yield from self._table("## What landed", columns, cells)
        yield from self._summaries()

    def _summaries(self) -> Iterator[str]:
        told = [task for task in self._facts["landed"] if task["summary"]]
        most = self._most and self._most // 2
        room = _SUMMARIES // len(told[:most]) if most and told else None
        yield "### What the musicians say" if told else ""
        for task in told[:most]:
            is_titled = task["title"] != task["id"] and not task["title"].endswith("...")
            yield f"**{_code(task['id'])}**" + (f" {_text(task['title'], 80)}" if is_titled else "")
            yield _quotation(without_closing_words(task["summary"]), room)
        if most and told[most:]:
            yield f"And {len(told) - most:,} more, which `conductor report --html FILE` lists."

    def _next(self) -> Iterator[str]:
        facts = self._facts
        steps = {"Go on": facts["command"] if facts["state"] not in ("running", "finished") else None, **facts["next"]}
        if lines := [f"# {label}\n{command}" for label, command in steps.items() if command]:
            yield "## Next steps"
            yield fenced("\n".join(lines), "sh")

    def _caveats(self) -> Iterator[str]:
        facts = self._facts
        tests = [
            [_cell(test["path"]), test["fate"], _whose(test["task_id"]) or _cell(test["commit"][:10])]
            for test in sorted(facts["tests"], key=lambda test: test["fate"] != "deleted")
        ]
        yield from self._table("## Tests that were deleted or changed", ("File", "What", "By"), tests, whole=True)
        skipped = [
            [_task(task), task["skip_reason"] or "", _text(task["why"])]
            for task in facts["tasks"]
            if task["state"] == State.SKIPPED
        ]
        yield from self._table("## Skipped", ("Task", "Reason", "Why"), skipped)
        left = [
            [_task(task), task["state"].replace("_", " "), _text(task["waits_for"] or "")]
            for task in facts["tasks"]
            if task["state"] not in FINISHED
        ]
        yield from self._table("## Not finished", ("Task", "State", "Waits for"), left)

    def _course(self) -> Iterator[str]:
        revisions = [
            [
                _whose(revision["task_id"]),
                revision["origin"],
                _text(revision["summary"], 300) + ("" if revision["applied"] else " (**not applied**)"),
                some([*map(_cell, revision["put"]), *(f"removed {_cell(gone)}" for gone in revision["remove"])]),
            ]
            for revision in self._facts["revisions"]
        ]
        yield from self._table("## Revisions of the plan", ("For", "By", "Summary", "Tasks"), revisions)
        notes = [
            [_whose(note["task_id"]) or "you", _text(" ".join(note["text"].split()))] for note in self._facts["notes"]
        ]
        yield from self._table("## Notes for later tasks", ("From", "Note"), notes)
        fallbacks = [[_whose(event["task_id"]), _text(event["detail"])] for event in self._facts["fallbacks"]]
        yield from self._table("## Fallbacks", ("Task", "What"), fallbacks)

    def _cost(self) -> Iterator[str]:
        def figures(row: CostRow) -> list[str]:
            return [f"{row['sessions']:,}", spending(row["cost_usd"], row["tokens"]) or "not reported"]

        by_agent = [[_text(row["agent"]), row["role"], *figures(row)] for row in self._facts["cost_by_agent"]]
        yield from self._table("## Cost", ("Agent", "Role", "Sessions", "Cost"), by_agent)
        priced = [row for row in self._facts["cost_by_task"] if row["cost_usd"] or row["tokens"]]
        by_task = [[_whose(row["task_id"]), *figures(row)] for row in priced[:5]]
        yield from self._table("The tasks that cost most:", ("Task", "Sessions", "Cost"), by_task)

    def _timeline(self) -> Iterator[str]:
        cells, day = [], ""
        for event in self._facts["timeline"]:
            when = event["timestamp"][11:19] if event["timestamp"][:10] == day else event["timestamp"][:19]
            day = event["timestamp"][:10]
            cells.append([when, _whose(event["task_id"]), word_for(event["event"]), _text(event["detail"], 100)])
        if self._most and len(cells) > self._most:
            half = self._most // 2
            gap = ["…", "", "", f"{len(cells) - 2 * half + 1:,} more events"]
            cells = [*cells[: half - 1], gap, *cells[-half:]]
        yield from self._table("## Timeline", ("UTC", "Task", "Event", "Detail"), cells)
