"""Spaces made from the manifest, and the way between their values and the wire's."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from PIL import Image
from pybase64 import b64decode

from harness.base.errors import InputError
from harness.broker.calls import Refusal, parse_call
from harness.core.actions import ACTIONS
from harness.core.scene import SIGHTS, Surface
from harness.manifest import values
from harness.manifest.model import Manifest, Tool

MAX_TEXT = 2**24
MAX_SAMPLED_TEXT = 16


class AnyText(spaces.Text):
    """`Text` needs a list of its characters, and games use any. Samples are short and plain."""

    def __init__(self, max_length: int = MAX_TEXT, min_length: int = 0) -> None:
        super().__init__(max(min_length, min(max_length, MAX_SAMPLED_TEXT)), min_length=min_length)
        self.longest = max_length

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and self.min_length <= len(x) <= self.longest

    @property
    def is_np_flattenable(self) -> bool:
        return False


class Actions:
    """A `OneOf` with a choice for each tool that acts on the game, and the arguments it needs."""

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self.names = tuple(name for name in tools if name in ACTIONS) or tuple(tools)
        self._bounds = [_needed(name, tools[name]) for name in self.names]
        self.space = spaces.OneOf([_space(bounds) for bounds in self._bounds])

    def line(self, action: Any) -> bytes:
        """A call in the wire's own form passes as it is, for the broker to judge."""
        if not isinstance(action, Mapping):
            try:
                index, value = action
                args = _argument(self._bounds[_index(index, len(self.names))], value)
            except (TypeError, ValueError, LookupError) as error:
                raise ValueError(f"{action!r:.200} is not in the action space ({error})") from None
            action = {"tool": self.names[index], "args": args}
        return json.dumps(dict(action), default=_plain).encode()


class ListedActions:
    """A `Discrete` over given calls. A key's name stands for a press of that key."""

    def __init__(
        self, tools: Mapping[str, Tool], listed: Sequence[str | Mapping[str, Any]]
    ) -> None:
        if not listed:
            raise InputError("`actions` needs at least one key or call, and a game that takes it")
        calls = [
            {"tool": "press", "args": {"key": each}} if isinstance(each, str) else dict(each)
            for each in listed
        ]
        self._lines = [json.dumps(call, default=_plain).encode() for call in calls]
        for each, line in zip(listed, self._lines, strict=True):
            if isinstance(refusal := parse_call(0, line, tools), Refusal):
                raise InputError(f"The action {each!r:.100} is not allowed: {refusal.cause}")
        self.space = spaces.Discrete(len(calls))

    def line(self, action: Any) -> bytes:
        if isinstance(action, Mapping):
            return json.dumps(dict(action), default=_plain).encode()
        if not self.space.contains(action):
            raise ValueError(f"{action!r:.200} is not in the action space")
        return self._lines[int(action)]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def _index(index: Any, size: int) -> int:
    if not 0 <= index < size:
        raise IndexError(f"{index} is not from 0 to {size - 1}")
    return int(index)


def _needed(name: str, tool: Tool) -> values.Object:
    form = next((form for form in tool.forms if "x" in form), next(iter(tool.forms), []))
    wanted = {*form, *(("dx", "dy") if name == "scroll" else ())}
    fields = {key: each for key, each in tool.params.items() if key in wanted or not each.optional}
    return values.Object.model_construct(type="object", fields=fields, forms=[])


def _space(bounds: values.Value) -> spaces.Space[Any]:
    match bounds:
        case values.Object(fields=fields) if fields:
            return spaces.Dict({name: _space(each) for name, each in sorted(fields.items())})
        case values.Number() | values.Coordinate():
            low, high = int(np.ceil(bounds.min)), int(np.floor(bounds.max))
            return spaces.Discrete(max(1, high - low + 1), start=low)
        case values.Keys(keys=choices) | values.Choice(values=choices):
            return spaces.Discrete(len(choices))
        case values.Text():
            return AnyText(bounds.max_length, bounds.min_length)
        case values.Array():
            return spaces.Tuple([_space(bounds.items) for _ in range(max(1, bounds.min_items))])
    return spaces.Discrete(1)


def _argument(bounds: values.Value, value: Any) -> Any:
    match bounds:
        case values.Object():
            return {name: _argument(each, value[name]) for name, each in bounds.fields.items()}
        case values.Keys(keys=choices) | values.Choice(values=choices):
            return choices[_index(value, len(choices))]
        case values.Array():
            return [_argument(bounds.items, each) for each in value]
    return value


class Observations:
    """A `Dict` of what a message holds: pixels as an array, text as it is, the rest as JSON."""

    def __init__(self, manifest: Manifest, surface: Surface, tools: Mapping[str, Tool]) -> None:
        declared = manifest.observation
        parts: dict[str, spaces.Space[Any]] = {}
        if declared.screenshot and surface.viewport:
            width, height = surface.viewport
            parts["screenshot"] = spaces.Box(0, 255, (height, width, 3), np.uint8)
        sights = [name for name in declared.sights if SIGHTS[name].surface == surface.kind]
        texts = {
            "goal": True,
            **{name: name not in parts for name in sights},
            "state": declared.state,
            "events": manifest.events,
            "outcome": manifest.end,
            "output": any(tool.output for tool in tools.values()),
            "error": True,
        }
        parts |= {name: AnyText() for name, is_given in texts.items() if is_given}
        self.space = spaces.Dict(parts)

    def read(self, message: Mapping[str, Any], goal: str) -> dict[str, Any]:
        given = message["observation"] | {
            "goal": goal,
            "events": message.get("events", []),
            "output": message.get("output") or "",
            "error": (message.get("error") or {}).get("code", ""),
        }
        observation: dict[str, Any] = {}
        for name, space in self.space.items():
            value = given.get(name, "")
            if name == "screenshot":
                observation[name] = (
                    pixels(value) if value else np.zeros(space.shape or (), np.uint8)
                )
            else:
                observation[name] = value if isinstance(value, str) else json.dumps(value)
        return observation


class Pixels:
    """A `Box` of the screenshot alone, scaled to `size` if there is one."""

    def __init__(self, manifest: Manifest, surface: Surface, size: Sequence[int] | None) -> None:
        if not (manifest.observation.screenshot and surface.viewport):
            raise InputError("Pixels need a browser game, and a track with screenshots")
        match size or surface.viewport:
            case [int(width), int(height)] if 1 <= min(width, height) <= max(width, height) <= 8192:
                self._size = width, height
            case _:
                raise InputError(f"`size` is a width and a height from 1 to 8192, not {size!r:.60}")
        self.space = spaces.Box(0, 255, (height, width, 3), np.uint8)

    def read(self, message: Mapping[str, Any], goal: str) -> Any:
        if screenshot := message["observation"].get("screenshot"):
            return pixels(screenshot, self._size)
        return np.zeros(self.space.shape, np.uint8)


def pixels(screenshot: str, size: tuple[int, int] | None = None) -> Any:
    image = Image.open(io.BytesIO(b64decode(screenshot))).convert("RGB")
    return np.array(image.resize(size, Image.Resampling.BOX) if size else image)
