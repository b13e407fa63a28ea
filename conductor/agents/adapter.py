"""What Conductor needs from an agent program, in terms that name none."""

from collections.abc import Mapping
from dataclasses import field
from pathlib import Path
from typing import Any, Literal, Protocol

from conductor.plan.model import Agent
from conductor.value import Value


class Call(Value):
    """One start of an agent. Its prompt arrives on standard input."""

    folder: Path  # the session's own, for any file that the command line has to name
    read_only: bool = False
    conversation: str | None = None  # to resume
    schema: Mapping[str, Any] | None = None  # of the answer, for a helper role
    writable: tuple[Path, ...] = ()  # folders outside the workspace that a sandbox must let it write
    variables: tuple[str, ...] = ()  # the names of the session's own, which its commands must see


class Invocation(Value):
    argv: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)


class Usage(Value):
    cost_usd: float | None = None  # None where the agent reports no price
    tokens: int = 0


class Trouble(Value):
    """A fault of the agent or its provider, for which no task is to blame."""

    kind: Literal[
        "usage_limit", "provider", "logged_out", "no_credit", "not_installed", "tool_denied", "set_up", "breakdown"
    ]
    message: str  # what happened, and the cure
    until: float | None = None  # seconds since the epoch, for a usage limit


class Reading(Value):
    """What an agent's output says of one turn."""

    finished: bool | None = None  # whether its events say that the turn ended well; None leaves it to the exit status
    may_go_on: bool = False  # the event that ended it is also printed in mid-turn, so only a clean exit proves it
    words: str = ""  # its last message
    is_log: bool = False  # `words` are only the end of what it printed, and were not written as a summary
    answer: Mapping[str, Any] | None = None  # the JSON object that it answered with
    error: str | None = None  # "Name: message", where the failure is the task's own
    retry_after: float | None = None  # seconds, with a transient error
    trouble: Trouble | None = None
    conversation: str | None = None
    conversation_lost: bool = False  # the one to resume is unknown to the agent
    request_refused: str = ""  # why the provider, which had been answering, will take no more of this conversation
    context_full: bool = False
    context_used: float | None = None  # a share from 0 to 1
    usage: Usage = Usage()  # of this turn alone
    running_total: Usage = Usage()  # as the agent counts it; handed back as `before` when the conversation goes on
    quota_used: float | None = None  # a share from 0 to 1
    quota_resets: float | None = None  # seconds since the epoch


class Remark(Value):
    """One step of a conversation, for people to read."""

    kind: Literal["says", "does", "result", "notice"]
    text: str


class Health(Value):
    version: str | None
    trouble: Trouble | None = None
    logged_in: bool | None = None  # None where only a model call would tell
    payer: str = ""  # such as "your Claude subscription"


class Adapter(Protocol):
    @property
    def final_line(self) -> str | None:
        """A regular expression for the line that ends a turn."""

    @property
    def idle_line(self) -> str | None:
        """A regular expression for lines that are no sign of work, such as retries."""

    @property
    def reads_only(self) -> bool:
        """Whether `Call.read_only` really holds. If not, a helper role gets a throwaway copy."""

    @property
    def prices(self) -> bool:
        """Whether it reports what it cost."""

    def invocation(self, agent: Agent, call: Call) -> Invocation: ...

    def read(self, output: Path, errors: Path, before: Usage, now: float) -> Reading:
        """Never raises, whatever the files hold, and keeps little of them in memory."""

    def narrate(self, line: str) -> list[Remark]: ...

    def health(self, agent: Agent) -> Health:
        """Asks the program itself, and makes no model call."""
