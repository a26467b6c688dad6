"""Retells a transcript as AG-UI events. It reads only what crossed to or from the agent's side."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from harness.broker.calls import action_id
from harness.recording.rules import MAX_DEPTH, Breach
from harness.recording.values import measure
from harness.records.exchanges import Exchange, exchanges
from harness.records.transcript import AGENT, Received, Sent, player_of
from harness.strictjson import Limits, StrictJsonError, loads

Event = dict[str, Any]

NOT_A_CALL = "(not a call)"
# As escaped JSON. Two states, a call's arguments and its result always fit one recording.
_STATE_BYTES = 20_000
_TEXT_BYTES = 100_000
_PIECE_CHARACTERS = 20_000
_OBSERVED = ("screenshot", "reward", "outcome", "state", "text")
_LINE = Limits()
_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Passage(NamedTuple):
    """Events that must share a recording, and the state after them."""

    events: list[Event]
    state: dict[str, Any]


def retell(entries: Iterable[Sent | Received], about: Mapping[str, str]) -> Iterator[Passage]:
    teller = _Teller(about)
    for exchange in exchanges(entries):
        # An opponent's messages hold its secrets, and the reply to `exec` holds what was printed.
        if player_of(exchange.party) == AGENT and not exchange.ends_exec:
            yield from teller.tell(exchange)


class _Teller:
    """Tells a call when it is answered, so that no split parts it from its result."""

    def __init__(self, about: Mapping[str, str]) -> None:
        self._about = about
        self._state: dict[str, Any] = {}
        self._games = self._remarks = 0
        self._goal: object = ""

    def tell(self, exchange: Exchange) -> Iterator[Passage]:
        line = exchange.call.text if exchange.call else ""
        if exchange.reply:
            yield from self._reply(exchange, line, exchange.reply.message)
        elif exchange.number:
            yield from self._call(exchange, line, None)
        else:
            yield from self._remark("assistant", "after the end", line)

    def _reply(self, exchange: Exchange, line: str, message: dict[str, Any]) -> Iterator[Passage]:
        if message["type"] == "exec":
            return
        if message["type"] == "start":
            self._games, self._goal = self._games + 1, message.get("goal")
        if exchange.number:
            *before, last = self._call(exchange, line, _json(message))
        else:
            *before, last = self._remark("user", "host", _json(message))
        yield from before
        delta = self._observe(message["observation"])
        yield Passage(last.events + delta, self._state)

    def _observe(self, observation: dict[str, Any]) -> list[Event]:
        observed = {name: observation[name] for name in _OBSERVED if name in observation}
        old = self._state
        self._state = new = _holdable(
            {**self._about, "gameNumber": self._games, "goal": self._goal, **observed}
        )
        operations = [{"op": "remove", "path": f"/{name}"} for name in old if name not in new]
        operations += [
            {"op": "replace" if name in old else "add", "path": f"/{name}", "value": value}
            for name, value in new.items()
            # Spelled out, since Python takes True for 1.
            if name not in old or repr(old[name]) != repr(value)
        ]
        return [{"type": "STATE_DELTA", "delta": operations}] if operations else []

    def _call(self, exchange: Exchange, line: str, reply: str | None) -> Iterator[Passage]:
        call_id, (name, arguments) = action_id(exchange.number or 0), _read_call(line)
        spilt, arguments = self._spill("assistant", f"{call_id} arguments", arguments)
        yield from spilt
        call = {"toolCallId": call_id}
        parent = {"parentMessageId": action_id(exchange.parent)} if exchange.parent else {}
        events = [
            {"type": "TOOL_CALL_START", **call, "toolCallName": name, **parent},
            {"type": "TOOL_CALL_ARGS", **call, "delta": arguments},
            {"type": "TOOL_CALL_END", **call},
        ]
        if reply is not None:
            spilt, reply = self._spill("user", f"{call_id} result", reply)
            yield from spilt
            result = {"messageId": f"{call_id} result", **call, "content": reply}
            events.append({"type": "TOOL_CALL_RESULT", **result})
        yield Passage(events, self._state)

    def _remark(self, role: str, name: str, text: str) -> Iterator[Passage]:
        self._remarks += 1
        message_id = f"message-{self._remarks}"
        spilt, text = self._spill(role, message_id, text)
        yield from spilt
        yield self._message(message_id, role, name, text)

    def _spill(self, role: str, name: str, text: str) -> tuple[list[Passage], str]:
        """Text too long for one event goes ahead in pieces, and a pointer takes its place."""
        text = text.encode(errors="backslashreplace").decode()
        if len(json.dumps(text)) <= _TEXT_BYTES:
            return [], text
        pieces = [
            self._message(f"{name} {number}", role, name, text[start : start + _PIECE_CHARACTERS])
            for number, start in enumerate(range(0, len(text), _PIECE_CHARACTERS), 1)
        ]
        return pieces, _json({"inMessagesNamed": name, "pieces": len(pieces)})

    def _message(self, message_id: str, role: str, name: str, text: str) -> Passage:
        events = [
            {"type": "TEXT_MESSAGE_START", "messageId": message_id, "role": role, "name": name},
            {"type": "TEXT_MESSAGE_CONTENT", "messageId": message_id, "delta": text},
            {"type": "TEXT_MESSAGE_END", "messageId": message_id},
        ]
        return Passage(events, self._state)


def _read_call(line: str) -> tuple[str, str]:
    """The tool and its arguments, whether or not the broker accepted them."""
    try:
        request = loads(line, _LINE)
    except StrictJsonError:
        return NOT_A_CALL, line
    if isinstance(request, dict) and request.keys() <= {"tool", "args"}:
        tool, arguments = request.get("tool"), request.get("args", {})
        if isinstance(tool, str) and 0 < len(tool) <= 100 and isinstance(arguments, dict):
            return tool, _json(arguments)
    return NOT_A_CALL, line


def _holdable(members: Mapping[str, object]) -> dict[str, Any]:
    """Those that the profile lets a state hold. The rest are named, and are whole in the reply."""
    state: dict[str, Any] = {}
    room = _STATE_BYTES
    for name, value in members.items():
        size = _size_in_state(value)
        if size is not None and size <= room:
            state[name], room = value, room - size
        else:
            state.setdefault("omitted", []).append(name)
    return state


def _size_in_state(value: object) -> int | None:
    try:
        measure(value, MAX_DEPTH - 3)  # It is inside an event, a delta and an operation.
    except Breach:
        return None
    return len(json.dumps(value))
