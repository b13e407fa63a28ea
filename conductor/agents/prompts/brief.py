"""What is known of a task and its run, as far as an agent has to hear it."""

from conductor.agents.prompts.layout import shortened
from conductor.plan.model import Task
from conductor.value import Value

NOTES_LIMIT = 8000


class Predecessor(Value):
    id: str
    title: str
    skipped: bool
    words: str = ""  # its summary, or why it was skipped
    report_path: str | None = None


class Brief(Value):
    task: Task
    advice: tuple[str, ...] = ()  # the rejection, the fix and the handoff that still stand
    notes: str = ""  # that a musician left for its successor
    told: tuple[str, ...] = ()  # by the operator, oldest first
    resumption: str = ""
    predecessors: tuple[Predecessor, ...] = ()
    unlisted: int = 0  # more predecessors
    red: bool = False  # the plan's check is expected to fail for now

    @property
    def guidance(self) -> str:
        """What `$CONDUCTOR_FIX` holds."""
        given = any(self.notes.strip() in text for text in self.advice) or not self.notes
        left = [] if given else [f"An earlier session left these notes:\n{shortened(self.notes, NOTES_LIMIT)}"]
        return "\n\n".join([*self.advice, *left, *self.told])
