import asyncio
import os

from claude_agent_sdk import ClaudeAgentOptions, ResultMessage, query


async def main():
    game = {"type": "http", "url": os.environ["FOGBOX_MCP_URL"]}
    options = ClaudeAgentOptions(mcp_servers={"game": game}, allowed_tools=["mcp__game"])
    async for message in query(prompt=os.environ["FOGBOX_GOAL"], options=options):
        if isinstance(message, ResultMessage):
            print(message.result)


asyncio.run(main())
