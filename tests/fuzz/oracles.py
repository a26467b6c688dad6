"""What must hold for any bytes. Each target raises where it does not."""

import json
import re
from functools import cache

import jsonschema

from harness import strictjson
from harness.broker.broker import Broker, wire_bytes
from harness.broker.calls import Call
from harness.core.scene import Scene, Status, Surface
from harness.manifest.offer import offer_tools
from tests.broker.table import FIRST, PLAYING, SURFACE
from tests.fuzz import reference
from tests.manifest.edit import declared, manifest_with

LIMITS = (
    strictjson.Limits(),
    strictjson.Limits(max_depth=2, max_values=6),
    strictjson.Limits(max_depth=4, exact_numbers=True, banned_keys=frozenset({"__proto__"})),
)
WIRE = strictjson.Limits(max_depth=32, max_values=100_000)
REFUSED = object()


def _read(data, limits):
    try:
        return reference.read(data, limits)
    except reference.Refused:
        return REFUSED


def json_reader(data):
    """`strictjson` takes just what the reference takes, as the same value, or names a fault."""
    for limits in LIMITS:
        expected = _read(data, limits)
        try:
            value = strictjson.loads(data, limits)
        except strictjson.StrictJsonError as error:
            assert expected is REFUSED, f"good JSON is refused: {error}"
            assert 1 <= error.place.line <= data.count(b"\n") + 1
            assert "interpreter" not in error.cause, "the fault was not found"
            assert str(error).encode()
        else:
            assert expected is not REFUSED, "bad JSON is taken"
            assert repr(value) == repr(expected)


def _pattern(validator, pattern, value, schema):
    # In JSON Schema, unlike in Python, `$` does not match before a final newline.
    if isinstance(value, str) and not re.search(re.sub(r"\$$", r"\\Z", pattern), value):
        yield jsonschema.ValidationError(f"does not match {pattern}")


Validator = jsonschema.validators.extend(jsonschema.Draft202012Validator, {"pattern": _pattern})


def _started(manifest, tools):
    broker = Broker(manifest, tools, "run")
    return broker, broker.start("Win.", FIRST, PLAYING)


@cache
def _tracks():
    """Each track with its tools, and the schemas that its agent is told."""
    tracks = []
    for name, surface in (
        ("dom-assisted", SURFACE),
        ("code-exec", Surface("browser", (9, 9), keys=frozenset({"a", "+", "Space", "Shift"}))),
        ("pure-vision", Surface("text")),
    ):
        manifest = manifest_with(name)
        tools = offer_tools(manifest, surface, ("exec", "model"))
        told = json.loads(wire_bytes(_started(manifest, tools)[1].message))["tools"]
        tracks.append((manifest, tools, {t["name"]: Validator(t["inputSchema"]) for t in told}))
    return tracks


def calls(data):
    """A line is admitted just if the published schema allows it. No refusal tells why."""
    request = _read(data, WIRE)
    is_call = isinstance(request, dict) and request.keys() <= {"tool", "args"}
    for manifest, tools, validators in _tracks():
        name = request.get("tool") if is_call else None
        schema = validators.get(name) if isinstance(name, str) else None
        allowed = schema is not None and schema.is_valid(request.get("args", {}))
        broker, twin = _started(manifest, tools)[0], _started(manifest, tools)[0]
        call = broker.admit(data)
        assert isinstance(call, Call) == allowed, call
        if allowed:
            assert call.args.keys() == request.get("args", {}).keys()
            again = twin.admit(json.dumps({"tool": call.tool, "args": call.args}).encode())
            assert again == call, "a checked call is not in its one normal spelling"
            reply = broker.answer(call, call.action and (FIRST, PLAYING))
            assert json.loads(wire_bytes(reply.message))["receipt"]["accepted"] is True
        else:
            assert len(call.cause.encode()) <= 4000
            plain = twin.refuse(twin.admit(b"").number)
            assert wire_bytes(broker.refuse(call.number).message) == wire_bytes(plain.message)


@cache
def _game_track():
    cell = {"type": "integer", "min": 0, "max": 99}
    place = {"type": "object", "fields": {"x": cell, "y": cell | {"optional": True}}}
    word = {"type": "string", "max_length": 5, "pattern": "[a-z]*"}
    either = {"type": "any_of", "options": [word, {"type": "boolean"}, place]}
    state = {
        "trail": declared(example=[], value={"type": "array", "items": either, "max_items": 3}),
        "chest": declared({"shown_is_true": "open"}, {"x": 1}, value=place),
        "word": declared("game_over", "a", value=word),
    }
    seen = {"fields": {"at": declared({"equals_shown": "at"}, {"x": 1}, value=place)}}
    manifest = manifest_with(observation={"state": state}, events={"seen": seen})
    return manifest, offer_tools(manifest, SURFACE, ())


def _with_secret(value):
    if isinstance(value, dict):
        return {key: _with_secret(each) for key, each in value.items()} | {"secret": 7}
    return list(map(_with_secret, value)) if isinstance(value, list) else value


def projection(data):
    """Whatever a game shows, only declared, bounded, public values cross."""
    try:
        # A game's values are not read strictly, so NaN and lone surrogates get this far.
        shown = json.loads(data)
    except (ValueError, RecursionError):
        return
    if not isinstance(shown, dict) or data.count(b"[") + data.count(b"{") > 100:
        return
    manifest, tools = _game_track()

    def sent(shown):
        broker = _started(manifest, tools)[0]
        events = shown["events"] if isinstance(shown.get("events"), list) else []
        call = broker.admit(b'{"tool":"wait","args":{"ticks":1}}')
        return wire_bytes(
            broker.answer(call, (Scene(shown=shown, events=events), Status())).message
        )

    line = sent(shown)
    reply = reference.read(line, WIRE)
    state = reply["observation"]["state"]
    assert "word" not in state and ("chest" not in state or shown["open"] is True)
    for name, value in state.items():
        Validator(manifest.observation.state[name].value.json_schema()).validate(value)
    for event in reply["events"]:
        fields = manifest.events[event.pop("kind")].fields
        assert event.keys() == fields.keys()
        for name, value in event.items():
            Validator(fields[name].value.json_schema()).validate(value)
        assert all(shown["at"][key] == value for key, value in event.get("at", {}).items())
    assert b"secret" not in sent(_with_secret(shown))
    assert sent(shown | {"secret": 7, "word": "other"}) == line


def _line(tool, **args):
    return json.dumps({"tool": tool, "args": args}).encode()


# Each target, and the inputs that it starts from.
TARGETS = {
    json_reader: [
        b'{"a":[1,-0.5e+3,true,null],"__proto__":{}}',
        rb'["\ud83d\ude00\\ud800\n\"",[[[]]],9007199254740991,1e-400]',
        '"é😀"'.encode(),
    ],
    calls: [
        _line("click", x=1, y=2.5, hold=["a", "Shift"], button="left", count=2),
        _line("click", ref="e1"),
        _line("press", key="Shift++", ticks=3),
        _line("drag", path=[{"x": 0, "y": 0}, {"x": 8, "y": 8}]),
        _line("scroll", x=1, y=1, dx=0, dy=-40),
        _line("type", text="é\n"),
        _line("play", move="[a]"),
        _line("stop", answer="4"),
        _line("exec", code="1"),
        _line("model", messages=[{"role": "user", "content": [{"type": "text", "text": "a"}]}]),
    ],
    projection: [
        b'{"trail":["ab",true,{"x":1}],"open":true,"chest":{"x":1,"y":2},"word":"a","score":1}',
        b'{"at":{"x":3},"events":[{"kind":"seen","at":{"x":3}},{"kind":"score_changed","score":2}]}',
    ],
}
