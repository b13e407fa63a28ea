"""The MCP SDK's client, on a `conductor mcp` in a scratch project."""

import json
import shutil
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters


class Caller:
    def __init__(self, client):
        self.client = client

    async def raw(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        self.size = len(result.model_dump_json().encode())
        return result

    async def __call__(self, tool, **arguments):
        result = await self.raw(tool, **arguments)
        assert not result.is_error, result.content
        return json.loads(result.content[0].text)

    async def refusal(self, tool, **arguments):
        result = await self.raw(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text


@asynccontextmanager
async def served(project, **env):
    command = shutil.which("conductor", path=project.env["PATH"])
    server = StdioServerParameters(command=command, args=["mcp"], cwd=project.root, env=project.env | env)
    async with Client(server) as client:
        yield Caller(client)
