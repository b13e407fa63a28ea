"""What is known of a task and its run, as far as an agent has to hear it."""

from conductor.agents.prompts.layout import newest_within, shortened
from conductor.plan.added import NOT_ADDED, Added
from conductor.plan.model import Task
from conductor.value import Value

# In characters.
HANDOFF_ROOM, _ADVICE_ROOM, _TOLD_ROOM = 8000, 24_000, 24_000


class Predecessor(Value):
    id: str
    title: str
    skipped: bool
    words: str = ""  # its summary, or why it was skipped
    report_path: str | None = None
    flags: tuple[str, ...] = ()


class Neighbour(Value):
    """A line of the plan's outline."""

    id: str
    about: str  # its title or, where that was cut, the start of its prompt
    state: str
    needs_this: bool


class Note(Value):
    task_id: str
    text: str
    landed: bool  # the work of the task that it came from


class Brief(Value):
    task: Task
    added: Added = NOT_ADDED
    advice: tuple[str, ...] = ()  # the rejection, the fix and the handoff that still stand
    handoff: str = ""  # what a musician left for its successor
    told: tuple[str, ...] = ()  # by the operator, oldest first
    resumption: str = ""
    predecessors: tuple[Predecessor, ...] = ()
    unlisted: int = 0  # more predecessors
    red: bool = False  # the plan's check is expected to fail for now
    outline: tuple[Neighbour, ...] = ()
    outline_is_whole: bool = True
    operator_notes: tuple[Note, ...] = ()  # the newest first
    musician_notes: tuple[Note, ...] = ()  # the newest first
    summary: str = ""  # of the sessions that have finished so far
    wants_subject: bool = False
    findings: tuple[str, ...] = ()  # about this task, and the one that it revises
    followups: tuple[str, ...] = ()  # the faults for which the run has added one

    @property
    def operator_words(self) -> list[str]:
        return newest_within(self.told[::-1], _TOLD_ROOM)[::-1]

    @property
    def guidance(self) -> str:
        """What `$CONDUCTOR_FIX` holds."""
        given = any(self.handoff.strip() in text for text in self.advice) or not self.handoff
        left = [] if given else [f"An earlier session left these notes:\n{shortened(self.handoff, HANDOFF_ROOM)}"]
        return "\n\n".join([*(shortened(text, _ADVICE_ROOM) for text in self.advice), *left, *self.operator_words])


class CheckOutput(Value):
    commands: tuple[str, ...]
    passed: bool
    output: str  # its telling part


class Submission(Value):
    """What a reviewer is to judge."""

    words: str = ""  # its author's
    change: str = ""  # as a part of a prompt
    finished: bool = False
    checks: tuple[CheckOutput, ...] = ()
    findings: tuple[str, ...] = ()  # that it would land with
    rejections: tuple[str, ...] = ()  # the newest first
    ticked: tuple[str, ...] = ()  # the plan's files in which Conductor ticks the task
