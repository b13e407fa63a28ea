"""The tasks that the operator adds to a run. Once they are there, they are tasks like any other."""

import json
from collections.abc import Mapping

from conductor.plan.added import Added, free_id
from conductor.plan.consistency import is_reserved
from conductor.plan.keys import short_title
from conductor.plan.model import Task
from conductor.plan.revision import Revision, check_revision, read_tasks
from conductor.policy import messages
from conductor.policy.actions import Action, Reply, Revise
from conductor.policy.amendment import Known
from conductor.policy.events import Request
from conductor.policy.facts import RunFacts, TaskFacts
from conductor.refusal import Refusal
from musician.states import State

ACTIONS = ("add", "revise", "sync")
_LONGEST_STEM = 180  # of an id, which leaves room for what is put after it
# What a revision takes over from its task: all that says where the work is done, by whom, and when it counts.
_INHERITED = ("check", "files", "mentions", "workdir", "agent", "requires", "resources", "timeout", "stall_after")

_MEND_THE_MERGE = """\
The base branch has new commits, and Conductor has merged them into this run's branch. The result is in the current \
folder as uncommitted changes, and it has conflicts or fails a check. Resolve each conflict so that the purpose of \
both sides is kept, and mend what the merge has broken. Undo none of the base's changes, and do not run `git merge`, \
`git reset` or `git stash`: Conductor makes the merge commit."""


def request(asked: Request, task: TaskFacts | None, known: Mapping[str, Known], run: RunFacts) -> list[Action]:
    """`task` is the one that the request names, if the run has it."""
    try:
        if asked.action == "sync":
            return _sync(asked, known, run)
        if task and asked.action == "revise":
            return _put(asked, *_revision(asked, task, known, run), f", to revise {task.spec.id}")
        return _put(asked, *_addition(asked, known, run))
    except Refusal as refusal:
        return [Reply(asked, str(refusal), refused=True)]


def merges_first(task: TaskFacts) -> bool:
    """Whether the task is a sync that git should try alone: it has not failed, and has no words to hear."""
    return task.added.by == "sync" and task.state is State.PENDING and not (task.failures or task.unheard)


def _put(asked: Request, new: Task, added: Added, purpose: str = "") -> list[Action]:
    news = f"{new.id} is added{purpose}"
    return [Revise(Revision("operator", news, (new,), added=added)), Reply(asked, news, added=new.id)]


def _sync(asked: Request, known: Mapping[str, Known], run: RunFacts) -> list[Action]:
    """The request's argument is the word after --base. `options` may hold the base's name, for the commit's subject."""
    if run.shared:
        raise Refusal("in the shared workspace there is no branch to merge into; use git there")
    added = Added("sync", base=asked.argument.strip())
    name = added.base or str(_options_of(asked, {"name"}).get("name", "the base"))
    syncs = [id for id, other in known.items() if other.added.by == "sync"]
    # One that was skipped for want of an answer comes back at the next start.
    unfinished = [id for id in syncs if known[id].state not in (State.COMPLETE, State.REMOVED)]
    for id in unfinished:
        if known[id].added == added and known[id].state is State.PENDING and not known[id].ran:
            return [Reply(asked, f"{id} is already there, to merge {name}", added=id)]
    new = sync_task(free_id("sync", known), name, tuple(unfinished), run)
    return _put(asked, new, added, f", to merge {name}")


def sync_task(task_id: str, name: str, after: tuple[str, ...], run: RunFacts) -> Task:
    """It must be added with `Added("sync")`. `name` is what it merges, as its commit's subject will say."""
    task = Task(id=task_id, title=short_title(f"Merge {name}"), needs=after)
    # With no agent to mend it, a merge that fails goes straight to the operator, as `once` has it.
    return task.model_copy(update={"prompt": _MEND_THE_MERGE} if run.settings.agent else {"run": ":", "once": True})


def _addition(asked: Request, known: Mapping[str, Known], run: RunFacts) -> tuple[Task, Added]:
    _require_words(asked, "what the task is to do")
    _require_agent((), run)
    options = _options_of(asked, {"id", "needs", "check"})
    [new] = read_tasks([{"id": free_id("added", known), **options, "prompt": asked.argument}], "add")
    if new.id in known:
        raise Refusal(f"there is a task {new.id!r} already; give another --id, or none")
    for needed in new.needs:
        if needed not in known or known[needed].state is State.REMOVED:
            raise Refusal(f"--needs: there is no task {needed!r} in this run; `conductor status --all` lists the ids")
    check_revision(Revision("operator", put=(new.model_copy(update={"needs": ()}),)), {}, run.settings)
    return new, Added("add")


def _options_of(asked: Request, keys: set[str]) -> dict[str, object]:
    try:
        options = json.loads(asked.options or "{}")
    except ValueError:
        options = None
    if not isinstance(options, dict) or options.keys() - keys:
        raise Refusal(f"`options` must be a JSON object, with no keys but {', '.join(sorted(keys))}")
    return {key: value for key, value in options.items() if value is not None}


def _revision(asked: Request, task: TaskFacts, known: Mapping[str, Known], run: RunFacts) -> tuple[Task, Added]:
    old = task.spec
    if run.shared:
        raise Refusal("in the shared workspace nothing lands, so there is nothing to revise; use conductor add")
    _require_words(asked, f"what should change in the work of {old.id}")
    if task.added.by == "sync":
        raise Refusal(f"{old.id} only merged the base; to change something, use conductor add")
    if task.state is not State.COMPLETE or not task.landed:
        raise Refusal(f"{old.id} has landed no change to revise ({task.state}); {_other_way(task.state)}")
    _require_agent(old.agent, run)
    # One after the other, after a revert too, since each may change what the one before it did.
    earlier = [id for id, other in known.items() if other.added.revises == old.id and other.state is not State.REMOVED]
    stem = f"{old.id[:_LONGEST_STEM]}-revision"
    new = Task(
        id=free_id(f"revision-of-{old.id[:_LONGEST_STEM]}" if is_reserved(stem) else stem, known),
        title=short_title(asked.argument) or f"Revise {old.id}",
        prompt=_revision_prompt(old, asked.argument),
        needs=(old.id, *earlier),
        expect_red=old.expect_red and run.memory.red,
        **{key: getattr(old, key) for key in _INHERITED},
    )
    return new, Added("revise", old.id)


def _revision_prompt(old: Task, words: str) -> str:
    return messages.paragraphs(
        f"The task {old.id} has landed. The operator has looked at its work, and asks for this change:",
        words.strip(),
        "Make that change, and keep the rest of the work. Where the two disagree, it overrides what follows.",
        messages.labelled(f"What {old.id} was asked to do", old.prompt or old.title),
        messages.labelled("The command that it ran", old.run or ""),
    )


def _other_way(state: State) -> str:
    if state in (State.COMPLETE, State.REMOVED):
        return "use conductor add"
    if state in (State.SKIPPED, State.AWAITING_OPERATOR):
        return "use conductor retry with --note"
    return "use conductor tell to steer it"


def _require_words(asked: Request, what: str) -> None:
    if not asked.argument.strip():
        raise Refusal(f"the text is empty; say {what}")


def _require_agent(own: tuple[str, ...], run: RunFacts) -> None:
    if not (own or run.settings.agent):
        raise Refusal("this run has no agent to do that; set `agent` in the plan, and run conductor amend")
