"""Hands each errand what it needs, and tries it again if git or the disk fails it."""

import errno
from collections.abc import Awaitable, Callable
from functools import lru_cache
from pathlib import Path
from typing import assert_never

from anyio import to_thread

from conductor.daemon.attendance import Sessions
from conductor.daemon.errands import preflight, unattended
from conductor.daemon.errands.asking import Asker
from conductor.daemon.errands.checks import Checker
from conductor.daemon.errands.consultation import Consultation
from conductor.daemon.errands.forge import ForgeVisits
from conductor.daemon.errands.judging import Judging
from conductor.daemon.errands.musicians import Musicians
from conductor.daemon.errands.reviews import Reviews
from conductor.daemon.errands.roles import Roles
from conductor.daemon.turn.mail import Errand
from conductor.log import log
from conductor.plan.model import Plan
from conductor.policy import errands
from conductor.policy.events import Broke, Checked, Confirmed, Event, Request, Reread
from conductor.policy.failures import retry
from conductor.policy.failures.retry import Setback
from conductor.refusal import Refusal
from conductor.sessions import confinement
from conductor.sessions.host import Host
from conductor.sessions.retrying import persist
from conductor.store.database import Database
from conductor.store.files import RunFiles
from conductor.workspace.interface import Workspaces
from conductor.workspace.repository import Repository
from conductor.workspace.shared import SharedWorkspace
from musician.spec import is_full

_WorkWithGit = (
    errands.Save
    | errands.Reverse
    | errands.Build
    | errands.Overlay
    | errands.Survey
    | errands.Confirm
    | errands.AwaitBranch
    | errands.Seal
    | errands.Advance
)


@lru_cache(maxsize=1)  # it remembers what it has asked git
def _private_workspaces(repository: Repository, home: Path, **options: tuple[str, ...]) -> Workspaces:
    from conductor.workspace.private.workspaces import PrivateWorkspaces

    return PrivateWorkspaces(repository, home, **options)


class Dispatcher:
    def __init__(
        self,
        db: Database,
        files: RunFiles,
        host: Host,
        sessions: Sessions,
        repository: Repository,
        next_turn: Callable[[], Awaitable[None]],
        reread: Callable[[], Plan],
    ) -> None:
        self._db = db
        self._files = files
        self._host = host
        self._sessions = sessions
        self._repository = repository
        self._reread = reread
        self._visits = ForgeVisits(files, repository)
        self._checker = Checker(db, sessions)
        self.asker = Asker(db, sessions, files.worktrees, next_turn)

    async def carry_out(self, errand: Errand) -> Event:
        async def attempt() -> Event | Setback:
            try:
                return await self._do(errand)
            except (Refusal, OSError) as error:
                log.warning("an errand failed", errand=errand.name, task=errand.task_id, error=str(error))
                no_room = self._is_out_of_room(error, errand.plan)
                return retry.of_fault(str(error), no_room=no_room, prepared=errand.run.memory.prepared)

        result = await persist(attempt, errand.relaunches, errand.run.settings.backoff)
        return Broke(result.why) if isinstance(result, Setback) else result

    def musicians(self, plan: Plan) -> Musicians:
        return Musicians(self._db, self._sessions, self._workspaces(plan), self._files)

    async def _do(self, errand: Errand) -> Event:
        work, plan = errand.work, errand.plan
        match work:
            case errands.Offer():
                return await self.musicians(plan).offer(errand)
            case errands.Merge():
                return await self.musicians(plan).merge(errand)
            case errands.Correct():
                return await self._roles(plan).correct(errand, work)
            case errands.Review():
                return await self._reviews(plan).in_mid_task(errand)
            case errands.FinalReview():
                return await self._reviews(plan).before_landing(errand, work)
            case errands.Consult():
                consultation = Consultation(self._db, self._sessions, self.asker, self.musicians(plan), self._files)
                return await consultation.hold(errand, work)
            case errands.Accept(commit):
                return await unattended.accept(self._sessions, errand, self._repository.branch, commit)
            case errands.Check():
                return Checked(await self._checker.check(errand, self._workspaces(plan), work))
            case _ if isinstance(work, _WorkWithGit):
                return await self._land(errand, work)
            case errands.Prepare(check):
                trial = preflight.BaseTrial(self._sessions, self._checker, self._workspaces(plan), self._files)
                return await trial.prepare(errand, check, sets_up_remotely=self._host.sets_up)
            case errands.Examine():
                return await preflight.examine(self._host, errand)
            case errands.Pool():
                return await unattended.pool(self._db, self._sessions, errand)
            case errands.Visit():
                return await self._visits.visit(plan, work)
            case errands.Judge():
                path, workspaces = self._files.worktrees / "check-critic", self._workspaces(plan)
                judging = Judging(self._db, self._sessions, self.asker, self._checker, workspaces, path)
                return await judging.judge(errand, work)
            case errands.Amend(request):
                return await self._amend(request)
            case errands.Ship(step=step):
                if isinstance(step, errands.Check):
                    return Checked(await self._checker.check(errand, self._workspaces(plan), step))
                from conductor.daemon.errands.shipping import Shipper

                return await Shipper(self._db, self._repository, plan).do(step)
            case _:
                assert_never(work)

    async def _land(self, errand: Errand, work: _WorkWithGit) -> Event:
        from conductor.daemon.errands import landing  # a run in the shared workspace never needs it

        def lander() -> landing.Lander:
            plan = errand.plan
            return landing.Lander(self._db, self._repository, self._workspaces(plan), plan, errand.task.spec)

        match work:
            case errands.Save():
                return await lander().save()
            case errands.Reverse():
                return await lander().reverse()
            case errands.Build(change=None):
                return await landing.build_gate(self._db, self._repository)
            case errands.Build():
                return await lander().build(work)
            case errands.Overlay():
                return await landing.overlay(self._db, self._repository, work)
            case errands.Survey(tip):
                return await landing.survey(self._db, self._repository, tip)
            case errands.Confirm(tree, catch_up):
                confirmed = await landing.confirm(self._repository, tree)
                if catch_up and isinstance(confirmed, Confirmed):
                    await lander().catch_up()
                return confirmed
            case errands.AwaitBranch():
                return await landing.await_branch(self._repository)
            case errands.Seal():
                return await lander().seal(work)
            case errands.Advance():
                return await lander().advance(work)
            case _:
                assert_never(work)

    async def _amend(self, request: Request) -> Reread:
        try:
            plan = await to_thread.run_sync(self._reread)
            await to_thread.run_sync(confinement.require, plan, self._files)
            return Reread(request, plan)
        except Refusal as refusal:
            return Reread(request, None, str(refusal))

    def _roles(self, plan: Plan) -> Roles:
        return Roles(self._db, self._sessions, self.asker, self.musicians(plan))

    def _reviews(self, plan: Plan) -> Reviews:
        return Reviews(self._db, self._sessions, self.asker, self._checker, self.musicians(plan))

    def _workspaces(self, plan: Plan) -> Workspaces:
        settings = plan.settings
        if settings.workspace == "shared":
            return SharedWorkspace(plan.root)
        return _private_workspaces(
            self._repository,
            self._files.worktrees,
            copied=settings.copied,
            sources=plan.sources,
            documents=plan.documents,
            setup=() if self._host.sets_up else settings.setup,
            setup_inputs=settings.setup_inputs,
        )

    def _is_out_of_room(self, error: Exception, plan: Plan) -> bool:
        said_so = getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error)
        return said_so or is_full(self._files.folder, plan.root, self._files.worktrees)
