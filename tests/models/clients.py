"""Runs inside a sandbox, behind the bridge: each official client, plain and streaming."""

import asyncio
import json
import os
import sys

import anthropic
import openai
from mcp import Client, StdioServerParameters

SCHEMA = {"type": "object", "properties": {"key": {"type": "string"}}}
HI = [{"role": "user", "content": "hi"}]
OUTSIDE = "https://example.invalid/a.png"
seen = {}


def declined(error_class, request, **fields):
    try:
        request(model="mine", **fields)
    except error_class as error:
        return "does not relay" in str(error)
    return False


def chat(url):
    api = openai.OpenAI().chat.completions
    tools = [{"type": "function", "function": {"name": "press", "parameters": SCHEMA}}]
    first = api.create(model="mine", temperature=2, messages=HI, tools=tools).choices[0].message
    image = {"type": "image_url", "image_url": {"url": url}}
    result = {"role": "tool", "tool_call_id": first.tool_calls[0].id, "content": [image]}
    with api.stream(
        model="mine", messages=[*HI, first, result], stream_options={"include_usage": True}
    ) as stream:
        last = stream.get_final_completion()
    message = last.choices[0].message
    seen["chat"] = [
        message.content,
        message.tool_calls[0].function.arguments,
        last.usage.prompt_tokens,
    ]
    return declined(openai.BadRequestError, api.create, messages=HI, web_search_options={})


def responses(url):
    api = openai.OpenAI().responses
    tools = [{"type": "function", "name": "press", "parameters": SCHEMA}]
    first = api.create(model="mine", instructions="Play.", input="hi", tools=tools)
    image = {"type": "input_image", "image_url": url}
    result = {"type": "function_call_output", "call_id": first.output[1].call_id, "output": [image]}
    with api.stream(model="mine", input=[*HI, *first.output, result]) as stream:
        last = stream.get_final_response()
    seen["responses"] = [last.output_text, last.output[1].arguments, last.usage.input_tokens]
    return declined(openai.BadRequestError, api.create, input="hi", previous_response_id="r")


def messages(data):
    api = anthropic.Anthropic().messages
    fields = {"max_tokens": 999, "tools": [{"name": "press", "input_schema": SCHEMA}]}
    first = api.create(model="mine", system="Play.", messages=HI, **fields)
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
    result = {"type": "tool_result", "tool_use_id": first.content[1].id, "content": [image]}
    turns = [{"role": "assistant", "content": first.content}, {"role": "user", "content": [result]}]
    with api.stream(model="mine", messages=HI + turns, **fields) as stream:
        last = stream.get_final_message()
    text, use = last.content
    seen["messages"] = [text.text, json.dumps(use.input), last.usage.input_tokens]
    seen["counted"] = api.count_tokens(model="mine", messages=HI + turns).input_tokens > 1000
    remote = [
        {"role": "user", "content": [{"type": "image", "source": {"type": "url", "url": OUTSIDE}}]}
    ]
    return declined(anthropic.BadRequestError, api.create, messages=remote, max_tokens=9)


async def main():
    async with Client(os.environ["FOGBOX_MCP_URL"]) as game:
        seen["tools"] = [tool.name for tool in (await game.list_tools()).tools]
        goal, frame = (await game.call_tool("observe")).content
        seen["goal"] = goal.text
        seen["refused"] = (await game.call_tool("evaluate", {"script": "1"})).is_error
    url = f"data:image/png;base64,{frame.data}"
    seen["declined"] = [chat(url), responses(url), messages(frame.data)]
    seen["environment"] = dict(os.environ)
    print(json.dumps(seen), flush=True)
    stdio = StdioServerParameters(command=sys.executable, args=["-m", "sandbox.bridge.stdio"])
    async with Client(stdio) as game:
        await game.call_tool("press", {"key": "w"})


asyncio.run(main())
