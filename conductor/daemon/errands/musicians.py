"""Gets a task's workspace ready for a musician, and keeps what the musician wrote."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from anyio import to_thread

from conductor.agents import prompts
from conductor.daemon.errands.checks import set_up
from conductor.daemon.errands.context import Context
from conductor.daemon.turn.mail import Errand, Performance
from conductor.daemon.turn.writer import REPORT
from conductor.log import log
from conductor.policy import classify
from conductor.policy.events import Event, Failed, Offered
from conductor.policy.facts import Failure, Outcome, RunFacts, TaskFacts
from conductor.refusal import Refusal
from conductor.sessions.jobs import Job, shell
from conductor.store import briefs, tasks
from musician.states import State


async def prepare(context: Context, performance: Performance) -> Job | Failure:
    session, brief = performance.session, performance.brief
    task, workspace = brief.task, Path(session.workspace)
    # `setup` is filed under the state in which the task was launched.
    errand = Errand("offer", RunFacts(context.settings), TaskFacts(task, State.WATCHING, session.move_id))
    news, failure = await _open(context, errand, workspace, performance.catch_up)
    if failure and not (task.prompt and brief.guidance):
        return failure
    if failure:  # its own work may be the cause, and only it can mend that
        news.append(f"The workspace's set-up fails. {failure.summary}\n\n{prompts.fenced(failure.evidence)}")
    if task.run:
        return Job(
            "musician",
            workspace,
            shell(task.run),
            task=task,
            prompt=prompts.musician(brief, context.settings, news),
            guidance=brief.guidance,
        )
    if performance.conversation:
        prompt = prompts.resumed(brief, news)
    else:
        prompt = prompts.musician(brief, context.settings, news)
    return Job(
        "musician",
        workspace,
        agent=session.agent,
        task=task,
        prompt=prompt,
        guidance=brief.guidance,
        conversation=performance.conversation,
        writable=writable_for(context, workspace),
    )


def writable_for(context: Context, workspace: Path) -> tuple[Path, ...]:
    return (context.files.db.parent, *(() if context.shared else context.repository.git_dirs(workspace)))


async def offer(context: Context, errand: Errand) -> Event:
    """An external task is offered once its workspace and its instructions are there."""
    task = errand.task
    workspace = await context.workspace_of(task.spec.id)
    assert workspace
    news, failure = await _open(context, errand, workspace, catch_up=True)
    if failure:
        return Failed(failure)
    path = (
        context.files.folder
        / "instructions"
        / f"{await context.db.read(tasks.number_of, task.spec.id)}-{task.move_id}.md"
    )
    path.parent.mkdir(exist_ok=True)
    brief = await context.db.read(briefs.brief, task.spec)
    path.write_text(prompts.musician(brief, context.settings, news), encoding="utf-8")
    return Offered(str(path))


async def _open(context: Context, errand: Errand, workspace: Path, catch_up: bool) -> tuple[list[str], Failure | None]:
    """Returns what the musician should know about the workspace, and the failure of `setup`."""
    if context.shared:
        return [], None
    await context.sessions.quiet(errand.task_id, "setup")
    opened = await to_thread.run_sync(
        partial(context.worktrees.open_for_task, errand.task_id, workspace, catch_up=catch_up)
    )
    news = (
        [f"These files hold conflicts that you must resolve: {', '.join(opened.conflicts)}"] if opened.conflicts else []
    )
    return news, await set_up(context, errand, workspace) if opened.needs_setup else None


async def keep_work(context: Context, outcome: Outcome) -> str:
    """Returns the diffstat, as evidence."""
    session = outcome.session
    if outcome.reading.words:
        with suppress(OSError):  # the log has them too
            (context.sessions.folder(session) / REPORT).write_text(outcome.reading.words + "\n", "utf-8", "replace")
    if context.shared:
        return ""
    found = await context.db.read(tasks.facts, session.task_id)
    if found and found[0].state is State.WORKING and not classify.of_outcome(outcome):
        return ""  # it is about to be verified, which saves it
    return await diff_of(context, session.task_id, Path(session.workspace), stat=True)


async def diff_of(context: Context, task_id: str, workspace: Path, *, stat: bool = False) -> str:
    """Saves the work under the task's ref on the way. If that fails, the worktree still has it."""
    if context.shared:
        return ""

    def save() -> str:
        change = context.worktrees.save(task_id, workspace)
        limit = 2000 if stat else 60_000
        return context.repository.diff(change.base, change.commit, stat=stat, limit=limit) if change.paths else ""

    try:
        return await to_thread.run_sync(save)
    except (Refusal, OSError) as error:
        log.warning("work could not be saved", task=task_id, workspace=str(workspace), error=str(error))
        return ""
