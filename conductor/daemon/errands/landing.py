"""The merge queue's work with git. `policy/landing/queue.py` says which step is next, and each can be repeated."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import anyio
from anyio import to_thread

from conductor.daemon.errands.inspection import clashes_of, inspect, with_revivals
from conductor.plan.added import Added
from conductor.plan.model import Plan, Task
from conductor.plan.secrets import secrets_of
from conductor.plan.ticks import tick
from conductor.policy import errands
from conductor.policy.events import (
    Advanced,
    Broke,
    Built,
    CheckedOut,
    Confirmed,
    Overlaid,
    Saved,
    Sealed,
    Surveyed,
    TipMoved,
)
from conductor.policy.landing import summaries
from conductor.policy.limits import LONGEST_HOLD
from conductor.store import additions, checks, findings, landings, tasks
from conductor.store.database import Database
from conductor.store.queries import said
from conductor.value import Value
from conductor.workspace import added_tasks, candidates, commits, trees, undoing
from conductor.workspace.change import Candidate, Change, Commit, Conflict, Trailer
from conductor.workspace.inspected import Inspection
from conductor.workspace.interface import Workspaces
from conductor.workspace.repository import Repository

_CHECKOUT_POLL = 0.5


async def build_gate(db: Database, repository: Repository) -> Built:
    tip = await to_thread.run_sync(repository.tip)
    tree = await to_thread.run_sync(repository.tree_of, tip)
    return Built(Candidate(tip, tip, tree, tree), True, await db.read(checks.passes_on, tree))


async def survey(db: Database, repository: Repository, tip: Candidate) -> Surveyed:
    own_checks = await db.read(landings.own_checks)
    history = await to_thread.run_sync(commits.history, repository, tip.commit) if own_checks else ()
    return Surveyed(history, own_checks, await db.read(checks.passes_on, tip.tree, own=True))


async def overlay(db: Database, repository: Repository, order: errands.Overlay) -> Overlaid:
    root, candidate = repository.root, order.candidate

    def lay_over() -> Commit:
        changed = trees.differences(root, candidate.parent_tree, candidate.tree)
        entries = {path: changed[path][1] for path in order.paths if path in changed}
        tree = trees.edited(root, candidate.parent_tree, entries)
        return Commit(trees.commit_tree(root, tree, "The tests, without the work", candidate.parent), tree)

    commit = await to_thread.run_sync(lay_over)
    return Overlaid(commit, await db.read(checks.passes_on, commit.tree, own=True))


async def confirm(repository: Repository, tree: str) -> Confirmed | TipMoved:
    return Confirmed() if await to_thread.run_sync(repository.tree_of, repository.branch_ref) == tree else TipMoved()


async def await_branch(repository: Repository) -> CheckedOut | Broke:
    for _ in range(int(LONGEST_HOLD / _CHECKOUT_POLL)):
        await anyio.sleep(_CHECKOUT_POLL)
        where = await to_thread.run_sync(repository.checked_out_at)
        if not where:
            return CheckedOut(None)
    return Broke(f"{repository.branch} is checked out in {where}. Switch to another branch there.")


class Lander(Value):
    """The steps that concern one task's work, or its revert."""

    db: Database
    repository: Repository
    workspaces: Workspaces
    plan: Plan
    task: Task

    async def save(self) -> Saved:
        workspace = await self._workspace()
        landed = await self.db.read(landings.unrelated_to, self.task.id, undoing.RECENT)
        change, seen = await to_thread.run_sync(self._save_and_inspect, workspace, landed)
        if seen and change.merges and (reverts := await self.db.read(landings.reverts)):
            seen = await to_thread.run_sync(with_revivals, self.repository.root, change, seen, reverts)
        return Saved(change, seen, await self.db.read(findings.sent_back, self.task.id))

    def _save_and_inspect(self, workspace: Path, landed: Mapping[str, str]) -> tuple[Change, Inspection | None]:
        change = self.workspaces.save(self.task.id, workspace, session_ended=True)
        if change.lost or change.obstacles:
            return change, None
        strays, secrets = self.workspaces.strays_of(self.task.id, workspace), secrets_of(self.plan, afresh=True)
        return inspect(self.repository.root, strays, change, self.task, secrets, landed)

    async def reverse(self) -> Saved:
        known = await self.db.read(landings.commits_of, self.task.id)

        def reversal() -> Change:
            on_branch = [commit for commit, landed in known if landed or self.repository.contains(commit)]
            return candidates.reversal(self.repository, on_branch, keep=self.plan.sources)

        return Saved(await to_thread.run_sync(reversal))

    async def build(self, order: errands.Build) -> Built:
        change, plan = order.change, self.plan
        assert change
        message = await self._message("reverted" if order.reverts else "")
        ticks = partial(tick, plan, self.task.id, done=not order.reverts) if plan.origins else None

        def stack() -> Candidate | Conflict:
            if change.dropped:  # the musician has been asked about them, and they stand
                self.workspaces.settle_conflicts(self.task.id)
            return candidates.stack(self.repository, change, order.onto, message, rewrite=ticks)

        built = await to_thread.run_sync(stack)
        if isinstance(built, Conflict):
            return Built(built, order.onto is None)
        clashes = () if order.reverts else await to_thread.run_sync(clashes_of, self.repository.root, change, built)
        return Built(built, order.onto is None, await self.db.read(checks.passes_on, built.tree), clashes)

    async def catch_up(self) -> None:
        """Brings the workspace to the tip, where its musician can see the failure or the conflict."""
        workspace = await self._workspace()
        await to_thread.run_sync(partial(self.workspaces.open_for_task, self.task.id, workspace, catch_up=True))

    async def seal(self, order: errands.Seal) -> Sealed | TipMoved | CheckedOut:
        return await to_thread.run_sync(self._seal, order, await self._message(order.note))

    def _seal(self, order: errands.Seal, message: str) -> Sealed | TipMoved | CheckedOut:
        repository, candidate = self.repository, order.candidate
        tip, where = repository.tip_and_checkout()
        if tip != candidate.parent and repository.tree_of(tip) != candidate.parent_tree:
            return TipMoved()
        if not candidate.changes_something:
            return Sealed(tip, "")
        if where:
            return CheckedOut(str(where))
        if tip == candidate.parent and order.note in ("", "reverted"):  # the candidate was made with this very message
            return Sealed(tip, candidate.commit)
        parents = filter(None, (tip, candidate.merges))
        return Sealed(tip, trees.commit_as_user(repository.root, candidate.tree, message, *parents))

    async def advance(self, order: errands.Advance) -> Advanced | TipMoved:
        await self._keep_followups()
        return await to_thread.run_sync(self._advance, order, await self._workspace())

    def _advance(self, order: errands.Advance, workspace: Path) -> Advanced | TipMoved:
        repository = self.repository
        moved = not order.commit or (order.parent is not None and repository.advance(order.parent, order.commit))
        if not moved and not repository.contains(order.commit):
            return TipMoved()
        self.workspaces.finish(self.task.id, workspace, publish_tags=bool(self.task.run))
        return Advanced()

    async def _message(self, note: Trailer) -> str:
        task = self.task
        work, added = await self.db.read(landings.work_of, task.id), await self.db.read(additions.of_task, task.id)
        if note == "reverted":
            undone = [commit for commit, landed in await self.db.read(landings.commits_of, task.id) if landed]
            subject = await to_thread.run_sync(self.repository.subject_of, undone[0]) if undone else ""
            text = f"Revert: {subject or summaries.title_of(task, added)}"
        else:
            summary = secrets_of(self.plan).masked(await self.db.read(said.summary, task.id))
            text = summaries.message(task, added, summary, self.plan.settings)
        return commits.message(
            self.repository, secrets_of(self.plan).masked(text), task.id, work=work, note=note, added=added
        )

    async def _keep_followups(self) -> None:
        """Copies the task's follow-ups into git. If the database were lost, nobody would report them again."""
        for followup in await self.db.read(additions.followups, self.task.id):
            keys, added = followup.model_dump(mode="json", exclude_defaults=True), Added("followup", self.task.id)
            await to_thread.run_sync(added_tasks.keep, self.repository, keys, added)

    async def _workspace(self) -> Path:
        """A task that never had one gets a path with nothing at it, which reads as a workspace that was lost."""
        path = await self.db.read(tasks.workspace_of, self.task.id)
        return Path(path or "/nonexistent")
