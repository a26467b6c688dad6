"""Read-only access to the page, from a script world that the page cannot reach or tamper with."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

import structlog

from harness.base.errors import PageError

log = structlog.get_logger()

T = TypeVar("T")
Json = dict[str, Any]
Send = Callable[[str, Json], Awaitable[Json]]
_PASSING = "fogbox-dom-passing"


@cache
def script(name: str) -> str:
    """An expression that gives a function: a file's, or the `run` that a folder's files define."""
    source = files(__package__).joinpath(name)
    if source.is_file():
        return source.read_text(encoding="utf-8")
    parts = sorted((part for part in source.iterdir() if part.name.endswith(".js")), key=str)
    body = "".join(part.read_text(encoding="utf-8") for part in parts)
    return f"(() => {{{body}return run}})()"


async def unless_gone(asked: Awaitable[T]) -> T | None:
    """The answer, or None if the node or frame has vanished, as it can in real time."""
    try:
        return await asked
    except PageError:
        return None


def _shadow_roots(node: Json) -> Iterator[Json]:
    for root in node.get("shadowRoots", ()):
        yield root
        for child in root.get("children", ()):
            yield from _shadow_roots(child)


class World:
    """Our own world in one document."""

    def __init__(self, send: Send, context: int) -> None:
        self._send = send
        self._context = context
        self._insides: dict[int, list[Json]] = {}
        self._tools: dict[str, str] = {}

    @classmethod
    async def create(cls, send: Send, frame: str) -> "World":
        made = await send("Page.createIsolatedWorld", {"frameId": frame, "worldName": "fogbox-dom"})
        return cls(send, made["executionContextId"])

    async def call(self, name: str, *arguments: Json) -> Any:
        """Call the function that the script `name` evaluates to."""
        return (await self._call(name, arguments, {"returnByValue": True}))["value"]

    async def backend_ids(self, name: str, *arguments: Json) -> list[int]:
        """The browser's numbers for the nodes that such a call gives."""
        manner = {"serialization": "deep", "maxDepth": 1}
        options = {"serializationOptions": manner, "objectGroup": _PASSING}
        result = await self._call(name, arguments, options)
        await self._send("Runtime.releaseObjectGroup", {"objectGroup": _PASSING})
        return [node["value"]["backendNodeId"] for node in result["deepSerializedValue"]["value"]]

    async def _call(self, name: str, arguments: Sequence[Json], options: Json) -> Json:
        if name not in self._tools:
            made = await self._send(
                "Runtime.evaluate", {"expression": script(name), "contextId": self._context}
            )
            self._tools[name] = made["result"]["objectId"]
        reply = await self._send(
            "Runtime.callFunctionOn",
            {
                "objectId": self._tools[name],
                "functionDeclaration": "function (...given) { return this(...given) }",
                "arguments": arguments,
                **options,
            },
        )
        if "exceptionDetails" in reply:
            cause = reply["result"].get("description")
            log.warning("The DOM view could not read some text", script=name, cause=cause)
            raise PageError(f"The DOM view's {name} failed: {cause}")
        result: Json = reply["result"]
        return result

    async def inside(self, node: int) -> list[Json]:
        """Arguments for `call`: the browser's own shadow roots in `node`, or else `node`."""
        if node not in self._insides:
            asked = {"backendNodeId": node, "depth": 1, "pierce": True}
            described = (await self._send("DOM.describeNode", asked))["node"]
            self._insides[node] = []
            for root in list(_shadow_roots(described)) or [described]:
                resolved = await self._send(
                    "DOM.resolveNode",
                    {"backendNodeId": root["backendNodeId"], "executionContextId": self._context},
                )
                self._insides[node].append({"objectId": resolved["object"]["objectId"]})
        return self._insides[node]

    async def keep_only(self, nodes: set[int]) -> None:
        """Let the page collect the nodes that are no longer in view."""
        gone = [one for node in self._insides.keys() - nodes for one in self._insides.pop(node)]
        await asyncio.gather(*(self._send("Runtime.releaseObject", handle) for handle in gone))
