"""Codex CLI."""

import glob
import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from conductor.agents.adapter import Call, Invocation, Reading, Remark, Trouble, Usage
from conductor.agents.events import Event, brief, end_of, events_in, fullest, spent_since
from conductor.agents.program import Program, says_context_is_full
from conductor.folders import matching
from conductor.plan.model import Agent

_SANDBOX_FLAG = re.compile(r"-s|--sandbox|--yolo|--approve-for-me|--dangerously-bypass-approvals")
_RESET = re.compile(r"try again at (?:(\w{3}) (\d+)\w\w, (\d{4}) )?(\d+):(\d\d) ([AP])M", re.I)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Codex(Program):
    name = "codex"
    package = "@openai/codex@0.177.3"
    login = "Run `codex login`, or set the key that its model provider needs."
    final_line = r'^\{"type": ?"turn\.(completed|failed)"'
    idle_line = r'"type": ?"error"|^\S+Z +(ERROR|WARN) '
    reads_only = True

    def invocation(self, agent: Agent, call: Call) -> Invocation:
        """`call.schema` is left out: Codex sends it as a strict one, which cannot hold a task's optional keys."""
        argv = ["codex", "exec", "--json", "--skip-git-repo-check", "-c", 'approval_policy="never"']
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

    def logged_in(self) -> bool | None:
        """Codex says "Not logged in" also where it needs no login, as with a key or another provider."""
        status = self.ask("login", "status")
        if status.returncode == 0:
            return True
        provider = None
        with suppress(OSError, ValueError):
            provider = tomllib.loads((self._folder / "config.toml").read_text()).get("model_provider")
        needs_none = provider not in (None, "openai") or self.agent.args or self.env.get("CODEX_API_KEY")
        return None if needs_none or "Not logged in" not in status.stderr + status.stdout else False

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
        reading = replace(self._figures(thread, end, before), words=words)
        if not end:
            waiting = retry or ("" if replied else "no first reply came")
            return replace(reading, trouble=self._failure(waiting, output, now) if waiting else None)
        if end["type"].text == "turn.completed":
            trouble = _no_sandbox(sandbox_fault) if sandbox_fault and not sandbox_works else None
            return replace(reading, finished=not trouble, trouble=trouble)
        message = end["error"]["message"].text
        if says_context_is_full(message):
            return replace(reading, finished=False, context_full=True)
        return replace(reading, finished=False, trouble=self._failure(message, output, now))

    def _figures(self, thread: str, end: Event, before: Usage) -> Reading:
        """Context, quota and a failed turn's tokens are only in Codex's own record of the thread, if it keeps one."""
        count = Event()
        with suppress(OSError, ValueError):
            for record in matching(self._folder, f"sessions/*/*/*/rollout-*-{glob.escape(thread)}.jsonl"):
                counts = (event["payload"] for event in events_in(record) if event["payload"]["info"])
                count = next(reversed([each for each in counts if each["type"].text == "token_count"]), count)
        usage = end["usage"] or count["info"]["total_token_usage"]
        total = Usage(None, usage.total("input_tokens", "output_tokens")) if usage else before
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

    def _failure(self, message: str, output: Path, now: float) -> Trouble:
        if message.startswith("{"):  # a bad request's body, as it came
            return self.failure(Event.parse(message)["error"]["message"].text or message, 400)
        status = re.search(r"status:? (\d{3})", message)
        with suppress(OSError):  # a time of day is of the day when it was said
            now = min(now, output.stat().st_mtime)
        return self.failure(message, int(status[1]) if status else None, _reset_time(message, now))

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


def _without_sandbox(args: tuple[str, ...]) -> tuple[str, ...]:
    """Codex refuses a second choice of sandbox, so either the user's or ours has to go."""
    pairs = zip(("", *args), args, strict=False)
    return tuple(word for last, word in pairs if not _SANDBOX_FLAG.match(word) and last not in ("-s", "--sandbox"))


def _no_sandbox(fault: str) -> Trouble:
    cure = "Allow user namespaces, or, in a container, give the agent `args: [--sandbox, danger-full-access]`."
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
