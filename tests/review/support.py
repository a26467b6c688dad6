"""Writes small tool lists."""

import json

PIXEL = {"type": "integer", "minimum": 0, "maximum": 639}
FLAG = {"type": "boolean"}


def text(description=""):
    return {"type": "string", "maxLength": 99, "description": description}


def closed(**properties):
    return {"type": "object", "properties": properties, "additionalProperties": False}


def tool(name, description, more=None, **params):
    return {"name": name, "description": description, "inputSchema": closed(**params)} | (
        more or {}
    )


CLICK = tool("click", "Click at a point", x=PIXEL, y=PIXEL)
LOOK = tool("look", "Take a screenshot")


def saved(folder, *tools, name="tools.json"):
    path = folder / name
    path.write_text(json.dumps({"tools": tools}, indent=1))
    return path


def rules_of(result):
    return {each.rule for each in result.findings} - {"missing-budget"}
