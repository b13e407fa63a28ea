"""What the built-in adapters share: asking a program about itself, and telling its troubles apart."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import ClassVar

from conductor.agents.adapter import Health, Reading, Trouble, Usage
from conductor.agents.events import brief, plain
from conductor.plan.model import Agent

_NO_CREDIT = re.compile(r"credit balance|insufficient[_ ](quota|credit|balance)|quota exceeded\. check your plan", re.I)
_LOGGED_OUT = re.compile(
    r"not logged in|unauthorized|(sign|log) in again|api key (not valid|is missing)|invalid auth|set an auth method"
    r"|authorization is required|_API_KEY environment variable|missing environment variable",
    re.I,
)
_CONTEXT_FULL = re.compile(r"prompt is too long|context[_ ](length|window)|input token count.{,40}exceeds", re.I)
_UNKNOWN_FLAG = re.compile(r"^(error: )?(unknown (option|argument)|unexpected argument|invalid value).*", re.I | re.M)
_LOST = re.compile(r"No conversation found|no rollout found|Error resuming session|Session not found")
# The slowest program takes 20 s to start on a busy machine.
_PATIENCE = 60


def says_context_is_full(message: str) -> bool:
    return bool(_CONTEXT_FULL.search(message))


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
                return Health(version, self.logged_out() if logged_in is False else None, logged_in)
        except subprocess.TimeoutExpired:
            return Health(None)  # a busy machine is no reason to pass an agent over
        path = shutil.which(self.name, path=program.env.get("PATH"))
        fault = f"`{path} --version` fails" if path else f"{self.name} is not on the PATH"
        return Health(None, Trouble("not_installed", f"{fault}. Install it with `npm install -g {self.package}`."))

    def unfit(self, version: str) -> Trouble | None:
        """For a version that takes the same flags, and yet must not be run."""
        return None

    def logged_in(self) -> bool | None:
        """None where only a model call would tell."""
        return None

    def version(self) -> str | None:
        found = re.search(r"\d+\.\d+\S*", self.ask("--version").stdout)
        return found[0] if found else None

    def ask(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Runs the program for something that needs no model. One that cannot run has said nothing."""
        argv = (self.name, *arguments)
        try:
            return subprocess.run(
                argv,
                env=self.env,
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
        if flag := _UNKNOWN_FLAG.search(errors):
            trouble = self.lacks_flag(flag[0])
        elif line := next(filter(_LOGGED_OUT.search, errors.splitlines()), None):
            trouble = self.logged_out(line)
        elif error := re.search(r"^(error|invalid|fatal)\b.*", errors, re.I | re.M | re.S):
            trouble = self.set_up(error[0])
        else:
            trouble = self.provider(errors[-300:] or "no first reply came")
        return Reading(trouble=trouble, running_total=before)

    def failure(self, message: str, status: float | None = None, until: float | None = None) -> Trouble:
        """`message` must come from an event that reports an error, never from what the model or a tool printed."""
        if status == 402 or _NO_CREDIT.search(message):
            return Trouble("no_credit", f"{self.name} is out of credit ({brief(message)}). Add credit to its account.")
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
        """Only for a tool that never worked: one refused command among others is the user's rule doing its job."""
        if not (tools := sorted(refused - worked)):
            return None
        cure = "Allow it in the program's own settings, or in the agent's `args`."
        return Trouble("tool_denied", f"{self.name} was not allowed to use {' or '.join(tools)}. {cure}")
