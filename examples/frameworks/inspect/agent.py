import os

from inspect_ai import Task, eval
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.tool import mcp_server_http

game = mcp_server_http(url=os.environ["FOGBOX_MCP_URL"])
task = Task(dataset=[Sample(input=os.environ["FOGBOX_GOAL"])], solver=react(tools=[game]))
eval(task, model="openai/gpt-4o", display="plain")
