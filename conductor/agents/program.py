"""What the built-in adapters share: asking a program about itself, and telling its troubles apart."""

import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from conductor.agents.adapter import Health, Reading, Trouble, Usage
from conductor.agents.events import brief
from conductor.plan.model import Agent
from conductor.words import plain

_NO_CREDIT = re.compile(
    r"credit balance|insufficient[_ ](quota|credit|balance)|quota exceeded\. check your plan|out of credits|spend cap",
    re.I,
)
_CONTENT_REFUSED = re.compile(
    r"content[ _-]?(filter|management|policy)|usage polic|(cyber|bio)_policy|invalid_prompt|flagged for possible"
    r"|response was blocked|prohibited_content",
    re.I,
)
_REPLY_TOO_LONG = re.compile(r"reason: max_output_tokens|response was truncated|OutputLengthError", re.I)
_LOGGED_OUT = re.compile(
    r"not logged in|unauthorized|(sign|log) in again|api key (not valid|is missing)|invalid auth|set an auth method"
    r"|authorization is required|_API_KEY environment variable|missing environment variable",
    re.I,
)
_CONTEXT_FULL = re.compile(r"prompt is too long|context[_ ](length|window)|input token count.{,40}exceeds", re.I)
_ADD_CREDIT = "Add credit, or raise its limit."
UNKNOWN_FLAG = re.compile(r"^(error: )?(unknown (option|argument)|unexpected argument|invalid value).*", re.I | re.M)
_LOST = re.compile(r"No conversation found|no rollout found|Error resuming session|Session not found")
# The slowest program takes 20 s to start on a busy machine.
_PATIENCE = 60
# Seconds that an agent's command may take unless the model asks for more. Too low cuts off a long test suite, or a
# `musician error` that waits for its fix. Too high wastes that long on a server that was started in the foreground.
COMMAND_TIMEOUT = 15 * 60


class Program:
    """The base of a built-in adapter. It keeps the agent for its `env`, which may say where the program is."""

    name: ClassVar[str]
    package: ClassVar[str]  # on npm, at the version that was tested
    login: ClassVar[str]  # how to log in, as an instruction

    final_line: str | None = None
    idle_line: str | None = None
    reads_only = False
    prices = False

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    @property
    def env(self) -> dict[str, str]:
        return os.environ | self.agent.env

    @property
    def home(self) -> Path:
        return Path(self.env.get("HOME") or os.path.expanduser("~"))

    def health(self, agent: Agent) -> Health:
        program = type(self)(agent)
        try:
            if version := program.version():
                if trouble := program.unfit(version):
                    return Health(version, trouble)
                logged_in = program.logged_in()
                if logged_in is False:
                    return Health(version, self.logged_out(), logged_in)
                return Health(version, None, logged_in, program.payer())
        except subprocess.TimeoutExpired:
            return Health(None)  # a busy machine is no reason to pass an agent over
        path = shutil.which(self.name, path=program.env.get("PATH"))
        fault = f"`{path} --version` fails" if path else f"{self.name} is not on the PATH"
        return Health(None, Trouble("not_installed", f"{fault}. {self.how_to_install}"))

    @property
    def how_to_install(self) -> str:
        return f"Install it with `npm install -g {self.package}`."

    def unfit(self, version: str) -> Trouble | None:
        """For a version that takes the same flags, and yet must not be run."""
        return None

    def logged_in(self) -> bool | None:
        """None where only a model call would tell."""
        return None

    def payer(self) -> str:
        """What its model calls are charged to."""
        return "the login or key that it has for its model's provider"

    def version(self) -> str | None:
        found = re.search(r"\d+\.\d+\S*", self.ask("--version").stdout)
        return found[0].rstrip(".") if found else None

    def ask(self, *arguments: str, without: str = "") -> subprocess.CompletedProcess[str]:
        """Runs the program for something that needs no model. One that cannot run has said nothing."""
        argv = (self.name, *arguments)
        try:
            return subprocess.run(
                argv,
                env={name: value for name, value in self.env.items() if name != without},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_PATIENCE,
            )
        except OSError:
            return subprocess.CompletedProcess(argv, 127, "", "")

    def without_events(self, errors: str, before: Usage) -> Reading:
        """A turn that never began. No tool ran, so all of its standard error is the program's own."""
        errors = plain(errors)
        if _LOST.search(errors):
            return Reading(finished=False, conversation_lost=True)
        if flag := UNKNOWN_FLAG.search(errors):
            trouble = self.lacks_flag(flag[0])
        elif line := next(filter(_LOGGED_OUT.search, errors.splitlines()), None):
            trouble = self.logged_out(line)
        elif error := re.search(r"^(error|invalid|fatal)\b.*", errors, re.I | re.M | re.S):
            trouble = self.set_up(error[0])
        else:
            trouble = self.provider(errors[-300:] or "no first reply came")
        return Reading(trouble=trouble, running_total=before)

    def failed_turn(
        self, reading: Reading, message: str, status: float | None = None, until: float | None = None, *, replied: bool
    ) -> Reading:
        """Tells the faults of one conversation from those that every task would meet.

        `replied` says that the model had answered in this turn, which shows that the agent is set up rightly.
        """
        reading = replace(reading, finished=False)
        if _CONTEXT_FULL.search(message) or _REPLY_TOO_LONG.search(message):
            return replace(reading, context_full=True)
        if _CONTENT_REFUSED.search(message) and status not in (401, 402, 403):  # those are about the account
            return self.content_refused(reading, message)
        trouble = self.failure(message, status, until)
        if status == 413 or (replied and status in (400, 422) and trouble.kind in ("set_up", "provider")):
            return replace(reading, request_refused=brief(message) or f"status {status}")
        return replace(reading, trouble=trouble)

    def content_refused(self, reading: Reading, message: str) -> Reading:
        error = f"ContentRefused: the provider's content filter stopped {self.name} ({brief(message)})"
        return replace(reading, finished=False, error=error)

    def failure(self, message: str, status: float | None = None, until: float | None = None) -> Trouble:
        """`message` must come from an event that reports an error, never from what the model or a tool printed."""
        if status == 402 or _NO_CREDIT.search(message):
            return Trouble("no_credit", f"{self.name} is out of credit ({brief(message)}). {_ADD_CREDIT}")
        if until is not None:
            return Trouble("usage_limit", f"{self.name} has reached a usage limit: {brief(message)}.", until)
        if status == 401 or _LOGGED_OUT.search(message):
            return self.logged_out(message)
        return self.set_up(message) if status in (400, 403, 404) else self.provider(message)

    def provider(self, detail: str) -> Trouble:
        return Trouble("provider", f"{self.name} got no answer from its provider: {brief(detail)}.")

    def logged_out(self, detail: str = "") -> Trouble:
        evidence = f" ({brief(detail)})" if detail else ""
        return Trouble("logged_out", f"{self.name} is not logged in{evidence}. {self.login}")

    def set_up(self, detail: str) -> Trouble:
        cure = "Check the agent's `model`, `args` and `env`, and the program's own settings."
        return Trouble("set_up", f"{self.name} is set up wrongly: {brief(detail)}. {cure}")

    def lacks_flag(self, detail: str) -> Trouble:
        version = self.health(self.agent).version or "of an unknown version"
        return Trouble(
            "set_up",
            f"{self.name} {version} does not take its command line ({brief(detail)}). "
            f"Check the agent's `args`, or install the version that was tested: `npm install -g {self.package}`.",
        )

    def denied(self, refused: set[str], worked: set[str]) -> Trouble | None:
        """`refused` holds only tools that were refused whole. A rule on one command or path binds no other task."""
        if not (tools := sorted(refused - worked)):
            return None
        cure = "Allow it in the program's own settings, or in the agent's `args`."
        return Trouble("tool_denied", f"{self.name} was not allowed to use {' or '.join(tools)}. {cure}")
