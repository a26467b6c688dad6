"""Carries what an adapter's `reset` has noted, such as its parameters, on to the game's next page.

The adapter is evaluated anew on each page, and `reset` must not deal again. So the variables and
properties that `reset` names are read from the old adapter, and put into the new one.
"""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.browser.tab import Tab
    from harness.browser.wire import Json

_RESET = "function () { return this.resetOfAdapter() }"
_REMEMBER = "function (source, names, ...values) { return this.remember(source, names, values) }"
_RECALL = "function (memory, secret) { this.recall(memory, secret) }"
_WORD = re.compile(r"[\w$]+")
_METHOD = re.compile(r"""(async\s+)?["']?reset["']?\s*\(""")
_FUNCTION = re.compile(r"(?:async\s+)?function\s*([\w$]*)\s*\(")
# Only code that stands where `reset` does can assign to the variables around it.
_ASSIGNER = "(__fogboxCode, __fogboxValue) { return eval(__fogboxCode) }"


@dataclass(frozen=True)
class AdapterMemory:
    reset_source: str
    # With the source of the adapter's own functions that it calls.
    dealing_source: str
    values: str

    @classmethod
    async def read(
        cls, tab: "Tab", runner: str, earlier: "AdapterMemory | None"
    ) -> "AdapterMemory | None":
        reset = (await _call(tab, runner, _RESET))["result"]
        if reset["type"] != "function":
            return None
        variables = await _variables_around(tab, reset)
        source = earlier.reset_source if earlier else reset["description"]
        dealing = earlier.dealing_source if earlier else _with_callees(source, variables)
        names = sorted(variables.keys() & set(_WORD.findall(dealing)))
        arguments: list[Json] = [{"value": dealing}, {"value": names}]
        arguments += [_as_argument(variables[name]) for name in names]
        values = (await _call(tab, runner, _REMEMBER, *arguments))["result"].get("value")
        return cls(source, dealing, values) if isinstance(values, str) else None

    def with_way_in(self, adapter: str) -> str:
        """The adapter's source, with a `reset` that only assigns."""
        if _METHOD.match(self.reset_source):
            assigner = f"reset{_ASSIGNER}"
        else:
            named = _FUNCTION.match(self.reset_source)
            assigner = f"function {named[1] if named else ''}{_ASSIGNER}"
        # With as many lines, so that a fault is named with its line in the file.
        return adapter.replace(self.reset_source, assigner + "\n" * self.reset_source.count("\n"))

    async def restore(self, tab: "Tab", runner: str, secret: str) -> None:
        await _call(tab, runner, _RECALL, {"value": self.values}, {"value": secret})


async def _variables_around(tab: "Tab", function: "Json") -> dict[str, "Json"]:
    """The adapter's own variables. The page's globals are not among them."""
    internal = (await _properties(tab, function)).get("internalProperties", ())
    found: dict[str, Json] = {}
    for scopes in (each["value"] for each in internal if each["name"] == "[[Scopes]]"):
        for scope in (each.get("value", {}) for each in (await _properties(tab, scopes))["result"]):
            if scope.get("description", "").startswith(("Closure", "Block", "Eval")):
                for each in (await _properties(tab, scope))["result"]:
                    if "value" in each:
                        found.setdefault(each["name"], each["value"])
    return found


def _with_callees(source: str, variables: dict[str, "Json"]) -> str:
    sources = [source]
    unseen = {name: each for name, each in variables.items() if each["type"] == "function"}
    for text in sources:
        sources += [
            unseen.pop(word)["description"] for word in _WORD.findall(text) if word in unseen
        ]
    return "\n".join(sources)


def _as_argument(remote: "Json") -> "Json":
    return {
        key: remote[key] for key in ("objectId", "value", "unserializableValue") if key in remote
    }


async def _properties(tab: "Tab", remote: "Json") -> "Json":
    asked = {"objectId": remote["objectId"], "ownProperties": True}
    return await tab.send("Runtime.getProperties", asked)


async def _call(tab: "Tab", runner: str, function: str, *arguments: "Json") -> "Json":
    call = {"objectId": runner, "functionDeclaration": function, "arguments": list(arguments)}
    return await tab.send("Runtime.callFunctionOn", call)
