"""Which function does each kind of errand, and what becomes of one that breaks."""

import errno
from collections.abc import Awaitable, Callable

import anyio

from conductor.daemon.errands import checks, consultation, landing, musicians, preflight, roles, unattended
from conductor.daemon.errands.context import Context
from conductor.daemon.turn.mail import Errand
from conductor.log import log
from conductor.policy.actions import ErrandKind
from conductor.policy.events import Broke, Event, Reread
from conductor.policy.ladder import backoff
from conductor.policy.limits import LONGEST_HOLD
from conductor.refusal import Refusal
from musician.spec import is_full


async def _amend(context: Context, errand: Errand) -> Event:
    assert errand.request
    try:
        return Reread(errand.request, await anyio.to_thread.run_sync(context.reread))
    except Refusal as refusal:
        return Reread(errand.request, None, str(refusal))


ERRANDS: dict[ErrandKind, Callable[[Context, Errand], Awaitable[Event | None]]] = {
    "offer": musicians.offer,
    "correct": roles.correct,
    "review": roles.review,
    "verify": landing.verify,
    "revert": landing.revert,
    "consult": consultation.consult,
    "accept": unattended.accept,
    "pool": unattended.pool,
    "prepare": preflight.prepare,
    "examine": preflight.examine,
    "gate": checks.gate,
    "amend": _amend,
}


async def carry_out(context: Context, errand: Errand) -> Event | None:
    """Every errand can be repeated, so one that meets a fault of git or of the disk is simply tried again."""
    tries = waited = 0
    while True:
        try:
            return await ERRANDS[errand.kind](context, errand)
        except (Refusal, OSError) as error:
            log.warning("an errand failed", errand=errand.kind, task=errand.task_id, error=str(error))
            no_room = getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error)
            if errand.kind != "prepare" and (no_room or _is_full(context)) and waited < LONGEST_HOLD:
                waited += 1  # a full disk spends no count
                await anyio.sleep(1)
            elif errand.kind == "prepare" or (tries := tries + 1) > context.settings.relaunches:
                return Broke(str(error))
            else:
                await anyio.sleep(backoff(context.settings.backoff, tries - 1, errand.task_id))


def _is_full(context: Context) -> bool:
    return is_full(context.files.folder, context.plan.root, context.files.worktrees)
