"""The Python SDK's client. Each line of input is a call, or null for the list of tools, and gets one line.

Usage: agent.py URL, or agent.py COMMAND ARGUMENT...
"""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.client.context import ClientRequestContext
from mcp.types import ElicitRequestParams, ElicitResult


async def answer(context: ClientRequestContext, params: ElicitRequestParams) -> ElicitResult:
    return ElicitResult(action="accept", content={"name": "Grace"})


async def main(first: str, *rest: str) -> None:
    server = StdioServerParameters(command=first, args=list(rest), env=dict(os.environ)) if rest else first
    async with Client(server, elicitation_callback=answer) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            call = json.loads(line)
            if call is None:
                page = await client.list_tools()
                tools = page.tools
                if page.next_cursor:
                    tools = tools + (await client.list_tools(cursor=page.next_cursor)).tools
                print(json.dumps([tool.name for tool in tools]), flush=True)
                continue
            progress: list[str | None] = []

            async def note(
                progress: float, total: float | None, message: str | None, seen: list[str | None] = progress
            ) -> None:
                seen.append(message)

            result = await client.call_tool(call["name"], call["arguments"], progress_callback=note)
            shown = result.model_dump(by_alias=True, mode="json", exclude_none=True)
            print(json.dumps({**shown, "progress": progress, "version": client.protocol_version}), flush=True)


asyncio.run(main(*sys.argv[1:]))
