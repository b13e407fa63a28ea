"""Codex CLI."""

import json
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from conductor.agents.adapter import Call, Invocation, Reading, Remark, Trouble, Usage
from conductor.agents.events import Event, brief, end_of, events_in, fullest, spent_since
from conductor.agents.program import Program
from conductor.folders import matching
from conductor.plan.model import Agent

_SANDBOX_FLAG = re.compile(r"-s|--sandbox|--yolo|--approve-for-me|--dangerously-bypass-approvals")
_RESET = re.compile(r"try again at (?:(\w{3}) (\d+)\w\w, (\d{4}) )?(\d+):(\d\d) ([AP])M", re.I)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TOKENS = ("input_tokens", "output_tokens")
_FILTERS = ("cyber_policy", "bio_policy", "invalid_prompt")
_SANDBOX_FAULT = re.compile(r"error building bubblewrap command[^\"\n]*")
# Around each command, Codex makes and removes empty folders such as `.git` wherever it may write. Sessions that do not
# share a TMPDIR know nothing of each other, so one may remove a folder just as another's sandbox mounts it.
_LOST_RACE = re.compile(r"bwrap: Can't .*/\.\w+: .*No such file or directory")
# The user's settings may keep variables from Codex's commands, so the session's own are named to it one by one.
# A shell fills in the values, as some are known only on the machine where the session starts.
_WITH_VARIABLES = """names=$1; shift
for name in $names; do
  value=$(printenv "$name") && set -- -c "shell_environment_policy.set.$name='''$value'''" "$@"
done
exec codex exec "$@"
"""
_NO_PUSH = ("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_0", "GIT_CONFIG_VALUE_0")


class Codex(Program):
    name = "codex"
    package = "@openai/codex@0.177.3"
    login = "Run `codex login`, or set the key that its model provider needs."
    final_line = r'^\{"type": ?"turn\.(completed|failed)"'
    idle_line = r'"type": ?"error"|^\S+Z +(ERROR|WARN) '
    reads_only = True

    def invocation(self, agent: Agent, call: Call) -> Invocation:
        """`call.schema` is left out: Codex sends it as a strict one, which cannot hold a task's optional keys."""
        # Git settings of the user's own may hold a token, which must not be put on a command line.
        names = ["PATH", *call.variables, *(() if self.env.get("GIT_CONFIG_COUNT") else _NO_PUSH)]
        argv = ["sh", "-c", _WITH_VARIABLES, "sh", " ".join(names), "--json", "--skip-git-repo-check"]
        # A login shell would replace the PATH, and lose `musician` and the user's virtual environment.
        argv += ["-c", 'approval_policy="never"', "-c", "allow_login_shell=false"]
        if kept := [name.text for name in self._settings["shell_environment_policy"]["include_only"]]:
            argv += ["-c", f"shell_environment_policy.include_only={json.dumps([*kept, *names], ensure_ascii=False)}"]
        others = _without_sandbox(agent.args)
        if call.read_only:
            argv += ["--sandbox", "read-only", *others]
        else:
            argv += agent.args if others != agent.args else ["--sandbox", "workspace-write", *others]
            argv += [word for folder in call.writable for word in ("--add-dir", str(folder))]
        if agent.model:
            argv += ["--model", agent.model]
        if call.conversation:
            argv += ["resume", call.conversation]
        return Invocation((*argv, "-"))

    @property
    def _folder(self) -> Path:
        return Path(self.env.get("CODEX_HOME") or self.home / ".codex")

    @cached_property
    def _settings(self) -> Event:
        try:
            return Event(tomllib.loads((self._folder / "config.toml").read_text()))
        except (OSError, ValueError):
            return Event()

    @property
    def _other_provider(self) -> str:
        provider = self._settings["model_provider"].text
        return "" if provider == "openai" else provider

    @cached_property
    def _login(self) -> str:
        status = self.ask("login", "status")
        return status.stderr + status.stdout

    def logged_in(self) -> bool | None:
        """Codex says "Not logged in" also where it needs no login, as with a key or another provider."""
        if "Logged in" in self._login:
            return True
        needs_none = self._other_provider or self.agent.args or self.env.get("CODEX_API_KEY")
        return None if needs_none or "Not logged in" not in self._login else False

    def payer(self) -> str:
        if any(re.search("model_provider|^(-p|--profile|--oss)", word) for word in self.agent.args):
            return super().payer()
        if self._other_provider:
            return f"your account with the provider `{self._other_provider}`"
        subscribed = "using ChatGPT" in self._login
        if self.env.get("CODEX_API_KEY"):
            passed_over = ", not your ChatGPT plan; unset CODEX_API_KEY to use that" if subscribed else ""
            return f"the API key in CODEX_API_KEY{passed_over}"
        if subscribed:
            return "your ChatGPT plan"
        return "the API key that it logged in with" if "API key" in self._login else super().payer()

    def read(self, output: Path, errors: Path, before: Usage, now: float) -> Reading:
        thread = words = retry = ""
        replied, sandbox_works, sandbox_fault, end = False, False, "", Event()
        for event in events_in(output):
            item = event["item"]
            match event["type"].text:
                case "thread.started":
                    thread = event["thread_id"].text
                case "turn.completed" | "turn.failed":
                    end = event
                case "error":
                    retry = event["message"].text
                case "item.started" | "item.completed" if item["type"].text != "error":
                    replied, retry = True, ""
                    if item["type"].text == "agent_message":
                        words = item["text"].text
                    elif item["exit_code"].number == 0:
                        sandbox_works = True
                    elif item["aggregated_output"].text.startswith(("bwrap:", "sandbox-exec:")):
                        sandbox_fault = item["aggregated_output"].text
        if not thread:
            return self.without_events(end_of(errors), before)
        record = self._record(thread)
        reading = replace(self._figures(thread, end, record, before), words=words)
        if not end:
            waiting = retry or ("" if replied else "no first reply came")
            if not waiting:
                return reading
            return replace(self._failed(reading, waiting, output, now, replied), finished=None)
        if end["type"].text == "turn.completed":
            sandbox_fault = sandbox_fault or record.sandbox_fault
            trouble = _no_sandbox(sandbox_fault) if sandbox_fault and not sandbox_works else None
            return replace(reading, finished=not trouble, trouble=trouble)
        message = end["error"]["message"].text
        if record.error in _FILTERS:
            return self.content_refused(reading, message)
        return self._failed(reading, message, output, now, replied)

    def _record(self, thread: str) -> "_Record":
        record = _Record()
        with suppress(OSError, ValueError):
            for path in matching(self._folder, "sessions/*/*/*/rollout-*.jsonl"):
                other = path.stem[-len(thread) :]
                if other == thread:
                    record.read(path)
                # Ids sort by time, and a subagent's record opens with the id of the thread at its root.
                elif other > thread and next(events_in(path), Event())["payload"]["session_id"].text == thread:
                    usage = _Record().read(path).count["info"]["total_token_usage"]
                    record.subagents_tokens += usage.total(*_TOKENS)
        return record

    def _figures(self, thread: str, end: Event, record: "_Record", before: Usage) -> Reading:
        count = record.count
        usage = end["usage"] or count["info"]["total_token_usage"]
        total = Usage(None, usage.total(*_TOKENS) + record.subagents_tokens) if usage else before
        window = count["info"]["model_context_window"].number
        quota_used, quota_resets = fullest(
            (percent / 100, quota["resets_at"].number)
            for quota in count["rate_limits"]
            if (percent := quota["used_percent"].number) is not None
        )
        return Reading(
            conversation=thread,
            context_used=min(1, count["info"]["last_token_usage"].total("total_tokens") / window) if window else None,
            usage=Usage(None, spent_since(before, total).tokens),
            running_total=total,
            quota_used=quota_used,
            quota_resets=quota_resets,
        )

    def _failed(self, reading: Reading, message: str, output: Path, now: float, replied: bool) -> Reading:
        if message.startswith("{"):  # a bad request's body, as it came
            error = Event.parse(message)["error"]
            words = f"{error['message'].text} {error['code'].text}".strip()
            return self.failed_turn(reading, words or message, 400, replied=replied)
        status = re.search(r"status:? (\d{3})", message)
        with suppress(OSError):  # a time of day is of the day when it was said
            now = min(now, output.stat().st_mtime)
        until = _reset_time(message, now)
        return self.failed_turn(reading, message, int(status[1]) if status else None, until, replied=replied)

    def narrate(self, line: str) -> list[Remark]:
        event = Event.parse(line)
        item = event["item"]
        match event["type"].text, item["type"].text:
            case "item.completed", "agent_message":
                return [Remark("says", item["text"].text)]
            case "item.started", "command_execution":
                return [Remark("does", item["command"].text)]
            case "item.completed", "command_execution" if item["aggregated_output"]:
                return [Remark("result", item["aggregated_output"].text)]
            case "item.completed", "file_change":
                return [Remark("does", f"{change['kind'].text} {change['path'].text}") for change in item["changes"]]
            case ("error", _) | ("item.completed", "error"):
                return [Remark("notice", (item or event)["message"].text)]
        return []


@dataclass
class _Record:
    """What only Codex's own record of a thread holds, if it keeps one."""

    count: Event = field(default_factory=Event)  # context, quota and a failed turn's tokens
    error: str = ""  # the code of the one that ended the newest turn
    sandbox_fault: str = ""  # in the newest turn
    subagents_tokens: int = 0

    def read(self, path: Path) -> "_Record":
        for event in events_in(path):
            self._take(event["payload"])
        return self

    def _take(self, payload: Event) -> None:
        match payload["type"].text:
            case "task_started":
                self.error = self.sandbox_fault = ""
            case "token_count" if payload["info"]:
                self.count = payload
            case "function_call_output" | "custom_tool_call_output":
                output = payload["output"].text or "\n".join(part["text"].text for part in payload["output"])
                if fault := _SANDBOX_FAULT.search(output):
                    self.sandbox_fault = fault[0]
            case _:
                self.error = (payload["error"] or payload)["codex_error_info"].text or self.error


def _without_sandbox(args: tuple[str, ...]) -> tuple[str, ...]:
    """Codex refuses a second choice of sandbox, so either the user's or ours has to go."""
    pairs = zip(("", *args), args, strict=False)
    return tuple(word for last, word in pairs if not _SANDBOX_FLAG.match(word) and last not in ("-s", "--sandbox"))


def _no_sandbox(fault: str) -> Trouble:
    if _LOST_RACE.match(fault):
        return Trouble("breakdown", f"codex's sandbox did not start, as another one was in its way ({brief(fault)}).")
    remedy = "Put a real folder in the link's place" if "symlink" in fault else "Allow user namespaces"
    cure = f"{remedy}, or give the agent `args: [--sandbox, danger-full-access]`."
    return Trouble("tool_denied", f"codex cannot run commands, as its sandbox does not start ({brief(fault)}). {cure}")


def _reset_time(message: str, now: float) -> float | None:
    """Codex names a local time, to the minute, with a date unless it is today. This is the end of that minute."""
    if not (found := _RESET.search(message)):
        return None
    month, day, year, hour, minute, half = found.groups()
    try:
        date = datetime(int(year), _MONTHS.index(month) + 1, int(day)) if year else datetime.fromtimestamp(now)
        hour = int(hour) % 12 + (12 if half in "Pp" else 0)
        return date.replace(hour=hour, minute=int(minute), second=0, microsecond=0).timestamp() + 60
    except (ValueError, OverflowError):
        return None
