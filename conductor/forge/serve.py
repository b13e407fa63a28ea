"""`serve`: starts a run for each open issue that has a label. All that it knows is on the forge, or in the runs."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import TypedDict

from conductor.forge import issues
from conductor.forge.connecting import connect
from conductor.forge.conversation import Conversation
from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge
from conductor.forge.records import Issue
from conductor.plan.options import Options
from conductor.refusal import Refusal
from conductor.store.discovery import runs_in
from conductor.store.files import Owned, RunFiles
from conductor.views.read.moment import moment_of
from conductor.views.read.overview import Overview, overview
from musician.states import FINISHED, State

_AGAIN_AFTER = 600  # seconds before a start that was refused is tried again
_NOT_AT_WORK = {*FINISHED, State.AWAITING_OPERATOR}


class Served(TypedDict):
    issue: int | None
    event: str  # started, waiting, refused, ended or hold
    detail: str


def serve(root: Path, label: str, slots: int, overrides: tuple[str, ...]) -> Iterator[Served]:
    """Yields what changes, for ever. Only a refused token, or the like, ends it."""

    options = Options(("confine=true", *overrides, "pull_request=follow", f"issue_label={label}"))
    settings = issues.settings_of(root, options)
    said: dict[int | None, Served] = {}
    with closing(connect(root, settings.forge)) as forge:
        forge.default_branch()
        server = _Server(forge, root, label, slots, options)
        while True:
            pause = settings.poll
            try:
                for news in server.look():
                    if said.get(news["issue"]) != news or news["event"] == "started":
                        said[news["issue"]] = news
                        yield news
                said.pop(None, None)
            except ForgeError as error:
                if error.trouble == "refused":
                    raise
                pause = max(pause, error.wait)
                if None not in said:
                    said[None] = Served(issue=None, event="hold", detail=str(error))
                    yield said[None]
            time.sleep(pause)


class _Server:
    def __init__(self, forge: Forge, root: Path, label: str, slots: int, options: Options) -> None:
        self._forge, self._root, self._label, self._slots, self._options = forge, root, label, slots, options
        self._refused_at: dict[int, float] = {}

    def look(self) -> Iterator[Served]:
        """A run stops itself when its issue is closed or loses the label, also while nothing serves."""
        found = {issue: self._run_of(issue) for issue in self._forge.issues(self._label)}
        free = self._slots - sum(_is_at_work(run) for run in found.values() if run)
        for issue, run in found.items():
            if run and run["state"] == "running":
                continue
            if time.monotonic() - self._refused_at.get(issue.number, -_AGAIN_AFTER) < _AGAIN_AFTER:
                continue
            news = self._obstacle(issue, run)
            needs_slot = not run or run["state"] != "dead" or _has_work(run)
            if not news and needs_slot and free <= 0:
                news = "waiting", "it waits for a place"
            event, detail = news or self._start(issue)
            free -= event == "started" and needs_slot
            yield Served(issue=issue.number, event=event, detail=detail)

    def _run_of(self, issue: Issue) -> Overview | None:
        files = runs_in(self._root).get(issues.name_of(issue.number))
        try:
            return _overview_of(files) if files else None
        except Refusal:  # `start` recovers a damaged database, or says why it cannot
            return None

    def _obstacle(self, issue: Issue, run: Overview | None) -> tuple[str, str] | None:
        if run and run["state"] == "dead":
            return None
        labelling = self._forge.labelling(issue.number, self._label)
        has_run = bool(run and run["state"] != "refused")
        if run and has_run:
            ended_at = datetime.fromisoformat(run["ended_at"] or "9999-01-01").replace(tzinfo=UTC).timestamp()
            if not labelling or labelling.at < ended_at or not self._forge.may_write(labelling.by):
                return "ended", f"{run['why'] or 'its run has ended'}; label it again to go on"
        elif doubt := issues.doubt_about(self._forge, issue, labelling):
            if labelling:
                Conversation(self._forge, issue.number, None).post_once(f"doubt-{labelling.at:.0f}", doubt)
            return "refused", doubt
        if blockers := self._forge.blockers(issue.number):
            return "waiting", f"it is blocked by {', '.join(f'#{number}' for number in blockers)}"
        return None

    def _start(self, issue: Issue) -> tuple[str, str]:
        """As a process of its own, since a run outlives this one."""
        flags = [word for override in self._options.overrides for word in ("--set", override)]
        done = subprocess.run(
            [
                sys.executable,
                "-P",
                "-m",
                "conductor",
                "start",
                "--issue",
                str(issue.number),
                *flags,
                "--detach",
                "--json",
            ],
            cwd=self._root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            start_new_session=True,
        )
        if not done.returncode or done.returncode == Owned.status:
            return "started", f"its run is {issues.name_of(issue.number)}"
        self._refused_at[issue.number] = time.monotonic()
        return "refused", done.stderr.strip() or f"`conductor start` exited with {done.returncode}"


def _overview_of(files: RunFiles) -> Overview:
    with moment_of(files) as now:
        return overview(now, most=0)


def _has_work(run: Overview) -> bool:
    """Whether it has more to do than follow its pull request or wait for an answer."""
    if run["sessions"] or not (run["pull_request"] or run["questions"]):
        return True
    underway = run["counts"].keys() - _NOT_AT_WORK
    return bool(underway - {State.PENDING} if run["questions"] else underway)


def _is_at_work(run: Overview) -> bool:
    return run["state"] == "running" and _has_work(run)
