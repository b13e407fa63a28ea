"""A model on loopback that answers from a script, in the dialects of Anthropic, OpenAI and Google.

A script is a function from a request to a reply. It keeps no place of its own, so conversations may overlap.
"""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 50


@dataclass(frozen=True)
class Say:
    text: str
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Refuse:
    status: int
    error: dict
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class BreakOff:
    """A reply that the provider ends early. `reason` is in the dialect's own words."""

    reason: str
    text: str = ""
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Hang:
    """No reply until the server closes."""


@dataclass
class Request:
    dialect: type
    body: dict
    prompts: list = field(default_factory=list)  # all that the user has said in this conversation
    results: list = field(default_factory=list)  # of the tools called since the last prompt

    def hear(self, text):
        text = re.sub(r"^<current_datetime>.*\n", "", text)  # Copilot CLI puts this in front of each prompt
        if not text.lstrip().startswith("<"):  # the programs wrap their own remarks in tags
            self.prompts.append(text)
            self.results.clear()

    @property
    def prompt(self):
        return self.prompts[-1]

    def offers(self, tool):
        return f'"name": "{tool}"' in json.dumps(self.body.get("tools"))

    def shell(self, command):
        """A call of the shell tool, whichever program is asking."""
        if self.dialect is OpenAI:
            return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})
        if self.dialect is Google or self.offers("run_shell_command"):
            return Call("run_shell_command", {"command": command})
        return Call("bash" if self.offers("glob") else "Bash", {"command": command, "description": "A step"})


def in_turn(*steps):
    """A script that gives these replies to each prompt, one for each tool result. Text is a shell command."""

    def script(request):
        step = steps[min(len(request.results), len(steps) - 1)]
        return request.shell(step) if isinstance(step, str) else step

    return script


class Anthropic:
    @staticmethod
    def listen(request):
        for message in request.body["messages"]:
            content = message["content"]
            for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
                if block["type"] == "tool_result":
                    request.results.append(json.dumps(block.get("content")))
                elif block["type"] == "text" and message["role"] == "user":
                    request.hear(block["text"])

    @staticmethod
    def events(request, reply):
        if isinstance(reply, Call):
            block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": reply.tool, "input": {}}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
            stop = reply.reason if isinstance(reply, BreakOff) else "end_turn"
        message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": []}
        message |= {"model": request.body["model"], "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0}}
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": OUTPUT_TOKENS}},
            {"type": "message_stop"},
        ]


class OpenAI:
    @staticmethod
    def listen(request):
        for item in request.body["input"]:
            if item.get("type") == "function_call_output":
                request.results.append(json.dumps(item["output"]))
            elif item.get("role") == "user":
                for part in item["content"]:
                    request.hear(part["text"])

    @staticmethod
    def events(request, reply):
        if isinstance(reply, Call):
            namespace, _, name = reply.tool.rpartition(".")
            item = {"type": "function_call", "call_id": uuid4().hex, "name": name}
            item |= {"namespace": namespace} if namespace else {}
            item["arguments"] = json.dumps(reply.arguments)
        else:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply.text}]}
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        response = {"id": f"resp_{uuid4().hex}", "usage": usage | {"total_tokens": sum(usage.values())}}
        if isinstance(reply, BreakOff) and reply.text:
            return [{"type": "response.failed", "response": {"error": {"code": reply.reason, "message": reply.text}}}]
        if isinstance(reply, BreakOff):
            return [{"type": "response.incomplete", "response": {"incomplete_details": {"reason": reply.reason}}}]
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]


class Google:
    @staticmethod
    def listen(request):
        for content in request.body["contents"]:
            for part in content["parts"]:
                if "functionResponse" in part:
                    request.results.append(json.dumps(part["functionResponse"]["response"]))
                elif "text" in part and content["role"] == "user":
                    request.hear(part["text"])

    @staticmethod
    def events(request, reply):
        if isinstance(reply, Call):
            part = {"functionCall": {"name": reply.tool, "args": reply.arguments}}
        else:
            part = {"text": reply.text}
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
        reason = reply.reason if isinstance(reply, BreakOff) else "STOP"
        candidate = {"finishReason": reason, "content": {"role": "model", "parts": [part]}}
        return [{"candidates": [candidate], "usageMetadata": usage | {"totalTokenCount": sum(usage.values())}}]


_DIALECTS = {"/messages": Anthropic, "/responses": OpenAI, "enerateContent": Google}


class ModelServer(ThreadingHTTPServer):
    """Also the programs' proxy, which lets nothing through, so that they reach no other host."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = in_turn(Say("Done."))
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # tests kill agents in mid-request
            super().handle()

    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        self._send(403, "text/plain", "")

    do_GET = do_HEAD = do_CONNECT

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0]
        dialect = next((dialect for ending, dialect in _DIALECTS.items() if route.endswith(ending)), None)
        if dialect is None:
            self._send(404, "application/json", "{}")
            return
        request = Request(dialect, json.loads(body))
        dialect.listen(request)
        self.server.requests.append(request)
        match reply := self.server.script(request):
            case Hang():
                self.server.closing.wait()
            case Refuse(status, error, headers):
                self._send(status, "application/json", json.dumps({"type": "error", "error": error}), headers)
            case _:
                stream = "".join(map(_frame, dialect.events(request, reply)))
                self._send(200, "text/event-stream", stream, reply.headers)

    def _send(self, status, kind, text, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(text.encode()), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())


def _frame(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
