"""The log of a turn: one JSON object a line, each of which can be read by itself.

The protocol sends a message in pieces, and a tool call as a series of amendments. Here each becomes one line.
"""

import json
import re
import time
from dataclasses import dataclass

from conductor.agents.events import Event, describe_call

_LONGEST_MESSAGE = 1_000_000  # characters; escaped, they still fit the longest line that an adapter reads
_LONGEST_RESULT = 20_000
_PULSE = 1  # seconds between lines that say only that the agent is at work
# The protocol has no stop reason for a failure, so agents report one as their last words.
_ERROR = re.compile(r"\s*(API |provider |model )?error:", re.I)


def write(kind: str, **keys: object) -> None:
    print(json.dumps({"type": kind, **keys}), flush=True)


@dataclass
class _ToolCall:
    kind: str = ""
    description: str = ""
    is_logged: bool = False


class Journal:
    def __init__(self, notices: str | None) -> None:
        """`notices` is a regular expression for the program's own remarks among its model's words."""
        self._notices = notices
        self._pieces: list[str] = []
        self._calls: dict[str, _ToolCall] = {}
        self._pulsed_at = 0.0
        self.has_replied = False  # its last act was to say something
        self.began_background_work = False

    def take(self, update: Event) -> None:
        match update["sessionUpdate"].text:
            case "agent_message_chunk":
                self._take_piece(update["content"]["text"].text)
                if tokens := update["_meta"]["usage"].total("totalTokens"):  # Qwen Code's count for one request
                    write("usage", more_tokens=tokens)
            case "agent_thought_chunk" | "plan":
                self._pulse()
            case "tool_call" | "tool_call_update":
                self.take_call(update)
            case "usage_update":
                cost = update["cost"]["amount"].number if update["cost"]["currency"].text == "USD" else None
                write("usage", used=update["used"].number, size=update["size"].number, total_cost=cost)

    def take_call(self, update: Event) -> str:
        """Returns the kind of tool, which an amendment may leave out."""
        name, status, arguments = update["toolCallId"].text, update["status"].text, update["rawInput"]
        if name not in self._calls:
            self.end_message()
            self.has_replied = False
        call = self._calls.setdefault(name, _ToolCall())
        call.kind = update["kind"].text or call.kind
        aimed = describe_call(call.kind, arguments)
        if aimed != call.kind:
            call.description = aimed
        else:
            call.description = call.description or update["title"].text
        self.began_background_work |= bool(arguments["is_background"] or arguments["run_in_background"])
        if not call.is_logged and (arguments or status not in ("", "pending")):
            call.is_logged = True
            write("does", text=call.description[:_LONGEST_RESULT] or "a tool")
        output = "\n".join(filter(None, (part["content"]["text"].text for part in update["content"])))
        if status in ("completed", "failed"):
            write("result", text=(output or update["rawOutput"]["message"].text)[-_LONGEST_RESULT:])
        elif output:  # an update with no output is a heartbeat, which a hung command has too
            self._pulse()
        return call.kind

    def end_message(self) -> None:
        if text := "".join(self._pieces).strip():
            write("says", text=text[-_LONGEST_MESSAGE:])
        self._pieces.clear()

    def end_turn(self, tokens: int) -> str:
        """Returns the error that the agent's last words report, if they do. `tokens` are those that it counted."""
        is_models_only_reply = tokens and not self._calls
        if self._pieces and not is_models_only_reply:
            for first in (0, len(self._pieces) - 1):
                if _ERROR.match(error := "".join(self._pieces[first:])):
                    del self._pieces[first:]
                    self.end_message()
                    return error.strip()[:_LONGEST_RESULT]
        self.end_message()
        return ""

    def _take_piece(self, text: str) -> None:
        if self._notices and re.match(self._notices, text):
            self.end_message()
            write("notice", text=text[:_LONGEST_RESULT])
        elif text:
            self._pieces.append(text)
            self.has_replied |= not text.isspace()
            self._pulse()

    def _pulse(self) -> None:
        if time.monotonic() - self._pulsed_at >= _PULSE:
            self._pulsed_at = time.monotonic()
            write("working")
