"""The merge queue, as data: who waits to land, and what each of them needs next.

An item's change is built on the trees of the items ahead of it, on the bet that they will land, so that all can be
checked side by side. A build stands for as long as the tree beneath it does, and a check's result for as long as its
tree and its terms do. So nothing is ever declared void: `orders` works out from the start what is still missing.
Only the first item may land or be sent back.

The queue is not stored. Every task that is `verifying` joins it again after a restart, and finds its sessions again.
"""

from collections.abc import Iterator
from dataclasses import replace

from conductor.policy import errands
from conductor.policy.errands import QueueWork
from conductor.policy.facts import LANDING, RunFacts
from conductor.policy.landing import blame, right_of_way, verdicts
from conductor.policy.landing.items import Item
from conductor.policy.landing.verdicts import Verdict
from conductor.value import Value
from conductor.workspace.change import Candidate


class Queue(Value):
    items: tuple[Item, ...] = ()
    tip_tree: str | None = None  # as it was last seen

    def item_of(self, task_id: str) -> Item | None:
        return next((item for item in self.items if item.task_id == task_id), None)

    def joined(self, new: Item) -> "Queue":
        """Adds an item at the end. The policy asks at every step, so one that is there already is left as it is."""
        queue = self.after_move(new.task_id, new.move_id)
        return queue if queue.item_of(new.task_id) else replace(queue, items=(*queue.items, new))

    def updated(self, new: Item) -> "Queue":
        return replace(self, items=tuple(new if item.task_id == new.task_id else item for item in self.items))

    def without(self, gone: Item) -> "Queue":
        return replace(self, items=tuple(item for item in self.items if item.task_id != gone.task_id))

    def after_move(self, task_id: str, move_id: int) -> "Queue":
        """Drops the item of a task that has changed state.

        The gate is dropped when any task does, since it covers all.
        """

        def is_void(item: Item) -> bool:
            concerned = task_id == item.task_id if item.task else task_id != item.task_id
            return concerned and item.move_id < move_id

        if not any(map(is_void, self.items)):
            return self
        return replace(self, items=tuple(item for item in self.items if not is_void(item)))


class Order(Value):
    """What an item needs next. With no work it waits, unless it is first in the shared workspace and has a verdict."""

    item: Item
    work: QueueWork | None = None
    verdict: Verdict | None = None


class _Beneath(Value):
    """What the branch will be when an item gets to land, if all items ahead of it land."""

    tree: str | None
    commit: str | None  # None for the branch's tip
    red: bool  # the plan's check is expected to fail there


def orders(queue: Queue, run: RunFacts) -> list[Order]:
    """One for each item. Those that yield to another task's right of way wait, and hold nobody up."""
    wanted = _side_by_side(queue, run) if run.shared else _stacked(queue, run)
    return list(_within_jobs(wanted, 1 if run.memory.serial_checks else run.settings.jobs))


def _side_by_side(queue: Queue, run: RunFacts) -> Iterator[Order]:
    """In the shared workspace nothing is committed, so no item waits for another."""
    for item in queue.items:
        judged = verdicts.judge(item, run.memory.red, run)
        yield Order(item, verdict=judged) if isinstance(judged, Verdict) else Order(item, judged)


def _stacked(queue: Queue, run: RunFacts) -> Iterator[Order]:
    beneath: _Beneath | None = _Beneath(queue.tip_tree, None, run.memory.red)
    first = True
    for item in queue.items:
        if right_of_way.must_yield(item, run):
            yield Order(item)
            continue
        order = _order_for(item, beneath, first, run)
        yield order
        first = False
        beneath = beneath and _after(order, beneath, run)


def _order_for(item: Item, beneath: _Beneath | None, first: bool, run: RunFacts) -> Order:
    """`beneath` is None while an item ahead has yet to be built."""
    if item.recorded:
        return Order(item, item.recorded)
    if item.task and not item.change:
        return Order(item, errands.Reverse() if item.request else errands.Save())
    if not beneath or not (item.task or first):
        return Order(item)
    if not item.is_built_on(beneath.tree):
        return Order(item, errands.Build(item.change, beneath.commit, reverts=bool(item.request)))
    judged = verdicts.judge(item, beneath.red, run)
    if isinstance(judged, errands.Check) and _can_wait(judged, first, run):
        return Order(item)
    if not isinstance(judged, Verdict):
        return Order(item, judged)
    return Order(item, _last_step(item, judged, run) if first else None, judged)


def _can_wait(check: errands.Check, first: bool, run: RunFacts) -> bool:
    """Whether to put off an experiment. It would stop all other checks, and the fault may be that of an item ahead."""
    if check.purpose in ("recheck", "probe", "parent") and not first:
        return True
    return check.purpose == "probe" and blame.until_probe(run) > 0


def _last_step(item: Item, verdict: Verdict, run: RunFacts) -> QueueWork:
    assert item.built
    if verdict.failure or not item.task:
        goes_back = bool(verdict.failure and item.task and not item.request)
        return errands.Confirm(item.built.parent_tree, catch_up=goes_back)
    assert isinstance(item.built, Candidate)
    # Moving a branch under someone would make their next commit undo the landing.
    if item.built.changes_something and any(hold.scope == LANDING for hold in run.holds):
        return errands.AwaitBranch()
    return errands.Seal(item.built, verdict.note)


def _after(order: Order, beneath: _Beneath, run: RunFacts) -> _Beneath | None:
    """What the next item has to build on."""
    item = order.item
    if not item.task or (order.verdict and order.verdict.failure):
        return beneath
    if not isinstance(item.built, Candidate) or not (item.recorded or item.is_built_on(beneath.tree)):
        return None
    return _Beneath(item.built.tree, item.built.commit, verdicts.leaves_red(item, beneath.red, run))


def _within_jobs(wanted: Iterator[Order], jobs: int) -> Iterator[Order]:
    checks = 0
    for order in wanted:
        is_check = isinstance(order.work, errands.Check)
        checks += is_check
        yield Order(order.item) if is_check and checks > jobs else order
