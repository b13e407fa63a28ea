"""Verifies a task's work and lands it. Any of this can be repeated: the branch moves only to a recorded commit."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import anyio
from anyio import to_thread

from conductor.daemon.errands import roles
from conductor.daemon.errands.checks import Trial, trial
from conductor.daemon.errands.context import Context
from conductor.daemon.turn.mail import Errand, Mail
from conductor.plan.ticks import tick
from conductor.policy import verification
from conductor.policy.events import Checked, CheckedOut, Cleared, Event, Failed, Landed, Reverted
from conductor.policy.facts import Failure
from conductor.policy.limits import LONGEST_HOLD
from conductor.refusal import Refusal
from conductor.store import run, schedule
from conductor.value import Value
from conductor.workspace.change import Candidate, Change, Conflict
from musician.states import CONDUCTOR

_CHECKOUT_POLL = 0.5


class Verdict(Value):
    failure: Failure | None = None
    plan_check: Checked | None = None


async def verify(context: Context, errand: Errand) -> Event:
    return await (_verify_in_place if context.shared else _verify_and_land)(context, errand)


async def _verify_in_place(context: Context, errand: Errand) -> Event:
    task = errand.task
    async with trial(context, errand) as checks:
        verdict = await _check(context, errand, checks)
    if failure := verdict.failure or await roles.final_review(context, errand, None):
        return Failed(failure)
    verified = verification.is_verified(task, verdict.plan_check, context.settings)
    await context.deliver(Mail(task.spec.id, Cleared("", verified, verdict.plan_check), task.move_id))
    return Landed(covers=_passed(verdict.plan_check))


async def _verify_and_land(context: Context, errand: Errand) -> Event:
    task, repository, settings = errand.task, context.repository, context.settings
    spec, words = task.spec, task.report or ""
    if task.landing == "" or (task.landing and await to_thread.run_sync(repository.contains, task.landing)):
        await to_thread.run_sync(repository.forget, spec.id)
        return Landed()
    workspace = await context.workspace_of(spec.id) or context.files.worktrees / "none"
    change = await to_thread.run_sync(context.worktrees.save, spec.id, workspace)
    if fault := verification.fault_in(change, task, words, settings):
        return Failed(fault)

    subject = settings.commit_message.replace("{id}", "\0").replace("{title}", spec.title).replace("\0", spec.id)
    sure = verification.plan_checks(settings) if settings.check else spec.check
    note = (
        "forced"
        if task.forced
        else ""
        if sure and not verification.tolerates_red(task, errand.run.memory)
        else "unverified"
    )

    async def clear(candidate: Candidate, verdict: Verdict) -> bool:
        commit = "" if candidate.commit == candidate.parent else candidate.commit
        verified = verification.is_verified(task, verdict.plan_check, settings)
        return await context.deliver(Mail(spec.id, Cleared(commit, verified, verdict.plan_check), task.move_id))

    verdict = await _land(
        context,
        errand,
        partial(_stack, context, change, subject, spec.id, note),
        partial(_check, context, errand),
        partial(roles.final_review, context, errand, change),
        clear,
    )
    if not verdict.failure:
        await to_thread.run_sync(repository.forget, spec.id)
        return Landed(covers=_passed(verdict.plan_check))
    if verification.is_unexplained(change, task, words) and verdict.failure.name == "CheckFailed":
        return Failed(verification.no_change(words, verdict.failure))
    return Failed(await _send_back(context, errand, workspace, verdict.failure))


async def revert(context: Context, errand: Errand) -> Event:
    task, request = errand.task, errand.request
    assert request and task.landing

    async def check(checks: Trial) -> Verdict:
        result = await checks.check_plan() if context.settings.check else None
        return Verdict(result.failure if result and not errand.run.memory.red else None, result)

    try:
        undo = partial(context.repository.reversal, task.landing, keep=context.plan.sources)
        build = partial(
            _stack, context, await to_thread.run_sync(undo), f"Revert: {task.spec.title}", task.spec.id, "reverted"
        )
        verdict = await _land(context, errand, build, check)
    except Refusal as refusal:
        verdict = Verdict(Failure("GitError", "recoverable", str(refusal)))
    built_on_it = await context.db.read(schedule.started_dependants, task.spec.id)
    return Reverted(request, tuple(built_on_it), verdict.failure, verdict.plan_check)


async def _land(
    context: Context,
    errand: Errand,
    build: Callable[[str], Candidate | Conflict],
    check: Callable[[Trial], Awaitable[Verdict]],
    review: Callable[[], Awaitable[Failure | None]] | None = None,
    clear: Callable[[Candidate, Verdict], Awaitable[bool]] | None = None,
) -> Verdict:
    """Tries until a verdict stands on the branch's real tip. Each new try follows from someone else's progress."""
    repository = context.repository
    rejection: Failure | None = None
    with context.queue.join() as place:
        while True:
            with context.parking(errand.task_id):
                ahead = await place.base()
            onto = ahead or await to_thread.run_sync(repository.tip)
            built = await to_thread.run_sync(build, onto)
            terms = await _terms(context)
            verdict = Verdict()
            if isinstance(built, Conflict):
                verdict = Verdict(verification.conflict(built.paths, built.detail))
            else:
                place.offer(built.commit)
                with place.until_outdated():
                    async with trial(context, errand, built.commit, built.tree) as checks:
                        verdict = await check(checks)
            if review and not verdict.failure and not place.outdated:
                rejection, review = await review(), None  # it judges the change, whatever that stands on
            verdict = Verdict(verdict.failure or rejection, verdict.plan_check)
            if verdict.failure:
                place.offer(None)
            with context.parking(errand.task_id):
                await place.turn()
            if place.outdated or terms != await _terms(context):
                continue
            if verdict.failure:
                if await to_thread.run_sync(repository.tip) == onto:
                    return verdict
                continue
            assert isinstance(built, Candidate)
            if built.commit != onto:
                await _until_not_checked_out(context)
            if clear and not await clear(built, verdict):
                await anyio.sleep_forever()  # the task has moved on, so this errand is about to be cancelled
            if await to_thread.run_sync(repository.advance, built.parent, built.commit):
                place.landed()
                return verdict


async def _terms(context: Context) -> object:
    """A verdict is void once these change: a task ahead may suspend the plan's check, or an amendment alter it."""
    settings = context.settings
    return (await context.db.read(run.memory)).red, verification.plan_checks(settings), settings.workdir, settings.setup


def _stack(context: Context, change: Change, subject: str, task_id: str, note: str, onto: str) -> Candidate | Conflict:
    ticks = partial(tick, context.plan, task_id, done=note != "reverted") if context.plan.origins else None
    return context.repository.stack(change, onto, subject, task_id, rewrite=ticks, note=note)


async def _check(context: Context, errand: Errand, checks: Trial) -> Verdict:
    task = errand.task
    if failure := (await checks.check(verification.own_checks(task), task.spec)).failure:
        return Verdict(failure)
    if not verification.plan_checks(context.settings):
        return Verdict()
    result = await checks.check_plan(trust_green=not context.shared)  # there, no tree id tells of a change
    expected = verification.tolerates_red(task, await context.db.read(run.memory))
    return Verdict(None if expected else result.failure, result)


async def _send_back(context: Context, errand: Errand, workspace: Path, failure: Failure) -> Failure:
    """The musician must find what it is told about: the tip that its work failed on, or the conflict laid out."""
    if failure.type == "review":
        return failure
    await to_thread.run_sync(partial(context.worktrees.open_for_task, errand.task_id, workspace, catch_up=True))
    return verification.on_merged_tree(failure) if failure.name == "CheckFailed" else failure


async def _until_not_checked_out(context: Context) -> None:
    """To move a branch under someone would make their next commit undo the landing."""
    where = await to_thread.run_sync(context.repository.checked_out_at)
    if not where:
        return
    problem = f"{context.repository.branch} is checked out in {where}. Switch to another branch there."
    if not context.engine.attending:
        raise Refusal(problem)
    await context.deliver(Mail(CONDUCTOR, CheckedOut(str(where))))
    try:
        for _ in range(int(LONGEST_HOLD / _CHECKOUT_POLL)):
            await anyio.sleep(_CHECKOUT_POLL)
            if not await to_thread.run_sync(context.repository.checked_out_at):
                return
        raise Refusal(problem)
    finally:
        with anyio.CancelScope(shield=True), anyio.move_on_after(5):
            await context.deliver(Mail(CONDUCTOR, CheckedOut(None)))


def _passed(check: Checked | None) -> bool:
    return check is not None and check.failure is None
