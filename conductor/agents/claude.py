"""Claude Code."""

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from conductor.agents.adapter import Health, Invocation, Reading, Remark, Trouble, Turn, Usage
from conductor.agents.events import Event, describe_call, end_of, events_in, spent_since
from conductor.agents.troubles import Program, says_context_is_full
from conductor.plan.model import Agent

PROGRAM = Program(
    "claude", "@anthropic-ai/claude-code", "2.1.358", "Run `claude auth login`, or set ANTHROPIC_API_KEY."
)

# bypassPermissions would be shorter, but is refused to root, and would let the editing tools out of the workspace.
_WORK = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read")
_READ = ("--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--allowedTools", "Read", "--strict-mcp-config")
_NEEDED_TOOLS = ("Bash", "Edit", "Write")
_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Claude:
    # Inside a JSON string quotes are escaped, so no text that an event carries can match these.
    final_line: str | None = r'"type":"result"'
    idle_line: str | None = r'"subtype":"api_retry"|"type":"rate_limit_event"'
    reads_only = True
    prices = True

    def invocation(self, agent: Agent, turn: Turn) -> Invocation:
        argv = ["claude", "-p", "--output-format", "stream-json", "--verbose", *(_READ if turn.read_only else _WORK)]
        if agent.model:
            argv += ["--model", agent.model]
        if turn.conversation:
            argv += ["--resume", turn.conversation]
        if turn.schema:
            argv += ["--json-schema", json.dumps(turn.schema)]
        return Invocation((*argv, *agent.args))

    def read(self, output: Path, errors: Path, before: Usage, now: float) -> Reading:
        log = _Log()
        for event in events_in(output):
            log.take(event)
        if not log.init:
            complaint = end_of(errors)
            if "No conversation found" in complaint:
                return Reading(finished=False, conversation_lost=True)
            return Reading(trouble=PROGRAM.did_not_start(complaint), running_total=before)
        return log.reading(before, now)

    def narrate(self, line: str) -> list[Remark]:
        event = Event.parse(line)
        match event["type"].text, event["subtype"].text:
            case "assistant" | "user", _:
                return [remark for block in event["message"]["content"] if (remark := _remark(block)).text]
            case "system", "api_retry":
                return [Remark("notice", f"Retrying after {event['error'].text or 'an error'}")]
            case "system", "compact_boundary":
                return [Remark("notice", "Compacted the conversation")]
        return []

    def health(self, agent: Agent) -> Health:
        if not (version := PROGRAM.version(agent)):
            return Health(None, PROGRAM.not_installed(agent))
        status = PROGRAM.ask(agent, "auth", "status")
        logged_out = status and Event.parse(status.stdout)["loggedIn"].value is False
        return Health(version, PROGRAM.logged_out() if logged_out else None)


def _remark(block: Event) -> Remark:
    match block["type"].text:
        case "tool_use":
            return Remark("does", describe_call(block["name"].text, block["input"]))
        case "tool_result":
            return Remark("result", block["content"].text or "\n".join(part["text"].text for part in block["content"]))
    return Remark("says", block["text"].text)


@dataclass
class _Log:
    """What is worth keeping from a turn's events."""

    init: Event = field(default_factory=Event)
    result: Event = field(default_factory=Event)
    quota: Event = field(default_factory=Event)
    retry: Event = field(default_factory=Event)  # unless a reply has come since
    error: str = ""  # the provider's, as Claude Code classes it
    words: str = ""
    reply: str | None = None  # the id of the newest one
    context: int = 0
    tokens: int = 0
    calls: dict[str, str] = field(default_factory=dict)  # the tool of each call that awaits its result
    tools_that_worked: set[str] = field(default_factory=set)

    def take(self, event: Event) -> None:
        match event["type"].text, event["subtype"].text:
            case "system", "init":
                self.init = event
            case "system", "api_retry":
                self.retry = event
            case "rate_limit_event", _:
                self.quota = event["rate_limit_info"]
            case "result", _:
                self.result = event
            case "assistant", _ if event["error"]:
                self.error = event["error"].text
            case "assistant", _:
                self._take_reply(event["message"], own=not event["parent_tool_use_id"])
            case "user", _:
                for block in event["message"]["content"]:
                    if (tool := self.calls.pop(block["tool_use_id"].text, None)) and not block["is_error"]:
                        self.tools_that_worked.add(tool)

    def _take_reply(self, message: Event, own: bool) -> None:
        self.retry, self.error = Event(), ""
        if message["id"].text != self.reply:  # each block of a reply is an event that repeats its usage
            self.reply = message["id"].text
            self.tokens += message["usage"].total(*_INPUT)
        if own:
            self.context = message["usage"].total(*_INPUT)
        for block in message["content"]:
            if block["name"].text in _NEEDED_TOOLS:
                self.calls[block["id"].text] = block["name"].text
            elif own and block["text"].text:
                self.words = block["text"].text

    def reading(self, before: Usage, now: float) -> Reading:
        result = self.result
        cost = result["total_cost_usd"].number
        total = before if cost is None else Usage(cost)
        tokens = result["usage"].total(*_INPUT, "output_tokens") or self.tokens
        window = result["modelUsage"][self.init["model"].text]["contextWindow"].number
        reading = Reading(
            words=self.words,
            answer=result["structured_output"].object,
            conversation=self.init["session_id"].text or None,
            context_used=min(1, self.context / window) if window else None,
            usage=Usage(None if cost is None else spent_since(before, total).cost_usd, tokens),
            running_total=total,
            quota_used=self.quota["utilization"].number,
            quota_resets=self.quota["resetsAt"].number,
        )
        if not result or result["terminal_reason"].text.startswith("aborted"):
            return replace(reading, trouble=self._waiting())
        if not result["is_error"]:
            denied = self._denied()
            return replace(reading, finished=not denied, words=result["result"].text or self.words, trouble=denied)
        message = result["result"].text or "; ".join(error.text for error in result["errors"])
        if result["terminal_reason"].text == "prompt_too_long" or (self.error and says_context_is_full(message)):
            return replace(reading, finished=False, context_full=True)
        if self.error or result["api_error_status"] or result["subtype"].text == "success":
            return replace(reading, finished=False, trouble=self._failure(message, now))
        return replace(reading, finished=False, error=f"AgentFailed: {message or result['subtype'].text}")

    def _waiting(self) -> Trouble | None:
        if self.retry:
            return PROGRAM.failure(f"it kept retrying ({self.retry['error'].text})", self.retry["error_status"].number)
        return PROGRAM.provider("no first reply came") if self.reply is None else None

    def _failure(self, message: str, now: float) -> Trouble:
        if self.quota["status"].text == "rejected":
            return PROGRAM.usage_limit(message, self.quota["resetsAt"].number)
        status = {"authentication_failed": 401, "billing_error": 402}.get(self.error)
        return PROGRAM.failure(message, status or self.result["api_error_status"].number)

    def _denied(self) -> Trouble | None:
        """A tool that never worked. One refused command among others, or an edit outside the workspace, is no fault."""
        workspace = self.init["cwd"].text
        for denial in self.result["permission_denials"]:
            tool = denial["tool_name"].text
            path = os.path.normpath(os.path.join(workspace, denial["tool_input"]["file_path"].text))
            if tool in _NEEDED_TOOLS and tool not in self.tools_that_worked and Path(path).is_relative_to(workspace):
                return PROGRAM.tool_denied(tool, "Allow it in Claude Code's `permissions`, or in the agent's `args`.")
        return None
