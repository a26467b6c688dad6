import asyncio
import os

from langchain.agents import create_agent
from langchain_mcp_adapters.client import MultiServerMCPClient


async def main():
    game = {"url": os.environ["FOGBOX_MCP_URL"], "transport": "streamable_http"}
    agent = create_agent("openai:gpt-4o", await MultiServerMCPClient({"game": game}).get_tools())
    result = await agent.ainvoke({"messages": os.environ["FOGBOX_GOAL"]})
    print(result["messages"][-1].content)


asyncio.run(main())
