"""Plays one turn with an ACP agent: the prompt comes on standard input, and the journal goes to standard output.

Its last line has the type `end` and says what happened. What that means is for the adapter to judge.
"""

import argparse
import asyncio
import json
import os
import sys
from typing import Any

from acp import PROTOCOL_VERSION, RequestError
from acp.connection import Connection

from conductor.agents.acp.journal import Journal, write
from conductor.agents.acp.pipes import Pipes
from conductor.agents.events import Event

# Seconds for the answer to `initialize`. Too low fails an agent that `npx` must fetch first, or a busy machine.
_PATIENCE = 120
_READING_TOOLS = ("read", "search", "think")
_REMINDERS = 3
_INTERNAL_ERROR = -32603
_ONLY_READ = "That was refused, since in this role you may only read and search files. Go on without it, and answer."
_BACKGROUND = (
    "What you started in the background is ended when you finish. Wait for any of it that your work depends on, "
    "and then give your last message again."
)


class _Unfit(Exception):
    """The agent answers, but cannot do what this turn needs."""


class Turn:
    def __init__(self, pipes: Pipes, options: argparse.Namespace) -> None:
        self._options = options
        self._connection = Connection(self._handle, pipes)
        self._session: str | None = None  # known once the history that an agent replays has gone by
        self._was_refused = False
        self.journal = Journal(options.notices)
        self.method = ""  # the newest call

    async def greet(self) -> Event:
        async with asyncio.timeout(_PATIENCE):
            # With no capability offered, the agent reads, writes and runs commands itself, inside the fence.
            greeting = await self._call("initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities={})
        if (version := greeting["protocolVersion"].value) != PROTOCOL_VERSION:
            raise _Unfit(f"it speaks version {version} of the protocol, and Conductor version {PROTOCOL_VERSION}")
        write("greeted", name=greeting["agentInfo"]["name"].text, version=greeting["agentInfo"]["version"].text)
        return greeting["agentCapabilities"]

    async def open_session(self, capabilities: Event) -> None:
        place = {"cwd": os.getcwd(), "mcpServers": []}
        resumes = capabilities["sessionCapabilities"]["resume"].object is not None
        if session := self._options.resume:
            opened = await self._call("session/resume" if resumes else "session/load", sessionId=session, **place)
        else:
            opened = await self._call("session/new", **place)
            session = opened["sessionId"].text
        if not session:
            raise _Unfit("it gave its session no id")
        self._session = session
        if self._options.model:
            await self._choose_model(opened["configOptions"])
        write("session", id=session, resumable=resumes or bool(capabilities["loadSession"]))

    async def converse(self, prompt: str) -> dict[str, Any]:
        for _ in range(1 + _REMINDERS):
            reply = await self._call(
                "session/prompt", sessionId=self._session, prompt=[{"type": "text", "text": prompt}]
            )
            if tokens := reply["usage"].total("totalTokens"):
                write("usage", tokens=tokens)
            if error := self.journal.end_turn(tokens):
                return {"how": "error", "message": error}
            if reply["stopReason"].text != "end_turn" or not (prompt := self._reminder()):
                break
            write("notice", text=f"Conductor: {prompt}")
        return {"how": "stopped", "reason": reply["stopReason"].text, "replied": self.journal.has_replied}

    async def close(self) -> None:
        await self._connection.close()
        self.journal.end_message()

    def _reminder(self) -> str:
        """What to tell an agent that ended its turn too soon. Most do so as soon as a tool is refused."""
        was_refused, self._was_refused = self._was_refused, False
        if was_refused and not self.journal.has_replied:
            return _ONLY_READ
        if self.journal.began_background_work:
            self.journal.began_background_work = False
            return _BACKGROUND
        return ""

    async def _choose_model(self, settings: Event) -> None:
        setting = next((setting for setting in settings if setting["category"].text == "model"), None)
        if not setting:
            raise _Unfit("it offers no choice of model, so name the model in its `args`, and remove `model`")
        choice = {"configId": setting["id"].text, "value": self._options.model}
        await self._call("session/set_config_option", sessionId=self._session, **choice)

    async def _call(self, method: str, **parameters: object) -> Event:
        self.method = method
        return Event(await self._connection.send_request(method, parameters))

    async def _handle(self, method: str, parameters: Any, is_notification: bool) -> dict[str, Any] | None:
        message = Event(parameters)
        if method == "session/request_permission":
            return {"outcome": self._decide(message)}
        if not is_notification:
            raise RequestError.method_not_found(method)
        if method == "session/update" and message["sessionId"].text == self._session:
            self.journal.take(message["update"])
        return None

    def _decide(self, request: Event) -> dict[str, str]:
        tool = self.journal.take_call(request["toolCall"])
        allowed = not self._options.read_only or tool in _READING_TOOLS
        self._was_refused |= not allowed
        # `always` may be written into the user's own settings, so it comes last, and never for a refusal.
        for kind in ("allow_once", "allow_always") if allowed else ("reject_once",):
            for option in request["options"]:
                if option["kind"].text == kind:
                    return {"outcome": "selected", "optionId": option["optionId"].text}
        return {"outcome": "cancelled"}


async def play(options: argparse.Namespace, prompt: str) -> None:
    try:
        pipes = await Pipes.start(options.command)
    except OSError as error:
        write("end", how="missing", message=f"{options.command[0]}: {error.strerror}")
        return
    turn = Turn(pipes, options)
    ending: dict[str, Any] = {"how": "greeted"}
    try:
        capabilities = await turn.greet()
        if not options.greet:
            await turn.open_session(capabilities)
            ending = await turn.converse(prompt)
    except RequestError as error:
        ending = {"how": "error", "code": error.code, "message": _explanation(error)}
    except _Unfit as error:
        ending = {"how": "unfit", "message": str(error)}
    except TimeoutError:
        ending = {"how": "silent"}
    except ConnectionError:
        ending = (
            {"how": "junk", "message": pipes.junk} if pipes.junk else {"how": "left", "status": await pipes.status()}
        )
    await turn.close()
    write("end", **ending, method=turn.method)
    if ending["how"] not in ("silent", "junk"):
        await pipes.status()


def _explanation(error: RequestError) -> str:
    """`message` is often no more than "Internal error", with the cause in `data`."""
    data = Event(error.data)
    detail = data.text or data["details"].text or data["message"].text
    if not detail and data and error.code == _INTERNAL_ERROR:
        detail = json.dumps(error.data)
    return f"{error}: {detail}"[:4000] if detail else str(error)[:4000]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--greet", action="store_true", help="stop after `initialize`")
    parser.add_argument("--read-only", action="store_true")
    parser.add_argument("--resume", metavar="SESSION")
    parser.add_argument("--model")
    parser.add_argument("--notices", metavar="PATTERN")
    parser.add_argument("command", nargs="+")
    # The loop is never closed: that would kill an agent that is still leaving, and wait for its pipes.
    asyncio.new_event_loop().run_until_complete(
        play(parser.parse_args(), sys.stdin.buffer.read().decode(errors="replace"))
    )
    os._exit(0)


if __name__ == "__main__":
    main()
