"""Any program that speaks the Agent Client Protocol. It reads the journal that the client writes."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from conductor.agents.adapter import Call, Health, Invocation, Reading, Remark, Trouble, Usage
from conductor.agents.command import command_line
from conductor.agents.events import Event, brief, end_of, events_in, spent_since
from conductor.agents.program import UNKNOWN_FLAG, Program
from conductor.plan.model import Agent
from musician.denials import DENIED, looks_denied

_CLIENT = (sys.executable, "-P", "-m", "conductor.agents.acp.client")
_LOGIN_NEEDED, _QUOTA_EXCEEDED = -32000, -32003
_CANNOT_RUN = (126, 127)  # as a shell reports it
_STATUS = re.compile(r"(?:^|: |HTTP |status(?: code)?\W{1,3})([45]\d\d)\b", re.I)


class Acp(Program):
    name = "the ACP agent"
    login = "Log in with the program itself, or give it its key under `env`."
    notices: ClassVar[str] = ""  # a regular expression for the program's own remarks among its model's words
    final_line = r'^\{"type": "end"'
    idle_line = r'^(?!\{"type": "(greeted|session|working|says|does|result|end)")'
    reads_only = False  # the client refuses only what the agent asks permission for

    def command(self, agent: Agent) -> list[str]:
        return ["sh", "-c", command_line(agent)]

    def invocation(self, agent: Agent, call: Call) -> Invocation:
        argv = [*_CLIENT, f"--notices={self.notices}"]
        if call.read_only:
            argv.append("--read-only")
        if call.conversation:
            argv.append(f"--resume={call.conversation}")
        if agent.model and agent.command:  # a built-in one has a flag for it
            argv.append(f"--model={agent.model}")
        return Invocation((*argv, "--", *self.command(agent)))

    def health(self, agent: Agent) -> Health:
        """Does not start the command, which may need its workspace, `setup` or `wrap`.

        The first session shows whether it works.
        """
        return Health(None) if agent.command else super().health(agent)

    def greet(self, root: Path) -> Health:
        """Starts the agent in the project, and goes no further than `initialize`."""
        with tempfile.TemporaryDirectory() as folder:
            output, errors = Path(folder, "output"), Path(folder, "errors")
            with output.open("w") as stdout, errors.open("w") as stderr:
                client = subprocess.Popen(
                    (*_CLIENT, "--greet", "--", *self.command(self.agent)),
                    cwd=root,
                    env=self.env | {"CONDUCTOR_ROOT": str(root)},
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            try:
                client.wait()
            finally:
                with suppress(OSError):
                    os.killpg(client.pid, signal.SIGKILL)
            log = _Log.of(output)
            if log.end["how"].text != "greeted":
                return Health(None, self.read(output, errors, Usage(), 0).trouble)
        about = f"{log.greeting['name'].text} {log.greeting['version'].text}"
        return Health(brief(about) or "it answers", payer=self.payer())

    def read(self, output: Path, errors: Path, before: Usage, now: float) -> Reading:
        log = _Log.of(output)
        reading, end = log.figures(before), log.end
        match end["how"].text:
            case "stopped":
                return self._stopped(reading, log)
            case "error":
                return self._failed(reading, log)
            case "":
                return replace(reading, trouble=self._waiting(log, end_of(errors)))
            case _:
                return replace(reading, finished=False, trouble=self._broken(log, end_of(errors)))

    def _stopped(self, reading: Reading, log: "_Log") -> Reading:
        """No stop reason can be trusted to mean success. Only a last reply shows that the model had finished."""
        match reason := log.end["reason"].text:
            case "end_turn" if log.end["replied"]:
                return replace(reading, finished=True)
            case "end_turn" if not log.has_acted:
                return replace(reading, finished=False, trouble=self.provider("the turn ended with no reply"))
            case "end_turn" | "cancelled":
                return reading
            case "max_tokens":
                return replace(reading, finished=False, context_full=True)
            case "refusal":
                return self.content_refused(reading, reading.words or "the model refused")
        return replace(reading, finished=False, error=f"AgentFailed: {self.name} stopped early ({brief(reason)})")

    def _failed(self, reading: Reading, log: "_Log") -> Reading:
        message, code, method = log.end["message"].text, log.end["code"].value, log.end["method"].text
        reading = replace(reading, finished=False)
        if code == _LOGIN_NEEDED:
            return replace(reading, trouble=self.logged_out(message))
        if code == _QUOTA_EXCEEDED:
            limit = Trouble("usage_limit", f"{self.name} has reached a usage limit: {brief(message)}.")
            return replace(reading, trouble=limit)
        if method in ("session/load", "session/resume"):
            return replace(reading, conversation_lost=True)
        if method != "session/prompt":
            return replace(reading, trouble=self.set_up(f"it refused `{method}` ({message})"))
        status = _STATUS.search(message)
        return self.failed_turn(reading, message, int(status[1]) if status else None, replied=log.has_acted)

    def _waiting(self, log: "_Log", complaints: str) -> Trouble | None:
        """For a turn that was ended from outside."""
        if not log.session:
            return self._breakdown(f"never answered `{'session/new' if log.greeting else 'initialize'}`", complaints)
        if "retry" in log.notice.lower():
            return self.provider(log.notice)
        return None if log.has_acted else self.provider("no first reply came")

    def _broken(self, log: "_Log", complaints: str) -> Trouble:
        end = log.end
        how, message, status = end["how"].text, end["message"].text, end["status"].value
        if how == "missing" or (status in _CANNOT_RUN and not log.greeting):
            cure = "Check its `command`." if self.agent.type == "acp" else self.how_to_install
            return Trouble(
                "not_installed", f"{self.name} could not be started ({brief(message or complaints)}). {cure}"
            )
        if how == "unfit":
            return self.set_up(message)
        if not log.greeting and (flag := UNKNOWN_FLAG.search(complaints)):
            return self.set_up(flag[0])
        if how == "junk":
            fault = f"wrote something that is not the protocol on its standard output ({brief(message)!r})"
            return self._breakdown(fault, "") if log.greeting else self.set_up(f"it {fault}")
        if how == "silent":
            return self._breakdown("never answered `initialize`", complaints)
        when = "in the middle of its turn" if log.session else f"before it answered `{end['method'].text}`"
        return self._breakdown(f"{_departure(status)} {when}", complaints)

    def _breakdown(self, fault: str, complaints: str) -> Trouble:
        evidence = f" ({brief(complaints[-300:])})" if complaints else ""
        cure = f" {DENIED}" if looks_denied(complaints) else ""
        return Trouble("breakdown", f"{self.name} {fault}{evidence}.{cure}")

    def narrate(self, line: str) -> list[Remark]:
        event = Event.parse(line)
        text = event["text"].text
        match event["type"].text:
            case "says":
                return [Remark("says", text)]
            case "does":
                return [Remark("does", text)]
            case "result" if text:
                return [Remark("result", text)]
            case "notice":
                return [Remark("notice", text)]
            case "end" if event["how"].text == "junk":
                return [Remark("notice", f"Not the protocol: {event['message'].text.strip()}")]
            case "end" if event["how"].text == "left":
                return [Remark("notice", f"The agent {_departure(event['status'].value)}")]
            case "end" if event["message"]:
                return [Remark("notice", event["message"].text)]
        return []


def _departure(status: object) -> str:
    if not isinstance(status, int):
        return "closed its output"
    return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"


@dataclass
class _Log:
    """What is worth keeping from a turn's journal."""

    greeting: Event = field(default_factory=Event)
    session: Event = field(default_factory=Event)
    end: Event = field(default_factory=Event)
    has_acted: bool = False
    words: str = ""
    notice: str = ""  # unless the model has gone on since
    tokens: int = 0
    total_cost: float | None = None  # of the whole conversation
    context_used: float | None = None

    @classmethod
    def of(cls, output: Path) -> "_Log":
        log = cls()
        for event in events_in(output):
            log._take(event)
        return log

    def _take(self, event: Event) -> None:
        match event["type"].text:
            case "greeted":
                self.greeting = event
            case "session":
                self.session = event
            case "says":
                self.has_acted, self.notice, self.words = True, "", event["text"].text
            case "does":
                self.has_acted, self.notice = True, ""
            case "notice":
                self.notice = event["text"].text
            case "usage":
                # An agent counts either each request or all since it started.
                self.tokens = max(self.tokens + event.total("more_tokens"), event.total("tokens"))
                self.total_cost = event["total_cost"].number or self.total_cost
                if size := event["size"].number:
                    self.context_used = min(1, event.total("used") / size)
            case "end":
                self.end = event

    def figures(self, before: Usage) -> Reading:
        total = Usage(self.total_cost) if self.total_cost else before
        return Reading(
            words=self.words,
            conversation=self.session["id"].text if self.session["resumable"] else None,
            context_used=self.context_used,
            usage=Usage(self.total_cost and spent_since(before, total).cost_usd, self.tokens),
            running_total=total,
        )
