"""A shop, served by the Python SDK. It appends each purchase to a file.

Usage: shop_server.py FILE [PORT]. With a port it serves Streamable HTTP.
"""

import json
import sys
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Context, MCPServer
from mcp.types import ElicitRequest, ElicitRequestFormParams, InputRequiredResult
from pydantic import Field

server = MCPServer("shop", log_level="ERROR")

# Over HTTP, the server then refuses a call that does not repeat the item in a header.
Item = Annotated[str, Field(json_schema_extra={"x-mcp-header": "Item"})]


@server.tool(structured_output=False)
async def buy(item: Item, amount: float, context: Context) -> str | InputRequiredResult:
    """Buys an item."""
    if item == "gift" and context.input_responses is None:
        form = {"type": "object", "properties": {"name": {"type": "string"}}}
        question = ElicitRequest(params=ElicitRequestFormParams(message="For whom?", requested_schema=form))
        return InputRequiredResult(input_requests={"recipient": question}, request_state="asked")
    await context.report_progress(1, message=item)
    with Path(sys.argv[1]).open("a") as file:
        file.write(json.dumps({"item": item, "amount": amount}) + "\n")
    return f"Bought {item}"


if len(sys.argv) > 2:
    server.run("streamable-http", port=int(sys.argv[2]))
else:
    server.run()
