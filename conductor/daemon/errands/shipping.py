"""A shipment's work with git. `policy/shipping/progress.py` says which step is next, and each can be repeated."""

import sqlite3
from collections.abc import Iterable

from anyio import to_thread

from conductor.plan.model import Plan
from conductor.plan.secrets import secrets_of
from conductor.policy import errands
from conductor.policy.events import Assembled, BranchMade, Broke, Declined, Traced
from conductor.policy.facts import CheckResult
from conductor.refusal import Refusal
from conductor.store import checks, plans, shipments
from conductor.store.database import Database
from conductor.value import Value
from conductor.workspace import base
from conductor.workspace.git import GitError
from conductor.workspace.repository import Repository
from conductor.workspace.shipping.assembly import assemble
from conductor.workspace.shipping.branch import ShipBranch, message_of
from conductor.workspace.shipping.history import read_history
from conductor.workspace.shipping.pieces import Clash, Draft, History


class Shipper(Value):
    db: Database
    repository: Repository
    plan: Plan

    async def do(
        self, step: errands.Trace | errands.Assemble | errands.MakeBranch
    ) -> Traced | Assembled | BranchMade | Declined | Broke:
        """Nothing is tried again, since a person is waiting for the answer."""
        try:
            if isinstance(step, errands.Trace):
                history = await to_thread.run_sync(self._read_history, step)
                return Traced(history, await self.db.read(plans.tasks), await self.db.read(shipments.unfinished))
            if isinstance(step, errands.Assemble):
                return await self._assemble(step)
            branch = ShipBranch(self.repository, step.branch)
            return BranchMade(await to_thread.run_sync(branch.make, step.onto, step.drafts, self._message_of))
        except GitError as error:
            return Broke(str(error))
        except Refusal as refusal:
            return Declined(str(refusal))

    def _read_history(self, step: errands.Trace) -> History:
        ShipBranch(self.repository, step.branch).require_free()
        secrets_of(self.plan, afresh=True)
        onto = base.require(self.repository, self.plan.settings.base, step.base)
        return read_history(self.repository, onto.name, onto.commit)

    async def _assemble(self, step: errands.Assemble) -> Assembled:
        history = step.history
        drafts = await to_thread.run_sync(assemble, self.plan, history, step.recipe, self._message_of)
        if isinstance(drafts, Clash):
            return Assembled(drafts)
        trees = dict.fromkeys([history.onto_tree, *(draft.tree for draft in drafts)])
        return Assembled(drafts, await self.db.read(_passes_on, trees))

    def _message_of(self, draft: Draft) -> str:
        return secrets_of(self.plan).masked(message_of(self.repository, draft))


def _passes_on(db: sqlite3.Connection, trees: Iterable[str]) -> tuple[CheckResult, ...]:
    return tuple(result for tree in trees for result in checks.passes_on(db, tree, own=True))
