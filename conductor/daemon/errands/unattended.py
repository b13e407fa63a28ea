"""The plan's own commands for unattended mode: `task_pool` and `post_accept`."""

from conductor.daemon.attendance import Sessions
from conductor.daemon.turn.mail import Errand
from conductor.plan.pool import pool_tasks
from conductor.plan.problems import PlanError
from conductor.policy.events import Accepted, Event, Failed, Pooled
from conductor.policy.facts import Failure
from conductor.policy.failures import classify
from conductor.sessions.jobs import Job, shell
from conductor.store import plans
from conductor.store.database import Database
from musician.spec import OUTPUT

_POOL_LIMIT = 32_000_000


async def pool(db: Database, sessions: Sessions, errand: Errand) -> Event:
    command = errand.run.settings.task_pool
    if not command:
        return Pooled(())
    outcome = await sessions.run_once(
        errand, "task_pool", Job("hook", errand.plan.root, shell(command), converses=True)
    )
    if failure := classify.of_outcome(outcome, command):
        return Failed(failure)
    with open(sessions.folder(outcome.session) / OUTPUT, encoding="utf-8", errors="replace") as file:
        output = file.read(_POOL_LIMIT + 1)
    try:
        if len(output) > _POOL_LIMIT:
            raise PlanError("it printed more than 32 MB")
        tasks = pool_tasks(output)
    except PlanError as error:
        return Failed(Failure("ValidationError", "recoverable", "what it printed is no list of tasks", str(error)))
    # A pool may go on listing a task until it has landed.
    new = [task for task in tasks if not await db.read(plans.has, task.id)]
    return Pooled(tuple(new))


async def accept(sessions: Sessions, errand: Errand, branch: str, commit: str) -> Event:
    command = errand.run.settings.post_accept
    if not command:
        return Accepted(None)
    env = {} if errand.run.shared else {"CONDUCTOR_BRANCH": branch, "CONDUCTOR_COMMIT": commit}
    job = Job("hook", errand.plan.root, shell(command), env=env)
    # A failure halts the run, so each start is a new occasion to try.
    outcome = await sessions.run_once(errand, f"post_accept {errand.run.memory.starts}", job)
    return Accepted(classify.of_outcome(outcome, command))
