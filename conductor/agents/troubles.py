"""Telling an agent's troubles apart, and wording each with its cure."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from conductor.agents.adapter import Trouble
from conductor.plan.model import Agent

_NO_CREDIT = re.compile(
    r"credit balance|insufficient[_ ](quota|credits?|balance)|quota exceeded\. check your plan", re.I
)
_LOGGED_OUT = re.compile(r"not logged in|api key not valid|invalid (x-)?api[- ]key|unauthorized|sign in again", re.I)
_CONTEXT_FULL = re.compile(
    r"prompt is too long|context[_ ](length|window)|ran out of room|input token count.*exceeds", re.I
)
_UNKNOWN_FLAG = re.compile(
    r"^(error: )?(unknown (option|arguments?)|unexpected argument|invalid values?)\b.*", re.I | re.M
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# The slowest program takes 20 s to start on a busy machine.
_PATIENCE = 60


def says_context_is_full(message: str) -> bool:
    return bool(_CONTEXT_FULL.search(message))


def brief(text: str) -> str:
    """One line, short enough for a status table."""
    return " ".join(_COLOUR.sub("", text[:2000]).split())[:400].rstrip(".")


@dataclass(frozen=True)
class Program:
    name: str
    package: str
    tested_version: str
    login: str  # how to log in, as an instruction

    @property
    def install(self) -> str:
        return f"`npm install -g {self.package}@{self.tested_version}`"

    def ask(self, agent: Agent, *arguments: str) -> subprocess.CompletedProcess[str] | None:
        """Runs the program for something that needs no model. None if it gave no answer."""
        try:
            return subprocess.run(
                (self.name, *arguments),
                env=os.environ | agent.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PATIENCE,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None

    def version(self, agent: Agent) -> str | None:
        answer = self.ask(agent, "--version")
        found = answer and answer.returncode == 0 and re.search(r"\d+\.\d+\S*", answer.stdout)
        return found[0] if found else None

    def not_installed(self, agent: Agent) -> Trouble:
        path = shutil.which(self.name, path=agent.env.get("PATH"))
        fault = f"`{path} --version` fails" if path else f"{self.name} is not on the PATH"
        return Trouble("not_installed", f"{fault}. Install it with {self.install}.")

    def logged_out(self, detail: str = "") -> Trouble:
        evidence = f" ({brief(detail)})" if detail else ""
        return Trouble("logged_out", f"{self.name} is not logged in{evidence}. {self.login}")

    def usage_limit(self, detail: str, until: float | None) -> Trouble:
        """With no time to wait for, a limit is one more failure of the provider: backed off, then probed."""
        message = f"{self.name} has reached a usage limit: {brief(detail)}."
        return Trouble("provider" if until is None else "usage_limit", message, until)

    def tool_denied(self, tool: str, cure: str) -> Trouble:
        return Trouble("tool_denied", f"{self.name} was not allowed to use its tool {tool}. {cure}")

    def set_up(self, detail: str, cure: str = "Check its `model`, `args` and `env`, and its own settings.") -> Trouble:
        return Trouble("set_up", f"{self.name} is set up wrongly: {brief(detail)}. {cure}")

    def provider(self, detail: str) -> Trouble:
        return Trouble("provider", f"{self.name} got no answer from its provider: {brief(detail)}.")

    def failure(self, message: str, status: float | None = None, until: float | None = None) -> Trouble:
        """`message` must come from an event that reports an error, never from what the model or a tool printed."""
        if status == 402 or _NO_CREDIT.search(message):
            return Trouble("no_credit", f"{self.name} is out of credit ({brief(message)}). Add credit to its account.")
        if status == 401 or _LOGGED_OUT.search(message):
            return self.logged_out(message)
        if status == 429 or until is not None:
            return self.usage_limit(message, until)
        if status in (400, 403, 404):
            return self.set_up(message)
        return self.provider(message)

    def did_not_start(self, errors: str) -> Trouble:
        """For a program that printed no event, so that all of its standard error is its own."""
        errors = _COLOUR.sub("", errors)
        if flag := _UNKNOWN_FLAG.search(errors):
            return self.lacks_flag(flag[0])
        if _LOGGED_OUT.search(errors):
            return self.logged_out(errors)
        if error := re.search(r"^\W*(error|invalid|fatal)\b.*", errors, re.I | re.M | re.S):
            return self.set_up(error[0])
        return self.provider(errors[-400:] or "it ended before its first event")

    def lacks_flag(self, detail: str) -> Trouble:
        version = self.version(Agent()) or "of an unknown version"
        return Trouble(
            "set_up",
            f"{self.name} {version} does not take its command line ({brief(detail)}). "
            f"Check the agent's `args`, or install the version that was tested: {self.install}.",
        )
