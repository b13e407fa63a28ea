"""A small agent that speaks the Agent Client Protocol. Usage: scripted_acp.py SCRIPT

SCRIPT is a Python file that defines `turn(agent, prompt)`, and may define `greet(agent)` and `CAPABILITIES`. A turn
returns its stop reason, or None for `end_turn`. Conversations are kept in $OUT, one JSON list of prompts each.
"""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

MODEL_OPTION = {"id": "brain", "category": "model", "type": "select"}


class Refused(Exception):
    """Takes a JSON-RPC error's code and message, and perhaps its data."""


class Agent:
    Refused = Refused

    def __init__(self, script):
        self.script, self.session, self.prompts, self.model = script, None, [], None
        self.role = os.environ.get("CONDUCTOR_ROLE")

    def say(self, *pieces):
        for text in pieces:
            self.update("agent_message_chunk", content={"type": "text", "text": text})

    def shell(self, command, kind="execute", **arguments):
        """Asks first, and returns whether it was allowed."""
        call = {"toolCallId": uuid4().hex}
        self.update("tool_call", **call, kind=kind, title="Shell", status="pending")
        options = [{"optionId": f"my-{name}", "kind": name} for name in ("allow_always", "reject_once", "allow_once")]
        asked = {"toolCall": call | {"rawInput": {"command": command, **arguments}}, "options": options}
        send(id="may-i", method="session/request_permission", params={"sessionId": self.session, **asked})
        if json.loads(input())["result"]["outcome"].get("optionId") != "my-allow_once":
            self.update("tool_call_update", **call, status="failed")
            return False
        done = subprocess.run(command, shell=True, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        content = [{"type": "content", "content": {"type": "text", "text": done.stdout + done.stderr}}]
        self.update("tool_call_update", **call, status="completed", content=content)
        return True

    def update(self, name, **keys):
        send(method="session/update", params={"sessionId": self.session, "update": {"sessionUpdate": name, **keys}})

    def answer(self, method, params):
        if method == "initialize":
            self.script.get("greet", lambda _: None)(self)
            capabilities = self.script.get("CAPABILITIES", {"loadSession": True})
            about = {"name": "scripted", "version": "1.0"}
            return {"protocolVersion": 1, "agentCapabilities": capabilities, "agentInfo": about}
        if method == "session/set_config_option":
            self.model = params["configId"] == MODEL_OPTION["id"] and params["value"]
            return {}
        self.session = params.get("sessionId") or uuid4().hex
        record = Path(os.environ["OUT"], f"conversation-{self.session}")
        if method == "session/prompt":
            self.prompts.append(params["prompt"][0]["text"])
            record.write_text(json.dumps(self.prompts))
            return {"stopReason": self.script["turn"](self, self.prompts[-1]) or "end_turn"}
        if method == "session/load":
            if not record.exists():
                raise Refused(-32002, "Resource not found")
            self.prompts = json.loads(record.read_text())
            self.say("Words from an earlier turn.")
        return {"sessionId": self.session, "configOptions": [MODEL_OPTION]}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


if __name__ == "__main__":
    agent = Agent(runpy.run_path(sys.argv[1]))
    while line := sys.stdin.readline():
        request = json.loads(line)
        try:
            send(id=request["id"], result=agent.answer(request["method"], request["params"]))
        except Refused as refusal:
            send(id=request["id"], error=dict(zip(("code", "message", "data"), refusal.args, strict=False)))
