"""Makes up valid calls for the offered tools, from what a first look at the game showed."""

import json
import random
import re
import string
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.audit.places import Places
from harness.audit.trace import Trace
from harness.manifest.model import Tool
from harness.manifest.values import (
    AnyOf,
    Array,
    Boolean,
    Choice,
    Coordinate,
    Keys,
    Number,
    Object,
    OutOfBounds,
    Text,
    Value,
)
from harness.records.transcript import PRINTED
from harness.runner.scripted import Step, call_line

GAME_KEYS = ("ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft", " ", "Enter", *"wasd", "Tab")
_DUMP_GLOBALS = (Path(__file__).parent / "dump_globals.js").read_text(encoding="utf-8")
_MOVE = re.compile(r"\[[^\[\]\n]{1,60}\]")
# In a page's solution: a place, or `wait` or a key's name with the ticks that may follow it.
_DEED = re.compile(r"\((\d+)[.\d]*, ?(\d+)[.\d]*\)|\b(wait|[A-Z][A-Za-z]+)\b(?: (\d+))?")
_AIMED_SHARE = 0.6


class Caller:
    def __init__(self, tools: Mapping[str, Tool], first_look: Trace, rng: random.Random) -> None:
        self.tools = tools
        self._rng = rng
        start = first_look.moments[0]
        self._refs = [node.ref for node in start.scene.dom or ()]
        self._places = Places(start.scene.screenshot) if start.scene.screenshot else None
        self.seeds = first_look.seeds
        # Another deal's solution is a supply of well-formed moves.
        self._solution = solution = first_look.solution or ""
        self._moves = _MOVE.findall(solution) or solution.splitlines()
        self._examples = _MOVE.findall(json.dumps(json.loads(start.data).get("goal", "")))

    def step(self, tool: str, **given: Any) -> Step:
        args = self._sample(self.tools[tool].arguments)
        match tool:
            case "exec":
                inner = [self.step(name).line or b"" for name in self.actions()[:3]]
                return Step(call_line(tool, code=""), (*inner, b"?", PRINTED + b'"printed"'))
            case "model":
                args = {"messages": [{"role": "user", "content": "What now?"}]}
            case "evaluate":
                output = self.tools[tool].output
                room = getattr(output and output.value, "max_length", 0)
                args = {"script": f"({_DUMP_GLOBALS})({room})"}
            case "play" if moves := self._moves + self._examples:
                args = {"move": self._vary(self._rng.choice(moves))}
            case "scroll":
                args |= {
                    n: self._sample(b) for n, b in self.tools[tool].params.items() if n == "dy"
                }
        if "ref" in args and self._refs:
            args["ref"] = self._rng.choice(self._refs)
        is_aimed = self._places and "x" in args and self._rng.random() < _AIMED_SHARE
        for wish in (self._places.choose(self._rng) if self._places and is_aimed else {}, given):
            with suppress(OutOfBounds):
                self.tools[tool].arguments.check(args | wish)
                args |= wish
        return Step(call_line(tool, **args))

    def solving(self) -> list[Step]:
        """The moves, keys and places that the game's solution names, for the game of `seeds`."""
        if "play" in self.tools:
            return [Step(call_line("play", move=move)) for move in self._solution.splitlines()]
        steps, keys = [], self.keys() if "press" in self.tools else []
        for x, y, word, ticks in _DEED.findall(self._solution):
            lasting = {"ticks": int(ticks)} if ticks else {}
            if x:
                steps.append(Step(call_line("click", x=int(x), y=int(y))))
            elif word in keys:
                steps.append(Step(call_line("press", key=word, **lasting)))
            elif word == "wait" and ticks:
                steps.append(Step(call_line("wait", **lasting)))
        return steps

    def actions(self) -> list[str]:
        """The tools that neither end the game nor need a service."""
        return [name for name in self.tools if name not in ("stop", "exec", "model")]

    def keys(self) -> list[str]:
        """Every key, those that games use most first."""
        bounds = self.tools["press"].params["key"]
        allowed = [str(key) for key in bounds.keys] if isinstance(bounds, Keys) else []
        return sorted(allowed, key=lambda key: (key not in GAME_KEYS, self._rng.random()))

    def _vary(self, move: str) -> str:
        if self._rng.random() < 0.5:
            return move
        return re.sub(r"\d", lambda _: str(self._rng.randrange(1, 9)), move)

    def _sample(self, bounds: Value) -> Any:
        rng = self._rng
        match bounds:
            case Object():
                names = {name for name, each in bounds.fields.items() if not each.optional}
                names.update(rng.choice(bounds.forms or [[]]))
                if rng.random() < 0.25:
                    names |= bounds.fields.keys() & {"button", "count"}
                return {name: self._sample(bounds.fields[name]) for name in sorted(names)}
            case Coordinate():
                return rng.randint(bounds.min, max(bounds.min, bounds.max))
            case Number():
                low, high = (
                    max(bounds.min, min(-100, bounds.max)),
                    min(bounds.max, max(100, bounds.min)),
                )
                return round(rng.uniform(low, high))
            case Keys():
                usual = [key for key in GAME_KEYS if key in bounds.keys]
                return rng.choice(usual if usual and rng.random() < 0.8 else bounds.keys)
            case Choice():
                return rng.choice(bounds.values)
            case Text():
                length = max(bounds.min_length, min(bounds.max_length, rng.randint(1, 4)))
                return "".join(rng.choices(string.ascii_lowercase + string.digits * 3, k=length))
            case Array():
                return [self._sample(bounds.items) for _ in range(bounds.min_items)]
            case AnyOf():
                return self._sample(bounds.options[0])
            case Boolean():
                return rng.random() < 0.5
        return None
