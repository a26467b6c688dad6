"""Renders the templates, with all that they print escaped and its control characters visible."""

import json
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from aiohttp import web
from markupsafe import Markup

from harness.base.money import dollars
from harness.base.terminal import inert

MAX_SHOWN = 20_000
_LINE = 56
_compact = json.JSONEncoder(ensure_ascii=False).encode


def page(template: str, status: int = 200, /, **values: Any) -> web.Response:
    text = _environment().get_template(template).render(values)
    return web.Response(text=text, status=status, content_type="text/html")


def link(target: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{target}?{urlencode(given, errors='surrogateescape')}" if given else target


def clip(text: str, most: int = MAX_SHOWN) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"


def pretty(value: object) -> str:
    """JSON, with whatever is short, or is a row of plain values, kept on one line."""
    text = _compact(value)
    return clip(text if len(text) > MAX_SHOWN else _indented(value, ""))


def _indented(value: object, indent: str) -> str:
    text, inner = _compact(value), indent + "  "
    if len(text) <= _LINE or len(indent) > _LINE:
        return text
    if isinstance(value, dict):
        lines = [f"{_compact(key)}: {_indented(each, inner)}" for key, each in value.items()]
    elif isinstance(value, list) and any(isinstance(each, dict | list | str) for each in value):
        lines = [_indented(each, inner) for each in value]
    else:
        return text
    return f"{text[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{text[-1]}"


def _as_text(value: object) -> object:
    return value if isinstance(value, Markup | jinja2.Undefined) else inert(str(value))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_text,
    )
    environment.globals["link"] = link
    environment.filters |= {
        "clip": clip,
        "pretty": pretty,
        "plain": lambda value: clip(value) if isinstance(value, str) else pretty(value),
        "number": lambda value: "" if value is None else f"{value:,.10g}",
        "dollars": dollars,
        "when": lambda stamp: stamp[:19].replace("T", " "),
    }
    return environment
