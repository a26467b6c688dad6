import os

from pydantic_ai import Agent, UsageLimits
from pydantic_ai.mcp import MCPToolset

# By default it gives up at a tool's second refusal, and after 50 requests.
agent = Agent("openai:gpt-4o", toolsets=[MCPToolset(os.environ["FOGBOX_MCP_URL"])], retries=100)
result = agent.run_sync(os.environ["FOGBOX_GOAL"], usage_limits=UsageLimits(request_limit=600))
print(result.output)
