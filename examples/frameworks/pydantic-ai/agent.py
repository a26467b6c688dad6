import os

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

agent = Agent("openai:gpt-4o", toolsets=[MCPToolset(os.environ["FOGBOX_MCP_URL"])])
print(agent.run_sync(os.environ["FOGBOX_GOAL"]).output)
