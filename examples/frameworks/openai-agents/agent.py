import asyncio
import os

from agents import Agent, Runner
from agents.mcp import MCPServerStreamableHttp


async def main():
    async with MCPServerStreamableHttp({"url": os.environ["FOGBOX_MCP_URL"]}) as game:
        agent = Agent(name="player", instructions="Play with the tools.", mcp_servers=[game])
        result = await Runner.run(agent, os.environ["FOGBOX_GOAL"], max_turns=600)
        print(result.final_output)


asyncio.run(main())
