"""Gemini CLI."""

import re
from dataclasses import replace
from pathlib import Path

from conductor.agents.adapter import Call, Invocation, Reading, Remark, Trouble, Usage
from conductor.agents.events import LONGEST_LINE, Event, describe_call, end_of, events_in, written_last
from conductor.agents.program import Program
from conductor.plan.model import Agent

_NEEDED_TOOLS = ("run_shell_command", "write_file", "replace")
_LOGINS = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA")
_PAYERS = {
    "oauth-personal": "your Google account's plan",
    "gemini-api-key": "its Gemini API key",
    "vertex-ai": "your Vertex AI account",
}
_WAIT = re.compile(r"(?:retry (?:in|after)|reset after) (?:(\d{1,6})h)?(?:(\d{1,6})m(?!s))?(?:(\d{1,9}(?:\.\d+)?)s)?")
_RETRY = re.compile(r"^Attempt \d+ failed.*", re.M)
_CUT_OFF = ("The model response was blocked", "Model response was truncated")
# In GitHub Actions it hides from its commands most variables, but none with this prefix. `musician` looks there too.
_WITH_VARIABLES = """export GEMINI_CLI_CONDUCTOR_DB="$CONDUCTOR_DB" GEMINI_CLI_CONDUCTOR_TASK_ID="$CONDUCTOR_TASK_ID"
export GEMINI_CLI_CONDUCTOR_SESSION_ID="$CONDUCTOR_SESSION_ID"
exec gemini "$@"
"""


class Gemini(Program):
    name = "gemini"
    package = "@google/gemini-cli@0.72.0"
    login = "Run `gemini` and sign in, or set GEMINI_API_KEY."
    final_line = r'^\{"type": ?"result"'
    # Retries show only on standard error, with stack traces; all that is work is an event.
    idle_line = r'^(?!\{"type": ?"(message|tool_use|tool_result|result)")'
    reads_only = False  # a user's policies may allow what the default mode would not

    def invocation(self, agent: Agent, call: Call) -> Invocation:
        mode = "default" if call.read_only else "yolo"
        argv = ["sh", "-c", _WITH_VARIABLES, "sh"]
        argv += ["--output-format", "stream-json", "--skip-trust", "--approval-mode", mode]
        if agent.model:
            argv += ["--model", agent.model]
        if call.conversation:
            argv += ["--resume", call.conversation]
        return Invocation((*argv, *agent.args))

    @property
    def _home(self) -> Path:
        return Path(self.env.get("GEMINI_CLI_HOME") or self.home)

    def logged_in(self) -> bool | None:
        """Gemini CLI has no command for this. With no trace of a login it has none."""
        home = self._home
        files = (home / ".gemini" / "settings.json", home / ".gemini" / ".env", home / ".env", Path(".env"))
        return None if any(map(self.env.get, _LOGINS)) or any(file.exists() for file in files) else False

    def payer(self) -> str:
        settings = Event.parse(end_of(self._home / ".gemini" / "settings.json", LONGEST_LINE))
        return _PAYERS.get(settings["security"]["auth"]["selectedType"].text) or super().payer()

    def read(self, output: Path, errors: Path, before: Usage, now: float) -> Reading:
        session = words = tool = notice = ""
        replied, in_reply, result = False, False, Event()
        calls: dict[str, str] = {}
        outcomes: dict[str, set[str]] = {"": set(), "tool_not_registered": set()}
        for event in events_in(output):
            match event["type"].text:
                case "init":
                    session = event["session_id"].text
                case "message" if event["role"].text == "assistant":  # a reply comes in pieces
                    words = ((words if in_reply else "") + event["content"].text)[-LONGEST_LINE:]
                    replied, in_reply, notice = True, True, ""
                case "tool_use":
                    replied, in_reply, notice = True, False, ""
                    calls[event["tool_id"].text] = event["tool_name"].text
                case "tool_result" if (tool := calls.pop(event["tool_id"].text, "")) in _NEEDED_TOOLS:
                    outcomes.get(event["error"]["type"].text, set()).add(tool)
                case "error":  # it is forgotten if the model goes on
                    notice = event["message"].text
                case "result":
                    result = event
        complaints = end_of(errors)
        if not session:
            return self.without_events(complaints, before)
        reading = Reading(words=words, conversation=session, usage=Usage(None, result["stats"].total("total_tokens")))
        if not result:
            return replace(reading, trouble=self._waiting(replied, complaints, output, errors))
        if result["status"].text != "success":
            return self._failed(reading, result, notice, complaints, now, replied=replied)
        # It says "success" however it came to stop. Only a last reply shows that the model had finished.
        if notice:
            return replace(reading, finished=False, error=f"AgentFailed: {notice}")
        if not replied:  # it sends no request that would overflow the context
            return replace(reading, finished=False, context_full=True)
        if not in_reply:  # that, or an empty reply; resuming shows which
            return reading
        # Outside YOLO mode, which a helper role does not get, these tools are missing by design.
        missing = outcomes["tool_not_registered"] if "YOLO mode is enabled" in complaints else set()
        denied = self.denied(missing, outcomes[""])
        return replace(reading, finished=not denied, trouble=denied)

    def _failed(
        self, reading: Reading, result: Event, notice: str, complaints: str, now: float, *, replied: bool
    ) -> Reading:
        message = result["error"]["message"].text or notice
        if result["error"]["type"].text in ("FatalTurnLimitedError", "FatalToolExecutionError"):
            return replace(reading, finished=False, error=f"AgentFailed: {message}")
        if replied and not result["error"] and not notice.startswith(_CUT_OFF):
            return replace(reading, finished=False, error=f"AgentFailed: {message}")  # a reply that made no sense
        return self.failed_turn(reading, message, _status(complaints), _reset(message, now), replied=replied)

    def _waiting(self, replied: bool, complaints: str, output: Path, errors: Path) -> Trouble | None:
        retries = _RETRY.findall(complaints)
        if retries and written_last(errors, output):
            return self.provider(retries[-1])
        return None if replied else self.provider("no first reply came")

    def narrate(self, line: str) -> list[Remark]:
        event = Event.parse(line)
        match event["type"].text:
            case "message" if event["role"].text == "assistant":
                return [Remark("says", event["content"].text)]
            case "tool_use":
                return [Remark("does", describe_call(event["tool_name"].text, event["parameters"]))]
            case "tool_result" if event["output"]:
                return [Remark("result", event["output"].text)]
            case "error" | "result" if message := (event["error"] or event)["message"].text:
                return [Remark("notice", message)]
        return []


def _status(complaints: str) -> int | None:
    """The result leaves out the HTTP status. The error that ended the turn has it, on standard error."""
    found = re.search(r"^  (?:status|code): (\d{3})\b", complaints.rpartition("Error when talking to")[2], re.M)
    return int(found[1]) if found else None


def _reset(message: str, now: float) -> float | None:
    if not (found := _WAIT.search(message)) or not any(found.groups()):
        return None
    hours, minutes, seconds = (float(part or 0) for part in found.groups())
    return now + hours * 3600 + minutes * 60 + seconds
