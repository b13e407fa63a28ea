"""`Run`: the one way to look at a run and to steer it. The commands, the page and MCP call it. See docs/python.md."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from conductor.project import current_project
from conductor.refusal import Refusal, as_refusals, require_storable
from conductor.store.discovery import find_run
from conductor.store.files import RunFiles
from conductor.views.read.moment import Moment, moment_of
from conductor.views.read.status import Status, status_of

# The others are imported by the method that needs them, since a short command's time goes on imports.
if TYPE_CHECKING:
    from conductor.control.cleaning import Cleaned
    from conductor.forge.records import PullRequest
    from conductor.policy.shipping.shipped import Shipped
    from conductor.store.queries.history import EventRow
    from conductor.views.read.diffs import Diff
    from conductor.views.read.errors import Error
    from conductor.views.read.report import Report
    from conductor.views.read.runs import Runs
    from conductor.views.read.story import Story
    from conductor.views.read.transcript import Said

FilePath = str | os.PathLike[str]


class Steered(TypedDict):
    result: str


class TaskAdded(Steered):
    task_id: str | None  # None from a `sync` that had nothing to merge


class Run:
    """Each method is the command of its name. It returns what `--json` prints, or raises `Refusal`.

    It holds no connection, so it needs no closing and any thread may use it.
    """

    def __init__(self, files: RunFiles) -> None:
        self.files = files
        self.on_slow: Callable[[str], None] = lambda _: None  # is told why a request takes long

    @classmethod
    @as_refusals()
    def open(cls, name: str | None = None, db: FilePath | None = None) -> "Run":
        """The run with this name or database; else the current project's live run, or the one last started."""
        return cls(find_run(current_project(), name, Path(db) if db else None))

    # Looking

    @staticmethod
    @as_refusals()
    def runs() -> "Runs":
        """Those of the current project."""
        from conductor.views.read.runs import runs_of

        return runs_of(current_project())

    @staticmethod
    @as_refusals()
    def plan(plan: FilePath, set: Sequence[str] = ()) -> dict[str, Any]:
        """Unlike the command, it never calls the Copyist."""
        from conductor.plan.loading import load_plan
        from conductor.plan.options import Options
        from conductor.plan.preview import preview_json

        require_storable(str(plan), *set)
        return preview_json(load_plan(Path(plan), current_project(), Options(tuple(set))))

    def moment(self) -> AbstractContextManager[Moment]:
        """For Conductor's own front ends, which draw several views of one moment. It is not public."""
        return moment_of(self.files)

    def status(self) -> Status:
        with self.moment() as now:
            return status_of(now, most=None)

    def watch(self) -> "Iterator[EventRow]":
        """Each event from now on, until no daemon is up."""
        from conductor.views.read.news import Feed

        return Feed(self.files).events()

    def show(self, task: str) -> "Story":
        from conductor.views.read.story import story

        with self.moment() as now:
            return story(now, task)

    def logs(self, task: str, follow: bool = False) -> "Iterator[Said]":
        from conductor.views.read.transcript import transcript

        with self.moment() as now:
            now.require_task(task)
        return transcript(self.files, task, follow=follow)

    def errors(self) -> "list[Error]":
        from conductor.views.read.errors import errors

        with self.moment() as now:
            return errors(now.db)

    @as_refusals()
    def report(self, html: FilePath | None = None) -> "Report":
        from conductor.views.read.report import gather

        report = gather(self.files)
        if html:
            from conductor.views.html.drawing import as_page

            Path(html).write_text(as_page(report), encoding="utf-8", errors="replace")
        return report

    def diff(self, task: str | None = None) -> "Diff":
        from conductor.views.read.diffs import diff_of

        with self.moment() as now:
            return diff_of(now, task)

    # Steering

    def revise(self, task: str, text: str, *, start: bool = False) -> TaskAdded:
        return self._add_task("revise", task, text, start)

    @as_refusals()
    def sync(self, base: str | None = None, *, start: bool = False) -> TaskAdded:
        from conductor.control.adding import sync

        reply = sync(self.files, self.on_slow, base)
        if not reply.added and not start:
            return {"result": reply.words, "task_id": None}
        return {**self._then_start(reply.words, start), "task_id": reply.added}

    def add(
        self,
        text: str,
        id: str | None = None,
        needs: str | Sequence[str] = (),
        check: str | Sequence[str] = (),
        *,
        start: bool = False,
    ) -> TaskAdded:
        needs, check = ([given] if isinstance(given, str) else list(given) for given in (needs, check))
        require_storable(id, *needs, *check)
        return self._add_task("add", None, text, start, id=id, needs=needs, check=check)

    @as_refusals()
    def answer(
        self,
        id: int | str,
        choice: str | None = None,
        note: str | None = None,
        *,
        question: bool = False,
        task: bool = False,
        start: bool = False,
    ) -> Steered:
        from conductor.control.answers import answer

        return self._then_start(answer(self.files, str(id), choice, note, of_question=question, of_task=task), start)

    def retry(self, task: str, note: str | None = None, *, start: bool = False) -> Steered:
        return self._then_start(self._request("retry", task, note), start)

    def skip(self, task: str, note: str | None = None) -> Steered:
        return self._then_start(self._request("skip", task, note))

    @as_refusals()
    def tell(self, task: str | None = None, text: str | None = None, *, all: bool = False) -> Steered:
        """With `all` there is no task, so the text may come first."""
        if all and (task is None or text is None):
            return {"result": self._request("note", argument=text or task)}
        if all or task is None or text is None:
            raise Refusal("give a task and a text, or --all and a text alone")
        return self._then_start(self._request("tell", task, text))

    def revert(self, task: str, note: str | None = None) -> Steered:
        return self._then_start(self._request("revert", task, note))

    @as_refusals()
    def ship(
        self, without: str | Sequence[str] = (), branch: str | None = None, base: str | None = None, *, pr: bool = False
    ) -> "Shipped":
        from conductor.control import publishing
        from conductor.control.shipping import ship

        if pr:
            publishing.prepare_to_open(self.files)
        if not base:
            publishing.refresh_base(self.files)
        shipped = ship(self.files, self.on_slow, [without] if isinstance(without, str) else without, branch, base)
        if pr:
            shipped["pull_request"] = publishing.open_pull(self.files, draft=False, shipped=shipped)
        return shipped

    @as_refusals()
    def pr(self, draft: bool = False) -> "PullRequest":
        from conductor.control.publishing import open_pull

        return open_pull(self.files, draft=draft)

    def pause(self) -> Steered:
        return {"result": self._request("pause")}

    def resume(self) -> Steered:
        return self._then_start(self._request("resume"))

    def amend(self, yes: bool = False) -> Steered:
        return self._then_start(self._request("amend", argument="yes" if yes else None))

    @as_refusals()
    def stop(self, drain: bool = False) -> Steered:
        from conductor.control.requests import stop

        return {"result": stop(self.files, self.on_slow, drain)}

    @staticmethod
    @as_refusals()
    def begin(
        plan: FilePath,
        set: Sequence[str] = (),
        *,
        fresh: bool = False,
        yes: bool = False,
        db: FilePath | None = None,
        patience: float | None = None,
    ) -> dict[str, Any]:
        """`conductor start PLAN --detach`, which needs no run to exist. It waits for `patience` seconds at most."""
        from conductor.control.starting import begin

        flags = {"--fresh": fresh, "--yes": yes, f"--db={db}": db}
        return begin(Path(plan), set, [flag for flag, given in flags.items() if given], patience)

    @as_refusals()
    def start(self, patience: float | None = None, *, redo: str | None = None, force: bool = False) -> dict[str, Any]:
        """Starts the daemon, detached, with the run's last flags. `redo` is `--from`."""
        from conductor.control.starting import start_detached

        return start_detached(self.files, patience, redo, force)

    @as_refusals()
    def clean(
        self, yes: bool = False, discard: bool = False, *, confirm: "Callable[[Cleaned], bool] | None" = None
    ) -> "Cleaned":
        """`confirm` is shown what would go, and decides in place of `yes`."""
        from conductor.control.cleaning import clean

        return clean(self.files, discard, confirm or (lambda _: yes))

    @as_refusals()
    def _request(self, action: str, task: str | None = None, argument: str | None = None) -> str:
        from conductor.control.requests import request

        return request(self.files, self.on_slow, action, task, argument)

    @as_refusals()
    def _add_task(self, action: str, task: str | None, text: str, start: bool, **options: object) -> TaskAdded:
        from conductor.control.adding import add_task

        reply = add_task(self.files, self.on_slow, action, task, text, **options)
        return {**self._then_start(reply.words, start), "task_id": reply.added}

    @as_refusals()
    def _then_start(self, result: str, start: bool = False) -> Steered:
        from conductor.control.starting import go_on

        return {"result": go_on(self.files, result, start)}
