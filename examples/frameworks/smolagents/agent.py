import os

from smolagents import MCPClient, OpenAIServerModel, ToolCallingAgent

with MCPClient({"url": os.environ["FOGBOX_MCP_URL"], "transport": "streamable-http"}) as tools:
    agent = ToolCallingAgent(tools=tools, model=OpenAIServerModel("gpt-4o"), max_steps=600)
    print(agent.run(os.environ["FOGBOX_GOAL"]))
