"""The plan's own commands for unattended mode: `task_pool` and `post_accept`."""

from dataclasses import replace

from conductor.daemon.errands.context import Context
from conductor.daemon.turn.mail import Errand
from conductor.plan.problems import PlanError
from conductor.plan.revision import pool_tasks
from conductor.policy import classify
from conductor.policy.events import Accepted, Event, Failed, Pooled
from conductor.policy.facts import Failure, Outcome
from conductor.sessions.jobs import Job, shell
from conductor.store import plans
from musician.spec import OUTPUT

_POOL_LIMIT = 32_000_000


async def pool(context: Context, errand: Errand) -> Event:
    command = context.settings.task_pool
    if not command:
        return Pooled(())
    outcome = await _run(context, errand, "task_pool", Job("hook", context.plan.root, shell(command), converses=True))
    if failure := classify.of_outcome(outcome, command):
        return Failed(failure)
    with open(context.sessions.folder(outcome.session) / OUTPUT, encoding="utf-8", errors="replace") as file:
        output = file.read(_POOL_LIMIT + 1)
    next_id = f"pool-{errand.move_id}"
    while await context.db.read(plans.has, next_id):  # a recovered database counts its rounds from an earlier one
        next_id += "+"
    try:
        if len(output) > _POOL_LIMIT:
            raise PlanError("it printed more than 32 MB")
        tasks = pool_tasks(output, next_id)
    except PlanError as error:
        return Failed(Failure("ValidationError", "recoverable", "what it printed is no list of tasks", str(error)))
    # A pool may go on listing a task until it has landed.
    new = [task for task in tasks if not await context.db.read(plans.has, task.id)]
    return Pooled(tuple(new))


async def accept(context: Context, errand: Errand) -> Event:
    command = context.settings.post_accept
    if not command:
        return Accepted(None)
    env = (
        {}
        if context.shared
        else {"CONDUCTOR_BRANCH": context.repository.branch, "CONDUCTOR_COMMIT": errand.task.landing or ""}
    )
    job = Job("hook", context.plan.root, shell(command))
    async with context.hook_lock:  # one at a time, in the order of the landings
        # A failure halts the run, and the next start must try again.
        outcome = await _run(context, errand, f"post_accept {errand.run.memory.starts}", replace(job, env=env))
    return Accepted(classify.of_outcome(outcome, command))


async def _run(context: Context, errand: Errand, purpose: str, job: Job) -> Outcome:
    return await context.sessions.earlier(errand, purpose) or await context.sessions.run(errand, purpose, job)
