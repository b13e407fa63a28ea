"""A session's actor, as home sees it."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anyio
from anyio import to_thread

from conductor.cluster import bundles
from conductor.cluster.home.link import Link
from conductor.cluster.letters import CHUNK, Unreachable

_RETRY_AFTER = 1


async def insist(link: Link, method: str, *arguments: object) -> Any:
    """Asks until the cluster answers. The caller sets the bound."""
    while True:
        try:
            return await asyncio.wrap_future(link.ask(method, *arguments))
        except Unreachable:
            await anyio.sleep(_RETRY_AFTER)


@dataclass
class Actor:
    link: Link
    name: str  # the session's id
    heard_at: float = field(default_factory=anyio.current_time)
    has_answered: bool = False

    async def call(self, method: str, *arguments: object) -> Any:
        """Of `NodeSession`. Raises `Gone` or `Fault`."""
        answer = await insist(self.link, "call", self.name, method, arguments)
        self.heard_at, self.has_answered = anyio.current_time(), True
        return answer

    async def upload(self, path: Path) -> None:
        for offset in range(0, path.stat().st_size, CHUNK):
            await self.call("store", path.name, offset, await to_thread.run_sync(bundles.read_at, path, offset, CHUNK))
        path.unlink()

    async def download(self, path: Path, size: int) -> None:
        for offset in range(0, size, CHUNK):
            await to_thread.run_sync(bundles.write_at, path, offset, await self.call("fetch", path.name, offset))
