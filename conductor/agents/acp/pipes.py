"""The agent's process, as a transport for the protocol's connection.

The package's own transport passes over lines that are no messages, and keeps a line of any length.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any

from conductor.agents.events import LONGEST_LINE, Event

_GLANCE = 0.2  # seconds between looks at whether the agent still lives
# Seconds for an agent to leave once its input is closed. Too low cuts off the saving of its conversation.
_FAREWELL = 5


class Pipes:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self.junk: str | None = None  # the line that ended the conversation

    @classmethod
    async def start(cls, argv: list[str]) -> "Pipes":
        pipe = asyncio.subprocess.PIPE
        return cls(await asyncio.create_subprocess_exec(*argv, stdin=pipe, stdout=pipe, limit=8 * LONGEST_LINE))

    async def send(self, message: dict[str, Any]) -> None:
        # Not drained: if the agent has gone, `receive` finds that out, after whatever it wrote last.
        self._input.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> dict[str, Any] | None:
        while line := await self._line():
            if not line.strip():
                continue
            message = Event.parse(line).object
            if message and ("method" in message or "id" in message):
                return dict(message)
            self.junk = line[:200]
            break
        return None

    async def close(self) -> None:
        self._input.close()

    async def status(self) -> int | None:
        """Waits a little for the agent to leave. Its session ends one that stays."""
        self._input.close()
        # `Process.wait` would also wait for any child of the agent that holds one of its pipes.
        with suppress(TimeoutError):
            async with asyncio.timeout(_FAREWELL):
                while self._process.returncode is None:
                    await asyncio.sleep(0.01)
        return self._process.returncode

    async def _line(self) -> str:
        """Empty once the agent has gone, even if a child of its own keeps the pipe open."""
        while True:
            was_gone = self._process.returncode is not None
            try:
                async with asyncio.timeout(_GLANCE):
                    return (await self._output.readline()).decode(errors="replace")
            except ValueError:
                return "a line of over 64 MB"
            except TimeoutError:
                if was_gone:
                    return ""
