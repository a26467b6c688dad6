"""Finds the tools in a file, as MCP, OpenAI, Anthropic or Gemini declare them."""

import re
from collections.abc import Iterator
from typing import Any

from harness.base.errors import InputError

Schema = dict[str, Any]

# A provider's own tools have a type and no schema. A type that is not here is unknown.
_BUILT_IN = {
    "code-exec": (
        *("bash", "shell", "local_shell", "code_execution", "code_interpreter"),
        "programmatic_tool_calling",
    ),
    "file-read": ("text_editor", "memory", "apply_patch"),
    "file-write": ("text_editor", "memory", "apply_patch"),
    "navigate": (
        *("web_search", "web_fetch", "url_context", "browser", "google_search", "google_maps"),
        *("google_search_retrieval", "enterprise_web_search", "parallel_ai_search"),
        "exa_ai_search",
    ),
    "dom-read": ("web_fetch", "url_context", "browser"),
    "page-eval": ("browser",),
    "screenshot": ("computer", "computer_use", "browser"),
    "input": ("computer", "computer_use", "browser"),
    "service": ("file_search", "retrieval"),
}
_VERSION = re.compile(r"(?:_toolset|_preview|_\d+)+$")
_GEMINI_TOOLS = {kind for kinds in _BUILT_IN.values() for kind in kinds} | {"mcp_servers"}
_SERVER_TABLES = ("mcpServers", "mcp_servers", "servers", "context_servers", "mcp")
_INPUT_KEYS = (
    *("inputSchema", "input_schema", "parameters"),
    *("parametersJsonSchema", "parameters_json_schema"),
)
_OUTPUT_KEYS = (
    *("outputSchema", "output_schema", "response"),
    *("responseJsonSchema", "response_json_schema"),
)


def declared_tools(data: Any) -> list[Schema] | None:
    """Each tool as one object with a `name`, or None if `data` is no tool list."""
    while isinstance(data, dict) and (inner := _members(data, "result", "config")):
        if "tools" in data or not inner.keys() & {"tools", "result"}:
            break
        data = inner
    if isinstance(data, list):
        return list(_entries(data))
    if not isinstance(data, dict):
        return None
    if data.get("nextCursor"):
        raise InputError("this is one page of the list; join all pages' tools first")
    listed = [each for key in ("tools", "functions") if isinstance(each := data.get(key), list)]
    if listed:
        return list(_entries([entry for each in listed for entry in each]))
    is_one_tool = data.keys() & {"function", "functionDeclarations", "function_declarations"}
    if is_one_tool or ("name" in data and input_schema(data)):
        return list(_entries([data]))
    if any(isinstance(data.get(key), dict) for key in _SERVER_TABLES):
        raise InputError(
            "this is an MCP client's configuration, which names servers and holds no tools; "
            "save a server's list with `npx @modelcontextprotocol/inspector --cli COMMAND "
            "--method tools/list > tools.json` and review that"
        )
    return None


def input_schema(entry: Schema) -> Schema:
    if entry.get("type") == "custom" and not entry.keys() & set(_INPUT_KEYS):
        # OpenAI's custom tools take one free text.
        properties = {"input": {"type": "string"}}
        return {"type": "object", "properties": properties, "additionalProperties": False}
    schema = _members(entry, *_INPUT_KEYS)
    # Some catalogues give the properties bare.
    is_bare = all(isinstance(each, dict) for each in schema.values())
    if schema and is_bare and not schema.keys() & {"properties", "$defs", "definitions", "items"}:
        return {"type": "object", "properties": schema}
    return schema


def output_schema(entry: Schema) -> Schema:
    return _members(entry, *_OUTPUT_KEYS)


def built_in_classes(entry: Schema) -> list[str] | None:
    """The classes of a provider's own tool, or None for a tool that describes itself."""
    declared = entry.get("type")
    if not isinstance(declared, str) or declared in ("function", "custom") or input_schema(entry):
        return None
    family = _VERSION.sub("", declared[:100])
    classes = [kind for kind, families in _BUILT_IN.items() if family in families]
    return classes if classes or "description" not in entry else None


def _entries(listed: list[Any]) -> Iterator[Schema]:
    for number, entry in enumerate(listed, 1):
        if not isinstance(entry, dict):
            raise InputError(f"tool {number} is not an object with a `name`")
        kind = entry.get("type")
        if kind == "namespace" and isinstance(entry.get("tools"), list):
            yield from _entries(entry["tools"])
        elif inner := _members(entry, "function", "custom"):
            yield from _entries([{"type": kind} | inner])
        elif isinstance(entry.get("name"), str):
            yield entry
        elif isinstance(kind, str) and kind not in ("function", "custom"):
            yield entry | {"name": str(entry.get("server_label") or kind)}
        else:
            yield from _gemini_entries(entry, number)


def _gemini_entries(entry: Schema, number: int) -> Iterator[Schema]:
    given = {
        re.sub("(?=[A-Z])", "_", key).lower(): value
        for key, value in entry.items()
        if value is not None
    }
    if not given.keys() & {"function_declarations", *_GEMINI_TOOLS}:
        raise InputError(f"tool {number} is not an object with a `name`")
    for key, value in given.items():
        if key == "function_declarations" and isinstance(value, list):
            yield from _entries(value)
        else:
            yield {"name": key, "type": key, "settings": value}


def _members(entry: Schema, *keys: str) -> Schema:
    return next((entry[key] for key in keys if isinstance(entry.get(key), dict)), {})
