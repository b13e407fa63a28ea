"""opencode."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from conductor.agents.adapter import Call, Invocation, Reading, Remark, Trouble, Usage
from conductor.agents.events import Event, describe_call, end_of, events_in, spent_since, written_last
from conductor.agents.program import COMMAND_TIMEOUT, Program
from conductor.plan.model import Agent

_NEEDED_TOOLS = ("bash", "edit", "write", "apply_patch")
_READ = {"OPENCODE_PERMISSION": json.dumps({"edit": "deny", "bash": "deny", "task": "deny"})}
_PATIENT = {"OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS": str(COMMAND_TIMEOUT * 1000)}
_RETRY = re.compile(r'^timestamp=.*message="stream error".* session\.id=(\w+) .*error\.error="?(.*?)"?$', re.M)
# opencode resumes a session in the folder where it began, which may be another task's by now. So a conversation's id
# ends in a checksum of that folder, and anywhere else it is lost. The shell also corrects $PWD, which opencode trusts.
_STAY = """here=$(pwd -P | cksum | tr -dc 0-9)
[ "${1:-$here}" = "$here" ] || { echo "Session not found in this folder" >&2; exit 1; }
echo "{\\"type\\":\\"folder\\",\\"checksum\\":\\"$here\\"}"
shift
exec "$@"
"""
_SUBAGENTS = """
WITH RECURSIVE below(id) AS (
    SELECT id FROM session WHERE parent_id = ? UNION SELECT session.id FROM session JOIN below ON parent_id = below.id
)
SELECT total(cost), total(tokens_input + tokens_output + tokens_reasoning + tokens_cache_read + tokens_cache_write)
  FROM session JOIN below USING (id)
"""


class Opencode(Program):
    name = "opencode"
    package = "opencode-ai@1.19.5"
    login = "Run `opencode auth login`, or set the key of the model's provider."
    final_line = None  # a step that ends in "stop" may be a compaction, after which the turn goes on
    idle_line = r'^timestamp=|^\{"type": ?"(error|step_start)"'
    reads_only = False  # a user's settings for an agent outrank ours
    prices = True

    def invocation(self, agent: Agent, call: Call) -> Invocation:
        session, _, folder = (call.conversation or "").partition("@")
        # A title saves the model call that makes one up. Only its log shows retries.
        argv = ["sh", "-c", _STAY, "sh", folder, "opencode", "run", "--format", "json", "--title", "Conductor"]
        argv += ["--print-logs", "--log-level", "ERROR", "--auto"]
        if agent.model:
            argv += ["--model", agent.model]
        if session:
            argv += ["--session", session]
        return Invocation((*argv, *agent.args), _READ if call.read_only else _PATIENT)

    def unfit(self, version: str) -> Trouble | None:
        if version.startswith(("0.", "1.")):
            return None
        fault = "From version 2 on, opencode runs its tools in a shared server, where Conductor cannot end them"
        return Trouble("set_up", f"{fault}. Install the version that was tested: `npm install -g {self.package}`.")

    def read(self, output: Path, errors: Path, before: Usage, now: float) -> Reading:
        session = folder = words = reason = ""
        cost, tokens, error = 0.0, 0, Event()
        refused: set[str] = set()
        worked: set[str] = set()
        for event in events_in(output):
            part = event["part"]
            session = session or event["sessionID"].text
            match event["type"].text:
                case "folder":
                    folder = event["checksum"].text
                case "step_start":
                    reason = ""
                case "text":
                    words = part["text"].text
                case "tool_use" if _lacks_shell(part):
                    refused.add("bash")
                case "tool_use" if part["tool"].text in _NEEDED_TOOLS:
                    worked.add(part["tool"].text)
                case "step_finish":
                    reason, error = part["reason"].text, Event()
                    cost += part["cost"].number or 0
                    tokens += part["tokens"].total("input", "output", "reasoning")
                    tokens += part["tokens"]["cache"].total("read", "write")
                case "error":
                    error = event["error"]
        complaints = end_of(errors)
        retries = _RETRY.findall(complaints)
        session = session or (retries[-1][0] if retries else "")
        subagents = self._spent_by_subagents(session) or before
        theirs = spent_since(before, subagents) if subagents != before else Usage()
        reading = Reading(
            words=words,
            conversation=f"{session}@{folder}" if session else None,
            usage=Usage(cost + (theirs.cost_usd or 0), tokens + theirs.tokens),
            running_total=subagents,
        )
        if reason == "length" or error["name"].text == "ContextOverflowError":
            return replace(reading, finished=False, context_full=True)
        if reason == "content-filter":
            return self.content_refused(reading, error["data"]["message"].text or "the reply was blocked")
        if error and error["name"].text != "MessageAbortedError":
            return self._failed(reading, error, complaints, now, replied=tokens > 0)
        if reason == "stop":
            denied = self.denied(refused, worked)
            return replace(reading, finished=not denied, may_go_on=True, trouble=denied)
        if retries and written_last(errors, output):
            return replace(reading, trouble=self.provider(retries[-1][1]))
        if session:
            return reading
        if "opencode run [message..]" in complaints:  # its help, with no word on what was wrong
            return Reading(trouble=self.lacks_flag("it printed its help"))
        return self.without_events(complaints, before)

    def _spent_by_subagents(self, session: str) -> Usage | None:
        """Over the whole conversation. They print no events, so it is only in opencode's own database."""
        path = Path(self.env.get("XDG_DATA_HOME") or self.home / ".local/share") / "opencode/opencode.db"
        try:
            with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)) as db:
                cost, tokens = db.execute(_SUBAGENTS, (session,)).fetchone()
        except sqlite3.Error:
            return None
        return Usage(cost, int(tokens))

    def _failed(self, reading: Reading, error: Event, complaints: str, now: float, replied: bool) -> Reading:
        data = error["data"]
        if missing := re.search(r"^timestamp=.*ModelNotFoundError:? ?([^\"\\\n]*)", complaints, re.M):
            return replace(reading, finished=False, trouble=self.set_up(missing[1] or "its model is unknown"))
        status = 401 if error["name"].text == "ProviderAuthError" else data["statusCode"].number
        wait = Event.parse(data["responseHeaders"]["retry-after"].text).number if status == 429 else None
        message = data["message"].text or error["name"].text
        return self.failed_turn(reading, message, status, now + wait if wait else None, replied=replied)

    def narrate(self, line: str) -> list[Remark]:
        event = Event.parse(line)
        part, state = event["part"], event["part"]["state"]
        match event["type"].text:
            case "text":
                return [Remark("says", part["text"].text)]
            case "tool_use":
                call = Remark("does", describe_call(part["tool"].text, state["input"]))
                result = state["output"].text or state["error"].text
                return [call, Remark("result", result)] if result else [call]
            case "error":
                return [Remark("notice", event["error"]["data"]["message"].text or event["error"]["name"].text)]
        return []


def _lacks_shell(call: Event) -> bool:
    """A helper role is offered none of the needed tools, by design; and which tool edits depends on the model."""
    wanted = call["state"]["input"]
    offered = re.findall(r"\w+", wanted["error"].text.partition("Available tools:")[2])
    is_shell = call["tool"].text == "invalid" and wanted["tool"].text == "bash"
    return is_shell and not set(offered).isdisjoint(_NEEDED_TOOLS)
