"""Reads a saved tool list, and flattens each tool's schema into its parameters."""

import json
import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.base.errors import InputError
from harness.base.yamlfile import read_bounded
from harness.review import declarations
from harness.review.cues import in_english
from harness.review.declarations import Schema

MAX_BYTES = 8 * 1024 * 1024
MAX_TOOLS = 5000
MAX_PARAMS = 50_000
MAX_DEPTH = 32
_DOCUMENTED = re.compile(r"^[ \t*-]*+(?::param )?`?(\w++)`?(?: \([^)\n]{0,80}\))?: (.+)", re.M)
_GEMINI_KEYS = {
    "any_of": "anyOf",
    "ref": "$ref",
    "additional_properties": "additionalProperties",
    "max_items": "maxItems",
    "max_length": "maxLength",
}
_BRANCHES = ("anyOf", "oneOf", "allOf")
_SERVER_TABLE = re.compile(
    rb'^[ \t{]*+(?:\[mcp_servers\b|mcpServers:|"(?:mcpServers|(?:context_)?servers|mcp)"\s*:)', re.M
)
_NAME_KEY = re.compile(r'"(?:name|type|server_label)"\s*:\s*("(?:[^"\\]|\\.)*")')


def words(name: str) -> str:
    """A name as lower-case words: `initScript` and `INIT_SCRIPT` both give `init script`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return " ".join(re.findall(r"[a-z]+|\d+", in_english(spaced.replace("_", " ")).lower()))


@dataclass(frozen=True)
class ToolParam:
    """One form of one parameter, at any depth. The root has an empty `path`."""

    path: str
    name: str
    description: str
    schema: Schema

    @cached_property
    def types(self) -> set[str]:
        declared = self.schema.get("type") or ("object" if "properties" in self.schema else [])
        # Gemini spells types in capitals.
        return {str(t).lower() for t in (declared if isinstance(declared, list) else [declared])}

    @cached_property
    def choices(self) -> list[Any]:
        listed = [self.schema["const"]] if "const" in self.schema else self.schema.get("enum")
        return listed if isinstance(listed, list) else []

    @property
    def is_free_text(self) -> bool:
        return not self.choices and (not self.types or "string" in self.types)

    @property
    def is_open(self) -> bool:
        if self.choices:
            return False
        if "object" in self.types:
            closers = (self.schema.get(f"{n}Properties") for n in ("additional", "unevaluated"))
            return False not in closers or bool(self.schema.get("patternProperties"))
        if "array" in self.types:
            return not {"items", "prefixItems"} & self.schema.keys()
        return not self.types


@dataclass(frozen=True)
class ListedTool:
    name: str
    description: str
    place: str
    read_only: bool
    params: list[ToolParam]
    outputs: list[ToolParam]
    declaration: Schema
    built_in: list[str] | None
    """The classes of a provider's own tool, which has a type and no schema."""


def read_json(path: Path) -> Any:
    return _parse(read_bounded(path, MAX_BYTES), path)


def read_tool_list(path: Path) -> list[ListedTool] | None:
    """The tools that a file lists, or None if it is not JSON in the shape of a tool list."""
    content = read_bounded(path, MAX_BYTES)
    try:
        data = _parse(content, path)
    except InputError:
        # Clients also keep their servers in TOML, YAML and JSON with comments.
        if not _SERVER_TABLE.search(content):
            if path.suffix.lower() == ".json":
                raise
            return None
        data = {"mcpServers": {}}
    try:
        listed = declarations.declared_tools(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: tools are nested too many levels deep") from None
    if listed is None:
        return None
    if not listed:
        raise InputError(f"{path}: the list has no tools, so there is nothing to review")
    if len(listed) > MAX_TOOLS:
        raise InputError(f"{path}: more than {MAX_TOOLS} tools")
    lines = _lines_of_names(content.decode(errors="replace"))
    flattener = _Flattener(path)
    return [_tool(each, path, lines, flattener) for each in listed]


def _parse(content: bytes, path: Path) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Schema:
    fields: Schema = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r} is repeated")
        fields[key] = value
    return fields


def _lines_of_names(text: str) -> dict[str, int]:
    breaks = [match.start() for match in re.finditer("\n", text)]
    matches = reversed(list(_NAME_KEY.finditer(text)))
    return {match[1]: bisect(breaks, match.start()) + 1 for match in matches}


def _tool(entry: Schema, path: Path, lines: dict[str, int], flattener: "_Flattener") -> ListedTool:
    annotations, output = entry.get("annotations"), declarations.output_schema(entry)
    built_in = declarations.built_in_classes(entry)
    description = str(entry.get("description") or entry.get("title") or "")
    # A tool made from a function often describes its parameters in its docstring.
    documented = dict(_DOCUMENTED.findall(description))
    params = [
        replace(param, description=documented.get(param.path.removesuffix("[]"), ""))
        if not param.description
        else param
        for param in flattener.flatten(declarations.input_schema(entry))
    ]
    return ListedTool(
        name=entry["name"],
        description=description,
        place=f"{path}:{lines.get(json.dumps(entry['name'], ensure_ascii=False), 1)}",
        read_only=isinstance(annotations, dict) and annotations.get("readOnlyHint") is True,
        params=params if built_in is None else [],
        outputs=flattener.flatten(output) if output else [],
        declaration=entry,
        built_in=built_in,
    )


class _Flattener:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._visited = 0
        self._root: Schema = {}

    def flatten(self, schema: Schema) -> list[ToolParam]:
        self._root = schema
        return list(self._walk(schema, "", "", "", ()))

    def _walk(
        self, node: Any, path: str, name: str, said: str, trail: tuple[str, ...]
    ) -> Iterator[ToolParam]:
        self._visited += 1
        if self._visited > MAX_PARAMS or len(trail) > MAX_DEPTH:
            cause = f"more than {MAX_PARAMS} parameters or {MAX_DEPTH} levels"
            raise InputError(f"{self._path}: {cause}")
        if node is False:
            return
        schema = {_GEMINI_KEYS.get(k, k): v for k, v in _members(node).items() if v is not None}
        if isinstance(pointer := schema.get("$ref"), str):
            if pointer not in trail:
                own = {key: value for key, value in schema.items() if key != "$ref"}
                yield from self._walk(
                    self._resolve(pointer) | own, path, name, said, (*trail, pointer)
                )
            return
        said = str(schema.get("description") or said)
        deeper = (*trail, "")
        branches = [
            b for key in _BRANCHES if isinstance(schema.get(key), list) for b in schema[key]
        ]
        branches += [schema[key] for key in ("then", "else") if key in schema]
        branches += _members(schema.get("dependentSchemas")).values()
        param = ToolParam(path, words(name), said, schema)
        if param.types or param.choices or not branches:
            yield param
        for branch in branches:
            for each in self._walk(branch, path, name, said, deeper):
                # Beside a typed schema, a branch only narrows it.
                if each.path != path or not param.types:
                    yield each
        for key in ("properties", "patternProperties"):
            for child, value in _members(schema.get(key)).items():
                yield from self._walk(value, f"{path}.{child}".lstrip("."), child, "", deeper)
        for key in ("items", "prefixItems"):
            items = schema.get(key, [])
            for item in items if isinstance(items, list) else [items]:
                yield from self._walk(item, f"{path}[]", name, said, deeper)

    def _resolve(self, pointer: str) -> Schema:
        """The schema that a reference names. One that cannot be found offline is untyped."""
        node = self._root if pointer.startswith("#") else {}
        for part in pointer.split("/")[1:]:
            node = _members(node.get(part.replace("~1", "/").replace("~0", "~")))
        return node


def _members(value: Any) -> Schema:
    return value if isinstance(value, dict) else {}
