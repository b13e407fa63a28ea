"""What sessions wrote, as a conversation."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypedDict

from conductor.refusal import as_refusals
from conductor.store.files import RunFiles
from conductor.store.queries import history, present
from conductor.store.queries.history import SessionRow
from conductor.store.queries.reading import reading
from conductor.views.text import headline, last_drawn

ERRORS = "errors.log"  # as in `musician.spec`, which takes long to import
LONGEST_LINE = 8 * 1024 * 1024
_GLANCE = 32 * 1024  # bytes from the end of a log in which to look for the present action
_POLL = 0.2
_VERDICTS = {("repetiteur", "output"), ("repetiteur", "says")}


class Said(TypedDict):
    session_id: str
    kind: str  # session, says, does, result, notice, output, stderr or end
    text: str


@cache
def _narrator(adapter: str | None) -> Callable[[str], list[tuple[str, str]]]:
    if adapter in (None, "command"):
        return lambda line: [("output", last_drawn(line))]
    from conductor.agents.registry import adapter_of

    narrate = adapter_of(str(adapter)).narrate
    return lambda line: [(remark.kind, remark.text) for remark in narrate(line)]


def present_action(log_path: str | None, adapter: str | None) -> str:
    with suppress(OSError), open(log_path or "", "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _GLANCE))
        for line in reversed(file.read(_GLANCE).decode(errors="replace").split("\n")):
            for kind, text in reversed(_narrator(adapter)(line)):
                if kind != "result" and (words := headline(text)):
                    return words
    return ""


def transcript(files: RunFiles, task_id: str, *, follow: bool = False) -> Iterator[Said]:
    """A task's sessions in order."""
    offsets: dict[Path, int] = {}
    begun: set[str] = set()
    ended: set[str] = set()
    while True:
        attended = files.is_owned()  # first, so that what is read holds the last that a daemon wrote
        with as_refusals(), reading(files) as db:
            sessions, settled = history.sessions_of(db, task_id), present.is_settled(db, task_id)
        unclosed = (files.sessions / session["session_id"] for session in sessions if not session["ended_at"])
        last = not follow or not (any(map(is_running, unclosed)) or (attended and not settled))
        for session in sessions:
            if (name := session["session_id"]) in ended:
                continue
            if name not in begun:
                begun.add(name)
                yield Said(session_id=name, kind="session", text=who(session))
            yield from _news(files, session, offsets, last or bool(session["ended_at"]))
            if session["ended_at"]:
                ended.add(name)
                yield Said(session_id=name, kind="end", text=how_it_ended(session))
        if last:
            return
        time.sleep(_POLL)


def is_running(folder: Path) -> bool:
    """With no daemon to close its row, only the record in a session's folder tells whether it has ended."""
    from musician.processes import is_alive
    from musician.spec import Record

    record = Record.read(folder)
    return bool(record and not record.exit and is_alive(record.identity))


def output_of(files: RunFiles, session: SessionRow) -> Path:
    """Not `log_path` itself, which is wrong once the run was set aside or the project has moved."""
    return files.sessions / session["session_id"] / Path(session["log_path"] or "gone").name


def remarks_in(line: str, session: SessionRow) -> Iterator[tuple[str, str]]:
    """Each with its kind."""
    for kind, text in _narrator(session["adapter"])(line):
        yield ("says", in_words(text)) if (session["role"], kind) in _VERDICTS else (kind, text)


def _news(files: RunFiles, session: SessionRow, offsets: dict[Path, int], whole: bool) -> Iterator[Said]:
    name, output = session["session_id"], output_of(files, session)
    if whole and not output.exists():
        yield Said(session_id=name, kind="notice", text="Its log has been deleted.")
    for line in _lines(output, offsets, whole):
        for kind, text in remarks_in(line, session):
            yield Said(session_id=name, kind=kind, text=text)
    for line in _lines(output.with_name(ERRORS), offsets, whole):
        yield Said(session_id=name, kind="stderr", text=line.rstrip("\r\n"))


def _lines(path: Path, offsets: dict[Path, int], whole: bool) -> Iterator[str]:
    """Those not yet read. A line that is still being written is left for later, unless there is no later."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(offsets.get(path, 0))
        while (line := file.readline(LONGEST_LINE)) and (whole or line.endswith(b"\n") or len(line) == LONGEST_LINE):
            offsets[path] = file.tell()
            yield line.decode(errors="replace")


def in_words(answer: str) -> str:
    """The Repetiteur answers in JSON."""
    with suppress(ValueError, KeyError, TypeError):
        parsed = json.loads(answer)
        return f"{parsed['verdict']}: {parsed['summary']}"
    return answer


def who(session: SessionRow) -> str:
    return f"{session['role']} ({session['agent']})" if session["agent"] else session["role"]


def how_it_ended(session: SessionRow) -> str:
    if not session["ended_at"]:
        return "running"
    return f"exit {session['exit_status']}" if session["outcome"] == "exited" else str(session["outcome"])
