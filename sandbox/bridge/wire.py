"""The pieces of a `model` call, which the three HTTP APIs are all translated into."""

from http import HTTPStatus
from itertools import count
from typing import Any

from sandbox.bridge.notes import note
from sandbox.describe import Json

MODEL = "fogbox"
_numbers = count(1)


class Declined(Exception):
    """A refused request, which becomes an HTTP error in the client's own shape."""

    def __init__(self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(message)
        self.status = status


def new_id(prefix: str) -> str:
    return f"{prefix}{next(_numbers)}"


def present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value not in (None, [])}


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def image(url: str, detail: str | None = None) -> Json:
    if not url.startswith("data:"):
        raise not_relayed("an image by URL")
    known = detail if detail in ("low", "high") else None
    return {"type": "image_url", "image_url": present(url=url, detail=known)}


def function(tool: Json, parameters: Json | None) -> Json:
    note_dropped(tool, "a tool", "type name description parameters input_schema")
    fields = present(name=tool["name"], description=tool.get("description"), parameters=parameters)
    return {"type": "function", "function": fields}


def call(call_id: str, name: str, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def forced(name: str) -> Json:
    return {"type": "function", "function": {"name": name}}


def response_format(form: Json | None) -> Json | None:
    if not form or form["type"] != "json_schema":
        return form and {"type": form["type"]}
    note_dropped(form.get("json_schema", form), "a reply's format", "type name schema")
    schema = form.get("json_schema", form)["schema"]
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}


def not_relayed(what: str) -> Declined:
    return Declined(f"Fogbox does not relay {what}.")


def decline_fields(request: Json, *names: str) -> None:
    """Refuse fields that reach outside. If dropped, they would seem to have worked."""
    for name in names:
        if request.get(name) not in (None, False, []):
            raise not_relayed(f"`{name}`")


def note_dropped(fields: Json, owner: str, known: str) -> None:
    """Put on record each field that asks for something and is not among the `known` words."""
    for name, value in fields.items():
        if name not in known.split() and value is not False and value not in (None, [], {}):
            note(f"dropped `{name}` from {owner}")
