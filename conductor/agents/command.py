"""Any program as an agent. It may answer with one JSON object on the last line of its standard output."""

import shlex
from pathlib import Path

from conductor.agents.adapter import Call, Health, Invocation, Reading, Remark, Trouble, Usage
from conductor.agents.events import LONGEST_LINE, Event, brief, end_of
from conductor.plan.model import Agent

_LAST_WORDS = 4000
_SUMMARY_LINES = 20
_CUT = "[...] "


def command_line(agent: Agent) -> str:
    command = agent.command or ""
    return f"{command.rstrip()} {shlex.join(agent.args)}" if agent.args else command


class Command:
    final_line: str | None = None
    idle_line: str | None = None
    reads_only = True  # a copy would not bind a program that can write anywhere
    prices = True

    def invocation(self, agent: Agent, call: Call) -> Invocation:
        return Invocation(("sh", "-c", command_line(agent)), {"CONDUCTOR_MODEL": agent.model} if agent.model else {})

    def read(self, output: Path, errors: Path, before: Usage, now: float) -> Reading:
        end = end_of(output, LONGEST_LINE)
        answer = Event.parse(end.rpartition("\n")[2])
        error, retry_after = answer["error"].text or None, answer["retry_after"].number
        trouble = None
        if error and error.partition(":")[0].strip() == "RateLimitExceeded" and retry_after is not None:
            trouble = Trouble("usage_limit", f"The agent has reached a usage limit: {brief(error)}.", now + retry_after)
            error = retry_after = None
        return Reading(
            words=answer["summary"].text or _last_words(end),
            is_log=not answer["summary"].text and (answer.object is not None or not _reads_as_summary(end)),
            answer=answer.object,
            error=error,
            retry_after=retry_after,
            trouble=trouble,
            usage=Usage(answer["cost_usd"].number, answer.total("tokens")),
        )

    def narrate(self, line: str) -> list[Remark]:
        return [Remark("says", line.rstrip("\r\n"))] if line.strip() else []

    def health(self, agent: Agent) -> Health:
        """Only running a shell command shows whether it works, and that might call a model."""
        return Health(None)


def _reads_as_summary(output: str) -> bool:
    """It is short, and opens as a commit's message does: with a line or two, and then an empty one."""
    lines = [line.strip() for line in output.strip().splitlines()]
    is_short = len(output) <= _LAST_WORDS and len(lines) <= _SUMMARY_LINES
    return is_short and "" in [*lines, ""][:3]


def _last_words(output: str) -> str:
    return output if len(output) <= _LAST_WORDS else _CUT + output[len(_CUT) - _LAST_WORDS :]
