"""What musicians and reviewers say beside their work: notes for later tasks, flags for the operator, and follow-ups."""

import re
from collections.abc import Container, Sequence

from conductor.plan.added import Added, free_id
from conductor.plan.keys import short_title
from conductor.plan.model import Task
from conductor.plan.revision import Revision
from conductor.policy.actions import Action, KeepNote, RecordFinding, Reply, Revise, Say, WithdrawFindings
from conductor.policy.events import Approved, Failed, Request
from conductor.policy.facts import RunFacts, TaskFacts
from conductor.policy.findings import Finding
from conductor.words import clip, plain
from musician.states import State

KINDS = ("note", "flag", "followup")
LONGEST = 4000  # characters


def kept(kind: str, words: str, task: TaskFacts) -> list[Action]:
    """For a note or a flag."""
    text, name = _tidied(words), task.spec.id
    if not text:
        return []
    return [KeepNote(text, name) if kind == "note" else RecordFinding(Finding("flag", detail=text), name)]


def followup(
    words: str, task: TaskFacts, earlier: Sequence[Task], taken: Container[str], run: RunFacts
) -> list[Action]:
    """`earlier` has those that the run has added. `taken` holds the ids that tasks have."""
    text, name = _tidied(words), task.spec.id
    if not text or any(_gist(text) == _gist(other.prompt or "") for other in earlier):
        return []
    if obstacle := _obstacle(task, len(earlier), run):
        return [RecordFinding(Finding("flag", detail=f"{text} (No follow-up was added: {obstacle}.)"), name)]
    new = Task(
        id=free_id("followup", taken),
        title=short_title(text) or "Follow-up",
        prompt=text,
        needs=(name,),
        optional=True,
        agent=() if run.settings.agent else task.spec.agent,
    )
    summary = f"{new.id} is added, for a fault that was reported in {name}"
    return [Revise(Revision("followup", summary, (new,), added=Added("followup", name)))]


def _obstacle(task: TaskFacts, added: int, run: RunFacts) -> str:
    if task.added.by == "followup":
        return "a follow-up adds none"
    if added >= run.settings.followups:
        return f"the plan's `followups` allows {run.settings.followups}"
    if not (run.settings.agent or task.spec.agent):
        return "the run has no agent"
    if task.state in (State.SKIPPED, State.REMOVED):
        return f"its task is {task.state}"
    return ""


def left_undone(task: TaskFacts) -> list[Action]:
    """Turns a follow-up that is skipped or removed into a flag, so that the operator hears of the fault."""
    if task.added.by != "followup" or task.state is State.COMPLETE:
        return []
    return [RecordFinding(_undone(task), task.spec.id)]


def made_good(task: TaskFacts) -> list[Action]:
    """Withdraws that flag if the follow-up lands after all."""
    return [WithdrawFindings("flag", task.spec.id, _undone(task).detail)] if task.added.by == "followup" else []


def _undone(task: TaskFacts) -> Finding:
    return Finding("flag", detail=f"{task.spec.prompt or task.spec.title} (Its follow-up was not done.)")


def of_reviewer(verdict: Approved | Failed) -> list[Action]:
    """Records a reviewer's follow-ups as a musician's are, whatever the verdict."""
    return [Say("followup", text, "reviewer") for text in verdict.followups]


def outdated_by_review(task: TaskFacts) -> list[Action]:
    """Withdraws earlier `review` findings. The reviewer was shown them, and repeats those that still hold."""
    return [WithdrawFindings("review", id) for id in (task.spec.id, task.added.revises) if id]


def from_operator(asked: Request) -> list[Action]:
    text = asked.argument.strip()
    if not text:
        return [Reply(asked, "the text is empty; say what all tasks should know", refused=True)]
    if len(text) > LONGEST:
        problem = f"a note takes up to {LONGEST:,} characters; put the rest in a file of the project, and name that"
        return [Reply(asked, problem, refused=True)]
    return [KeepNote(text), Reply(asked, "every prompt from now on has this note; running sessions go on without it")]


def _tidied(words: str) -> str:
    return clip(plain(words).strip(), LONGEST)


def _gist(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
