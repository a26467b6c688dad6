"""The pieces of a `model` call, which the three HTTP APIs are all translated into."""

from itertools import count
from typing import Any

from sandbox.bridge.shared_run import Declined
from sandbox.describe import Json

MODEL = "fogbox"
_numbers = count(1)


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


def function(name: str, description: str | None, parameters: Json | None) -> Json:
    fields = present(name=name, description=description, parameters=parameters)
    return {"type": "function", "function": fields}


def call(call_id: str, name: str, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def forced(name: str) -> Json:
    return {"type": "function", "function": {"name": name}}


def response_format(form: Json | None) -> Json | None:
    if not form or form["type"] != "json_schema":
        return form and {"type": form["type"]}
    schema = form.get("json_schema", form)["schema"]
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}


def not_relayed(what: str) -> Declined:
    return Declined(f"Fogbox does not relay {what}.")


def decline_fields(request: Json, *names: str) -> None:
    """Refuse fields that reach outside. If dropped, they would seem to have worked."""
    for name in names:
        if request.get(name) not in (None, False, []):
            raise not_relayed(f"`{name}`")
