"""An ordinary MCP agent. It imports nothing of Fogbox, and any provider's model can drive it."""

import asyncio
import os

from anthropic import AsyncAnthropic
from mcp import Client


def as_block(part):
    if part.type == "text":
        return {"type": "text", "text": part.text}
    source = {"type": "base64", "media_type": part.mime_type, "data": part.data}
    return {"type": "image", "source": source}


async def main():
    model = AsyncAnthropic()
    async with Client(os.environ["FOGBOX_MCP_URL"]) as game:
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
            for tool in (await game.list_tools()).tools
        ]
        first = await game.call_tool("observe")
        messages = [{"role": "user", "content": [as_block(part) for part in first.content]}]
        while True:
            async with model.messages.stream(
                model="any", max_tokens=4096, tools=tools, messages=messages
            ) as stream:
                reply = await stream.get_final_message()
            results = []
            for call in (block for block in reply.content if block.type == "tool_use"):
                result = await game.call_tool(call.name, call.input)
                if result.meta["fogbox/over"]:
                    return
                content = [as_block(part) for part in result.content]
                results.append({"type": "tool_result", "tool_use_id": call.id, "content": content})
            if not results:
                return
            messages.append({"role": "assistant", "content": reply.content})
            messages.append({"role": "user", "content": results})


asyncio.run(main())
