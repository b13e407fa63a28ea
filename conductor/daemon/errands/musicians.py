"""Gets a task's workspace ready for a musician, and keeps what the musician wrote."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from anyio import to_thread

from conductor.agents import prompts
from conductor.daemon.attendance import Sessions
from conductor.daemon.errands.checks import set_up
from conductor.daemon.turn.mail import Errand, Performance
from conductor.log import log
from conductor.policy.events import Event, Failed, Merged, Offered
from conductor.policy.facts import Failure, Outcome
from conductor.policy.failures import classify
from conductor.policy.musicians import may_mend_setup
from conductor.refusal import Refusal
from conductor.sessions.jobs import Job, shell
from conductor.store import briefs, landings, tasks
from conductor.store.database import Database
from conductor.store.files import RunFiles
from conductor.value import Value
from conductor.words import some
from conductor.workspace import diffs
from conductor.workspace.change import Change
from conductor.workspace.interface import Opened, Workspaces
from musician.spec import REPORT
from musician.states import State

_DIFF_ROOM = 60_000  # characters of a prompt


class Musicians(Value):
    db: Database
    sessions: Sessions
    workspaces: Workspaces
    files: RunFiles

    async def workspace_of(self, task_id: str) -> Path | None:
        """None if the task has none, or it is gone."""
        path = await self.db.read(tasks.workspace_of, task_id)
        return Path(path) if path and Path(path).is_dir() else None

    async def prepare(self, performance: Performance) -> Job | Failure:
        session, brief = performance.session, performance.brief
        task, workspace = brief.task, Path(session.workspace)
        errand = performance.errand
        news, failure = await self._open(errand, workspace, performance.catch_up, is_corrected=bool(brief.guidance))
        if failure:
            return failure
        if task.run:
            return Job(
                "musician",
                workspace,
                shell(task.run),
                task=task,
                prompt=prompts.musician(brief, errand.run.settings, news),
                guidance=brief.guidance,
            )
        if performance.knows_task:
            prompt = prompts.resumed(brief, errand.run.settings, news)
        else:
            news += await self._work_to_revise(errand.task.added.revises)
            prompt = prompts.musician(brief, errand.run.settings, news)
        return Job(
            "musician",
            workspace,
            agent=session.agent,
            task=task,
            prompt=prompt,
            guidance=brief.guidance,
            conversation=performance.conversation,
            writable=self.writable_for(workspace),
        )

    async def offer(self, errand: Errand) -> Event:
        """An external task is offered once its workspace and its instructions are there."""
        task = errand.task
        workspace = await self.db.read(tasks.workspace_of, task.spec.id)
        assert workspace
        news, failure = await self._open(errand, Path(workspace), catch_up=True)
        if failure:
            return Failed(failure)
        path = (
            self.files.folder
            / "instructions"
            / f"{await self.db.read(tasks.number_of, task.spec.id)}-{task.move_id}.md"
        )
        path.parent.mkdir(exist_ok=True)
        brief = await self.db.read(briefs.brief, task.spec, errand.run.settings)
        path.write_text(prompts.musician(brief, errand.run.settings, news), encoding="utf-8")
        return Offered(str(path))

    async def merge(self, errand: Errand) -> Merged:
        """A sync starts with no musician: git merges, and leaves any conflict in the workspace."""
        workspace = await self.db.read(tasks.workspace_of, errand.task_id)
        assert workspace
        await to_thread.run_sync(self._fill, errand, Path(workspace), True)
        return Merged()

    async def keep_work(self, outcome: Outcome) -> str:
        """Returns the diffstat, as evidence."""
        session = outcome.session
        if outcome.reading.words:
            with suppress(OSError):  # the log has them too
                (self.sessions.folder(session) / REPORT).write_text(outcome.reading.words + "\n", "utf-8", "replace")
        found = await self.db.read(tasks.facts, session.task_id)
        if found and found[0].state is State.WORKING and not classify.of_outcome(outcome):
            return ""  # it is about to be verified, which saves it
        change = await self.saved(session.task_id, Path(session.workspace), session_ended=True)
        if not change:
            return ""
        try:
            return await to_thread.run_sync(partial(self.workspaces.diff, change, stat=True, limit=2000))
        except Refusal:
            return ""  # the failure has other evidence

    async def saved(self, task_id: str, workspace: Path | None, *, session_ended: bool = False) -> Change | None:
        """Saves the work under the task's ref. None if there is none, or if that fails: the workspace still has it."""
        if not workspace:
            return None
        try:
            save = partial(self.workspaces.save, task_id, workspace, session_ended=session_ended)
            change = await to_thread.run_sync(save)
        except (Refusal, OSError) as error:
            log.warning("work could not be saved", task=task_id, workspace=str(workspace), error=str(error))
            return None
        return change if change.paths else None

    async def show(self, errand: Errand, change: Change | None, file: Path) -> tuple[str, Path | None]:
        """The change as a part of a prompt. If that had to be cut, also `file`, which then holds the whole diff."""
        if not change or not change.paths:
            return "", None
        diff = await to_thread.run_sync(diffs.fitted, errand.plan.root, change.start, change.commit, _DIFF_ROOM)
        if diff.whole:
            file.parent.mkdir(exist_ok=True)
            await to_thread.run_sync(file.write_text, diff.whole, "utf-8")
        whole = file if diff.whole else None
        return prompts.change(diff.files, diff.shown, whole), whole

    @asynccontextmanager
    async def showing(self, errand: Errand, change: Change | None) -> AsyncIterator[tuple[str, Path | None]]:
        """As `show`, with a file that lasts only as long as it is needed."""
        file = self.files.folder / "diffs" / f"{errand.move_id}.diff"
        try:
            yield await self.show(errand, change, file)
        finally:
            file.unlink(missing_ok=True)

    def writable_for(self, workspace: Path) -> tuple[Path, ...]:
        return (self.files.db.parent, *self.workspaces.git_folders(workspace))

    async def _work_to_revise(self, task_id: str | None) -> list[str]:
        """The diffs of the task that is revised, for the prompt. Of many commits, only the first and the last two."""
        commits = [commit for commit, _ in await self.db.read(landings.commits_of, task_id)] if task_id else []
        shown = []
        for commit in dict.fromkeys([*commits[:1], *commits[-2:]]):
            with suppress(Refusal):  # git may have dropped the commits of a branch that was squashed
                diff = await to_thread.run_sync(self.workspaces.diff_of_commit, commit)
                shown.append(f"What landed for {task_id}, as {commit[:10]}:\n\n{prompts.fenced(diff)}")
        return shown

    def _fill(self, errand: Errand, workspace: Path, catch_up: bool) -> Opened:
        task, added = errand.task.spec, errand.task.added
        if added.by == "sync":
            self.workspaces.begin_merge(task.id, errand.run.settings.base, added.base)
            return self.workspaces.open_for_task(task.id, workspace, catch_up=catch_up)
        return self.workspaces.open_for_task(
            task.id, workspace, catch_up=catch_up, for_command=bool(task.run), named=task.files
        )

    async def _open(
        self, errand: Errand, workspace: Path, catch_up: bool, *, is_corrected: bool = False
    ) -> tuple[list[str], Failure | None]:
        """Returns what the musician should know about the workspace, or the failure of `setup` that keeps it out."""
        task = errand.task.spec
        await self.sessions.quiet("setup", errand.task_id)
        opened = await to_thread.run_sync(self._fill, errand, workspace, catch_up)
        news = []
        if opened.conflicts:
            news.append(f"These files hold conflicts that you must resolve: {some(opened.conflicts, 50)}")
        failure = await set_up(self.sessions, self.workspaces, errand, workspace, opened)
        if failure and may_mend_setup(task, has_worked=opened.holds_work or is_corrected):
            news.append(f"The workspace's set-up fails. {failure.summary}\n\n{prompts.fenced(failure.evidence)}")
            return news, None
        return news, failure
