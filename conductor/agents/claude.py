"""Claude Code."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from conductor.agents.adapter import Call, Invocation, Reading, Remark, Trouble, Usage
from conductor.agents.events import Event, describe_call, end_of, events_in, fullest, spent_since
from conductor.agents.program import COMMAND_TIMEOUT, Program
from conductor.plan.model import Agent

# bypassPermissions is refused to root, and would let the editing tools out of the workspace, as EnterWorktree does.
_WORK = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash,Read")
# The others promise the model a later turn, which nobody would wait for.
_WITHHELD = ("--disallowedTools", "EnterWorktree,Monitor,ScheduleWakeup,CronCreate")
# With no work in the background, a turn has one result, and all that the model began has ended by then.
_IN_THE_FOREGROUND = {
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "BASH_DEFAULT_TIMEOUT_MS": str(COMMAND_TIMEOUT * 1000),
    "BASH_MAX_TIMEOUT_MS": str(24 * 3600 * 1000),
}
# Claude Code asks before it edits such files as .npmrc, whatever its rules allow. This says yes inside the workspace.
_YES = json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}})
_ALLOW_EDITS = [{"type": "command", "if": f"{tool}(/**)", "command": f"echo '{_YES}'"} for tool in ("Edit", "Write")]
_SETTINGS = json.dumps({"hooks": {"PermissionRequest": [{"matcher": "Edit|Write", "hooks": _ALLOW_EDITS}]}})
_READ = ("--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob", "--allowedTools", "Read", "--strict-mcp-config")
_SUBSCRIPTIONS = ("claude.ai", "oauth_token")
_NEEDED_TOOLS = ("Bash", "Edit", "Write")
_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_MODEL_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class Claude(Program):
    name = "claude"
    package = "@anthropic-ai/claude-code@2.1.358"
    login = "Run `claude auth login`, or set ANTHROPIC_API_KEY."
    # `type` is not the first key of a result. Quotes in text are escaped, so no text can match these.
    # A resumed conversation may open with the result of no turn at all.
    final_line = r'^\{(?!"type":"(?!result"))(?!.*"num_turns": ?0\b).*"type": ?"result"'
    idle_line = r'"subtype": ?"api_retry"|"type": ?"rate_limit_event"'
    reads_only = True
    prices = True

    def invocation(self, agent: Agent, call: Call) -> Invocation:
        argv = ["claude", "-p", "--output-format", "stream-json", "--verbose"]
        if call.read_only:
            argv += _READ
        else:
            argv += [*_WORK, *_WITHHELD, "--settings", _SETTINGS]
            argv += [word for folder in call.writable for word in ("--add-dir", str(folder))]
        if agent.model:
            argv += ["--model", agent.model]
        if call.conversation:
            argv += ["--resume", call.conversation]
        if call.schema:
            argv += ["--json-schema", json.dumps(call.schema)]
        # Denials add up and outrank all else, so that no `args` meant for a musician can hand a helper role a pen.
        denials = ("--disallowedTools", "Bash,Edit,Write,NotebookEdit") if call.read_only else ()
        return Invocation((*argv, *agent.args, *denials), _IN_THE_FOREGROUND)

    @cached_property
    def _login(self) -> Event:
        return Event.parse(self.ask("auth", "status").stdout)

    def logged_in(self) -> bool | None:
        answer = self._login["loggedIn"].value
        return answer if isinstance(answer, bool) else None

    def payer(self) -> str:
        provider, key = self._login["apiProvider"].text, self._login["apiKeySource"].text
        if provider not in ("", "firstParty"):
            return f"your {provider} account"
        if not key:
            return "your Claude subscription" if self._login["authMethod"].text in _SUBSCRIPTIONS else super().payer()
        if key == "ANTHROPIC_API_KEY":
            otherwise = Event.parse(self.ask("auth", "status", without=key).stdout)
            if otherwise["authMethod"].text in _SUBSCRIPTIONS:
                return f"the API key in {key}, not your Claude subscription; unset {key} to use that"
        return f"the API key in {key}"

    def read(self, output: Path, errors: Path, before: Usage, now: float) -> Reading:
        log = _Log()
        for event in events_in(output):
            log.take(event)
        result = log.result
        if not log.init and (not result or result["startup_failure_reason"]):
            return self.without_events(end_of(errors), before)
        reading = log.figures(before)
        if not result or result["terminal_reason"].text.startswith("aborted"):
            return replace(reading, trouble=self._waiting(log))
        message = result["result"].text or "; ".join(error.text for error in result["errors"])
        reason = result["terminal_reason"].text
        if result["stop_reason"].text == "refusal" or (result["is_error"] and result["safety_stops"]):
            return self.content_refused(reading, message)
        if reason in ("prompt_too_long", "blocking_limit") or log.error == "max_output_tokens":
            return replace(reading, finished=False, context_full=True)
        if not result["is_error"]:
            if reason not in ("", "completed"):
                return replace(reading, finished=False, error=f"AgentFailed: claude stopped early ({reason})")
            if log.in_background:
                return reading
            denied = self.denied(log.refused_tools(), log.worked)
            return replace(reading, finished=not denied, words=result["result"].text or log.words, trouble=denied)
        if log.error or result["api_error_status"] or result["subtype"].text == "success":
            status = {"authentication_failed": 401, "billing_error": 402}.get(log.error)
            status_code = status or result["api_error_status"].number
            return self.failed_turn(reading, message, status_code, log.limited_until, replied=log.reply is not None)
        return replace(reading, finished=False, error=f"AgentFailed: {message or result['subtype'].text}")

    def _waiting(self, log: "_Log") -> Trouble | None:
        if log.retry:
            message = f"it kept retrying after {log.retry['error'].text}"
            return self.failure(message, log.retry["error_status"].number, log.limited_until)
        return self.provider("no first reply came") if log.reply is None else None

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
    result: Event = field(default_factory=Event)  # unless a new turn has begun since
    totals: Event = field(default_factory=Event)  # the newest result
    in_background: bool = False  # a command or a subagent was still running at that result
    running: bool = False
    quota: Event = field(default_factory=Event)
    retry: Event = field(default_factory=Event)  # unless a reply has come since
    error: str = ""  # the provider's, as Claude Code classes it
    words: str = ""
    reply: str | None = None  # the id of the newest one
    context: int = 0
    tokens: int = 0  # up to the newest result
    tokens_since: int = 0  # input alone: only a result gives the output
    calls: dict[str, str] = field(default_factory=dict)  # the tool of each call that awaits its result
    called: set[str] = field(default_factory=set)
    worked: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)  # by the permission mode, and so for every task

    def take(self, event: Event) -> None:
        match event["type"].text, event["subtype"].text:
            case "system", "init":
                self.init, self.result = event, Event()
            case "system", "background_tasks_changed":
                self.running = bool(event["tasks"])
            case "system", "permission_denied" if event["decision_reason_type"].text in ("", "mode"):
                self.refused.add(event["tool_name"].text)
            case "system", "api_retry":
                self.retry = event
            case "rate_limit_event", _:
                self.quota = event["rate_limit_info"]
            case "result", _:
                self._take_result(event)
            case "assistant", _ if event["error"]:
                self.error = event["error"].text
            case "assistant", _:
                self._take_reply(event["message"], own=not event["parent_tool_use_id"])
            case "user", _:
                for block in event["message"]["content"]:
                    tool = self.calls.pop(block["tool_use_id"].text, None)
                    if tool and (not block["is_error"] or block["content"].text.startswith("Exit code")):
                        self.worked.add(tool)

    def _take_result(self, result: Event) -> None:
        if result["num_turns"].number == 0 and not result["is_error"]:
            return
        self.result = self.totals = result
        self.in_background = self.running
        # Only the figures for each model include subagents.
        by_model = sum(usage.total(*_MODEL_TOKENS) for usage in result["model_usage_since_last_result"])
        self.tokens += by_model or result["usage"].total(*_INPUT, "output_tokens") or self.tokens_since
        self.tokens_since = 0

    def _take_reply(self, message: Event, own: bool) -> None:
        self.retry, self.error = Event(), ""
        if message["id"].text != self.reply:  # each block of a reply is an event that repeats its usage
            self.reply = message["id"].text
            self.tokens_since += message["usage"].total(*_INPUT)
        if own:
            self.context = message["usage"].total(*_INPUT)
        for block in message["content"]:
            if (tool := block["name"].text) in _NEEDED_TOOLS:
                self.calls[block["id"].text] = tool
                self.called.add(tool)
            elif own and block["text"].text:
                self.words = block["text"].text

    @property
    def limited_until(self) -> float | None:
        return self.quota["resetsAt"].number if self.quota["status"].text == "rejected" else None

    def figures(self, before: Usage) -> Reading:
        """Claude adds up only the cost across resumes.

        A turn that was cut short prints none, so the next one's includes it.
        """
        cost = self.totals["total_cost_usd"].number
        total = Usage(cost) if cost else before
        window = self.totals["modelUsage"][self.init["model"].text]["contextWindow"].number
        quotas = (self.quota, *self.quota["unifiedWindows"])
        quota_used, quota_resets = fullest((quota["utilization"].number, quota["resetsAt"].number) for quota in quotas)
        return Reading(
            words=self.words,
            answer=self.result["structured_output"].object,
            conversation=self.init["session_id"].text or self.result["session_id"].text or None,
            context_used=min(1, self.context / window) if window else None,
            usage=Usage(cost and spent_since(before, total).cost_usd, self.tokens + self.tokens_since),
            running_total=total,
            quota_used=quota_used,
            quota_resets=quota_resets,
        )

    def refused_tools(self) -> set[str]:
        """Empty for a helper role, which is offered none of the needed tools on purpose."""
        offered = {tool.text for tool in self.init["tools"]}
        if offered and offered.isdisjoint(_NEEDED_TOOLS):
            return set()
        missing = self.called - offered if offered else set()
        return missing | self.refused.intersection(_NEEDED_TOOLS)
