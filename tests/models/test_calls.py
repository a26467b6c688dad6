"""Mending a call and explaining a refusal, against the real broker."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.broker.broker import Broker, wire_bytes
from harness.broker.calls import Refusal
from harness.core.scene import DomNode, Scene, Status, Surface
from harness.manifest.load import load_manifest
from harness.manifest.offer import offer_tools
from sandbox.calls import explain_refusal, make_call
from tests.models.model_runs import png

MANIFEST = load_manifest("dom-assisted")
TOOLS = offer_tools(MANIFEST, Surface("browser", (200, 100)), ())
SCENE = Scene(screenshot=png(), dom=[DomNode("e1", "button", "Go", (20, 40, 60, 20))])


class Brokered:
    """The SDK's `Game`, with the broker in this process."""

    def __init__(self):
        self.broker = Broker(MANIFEST, TOOLS, "run")
        start = json.loads(wire_bytes(self.broker.start("", SCENE, Status()).message))
        self.tools = {tool["name"]: tool for tool in start["tools"]}
        self.dom = start["observation"]["dom"]

    def call(self, tool, /, **args):
        self.sent = args
        call = self.broker.admit(json.dumps({"tool": tool, "args": args}).encode())
        self.accepted = not isinstance(call, Refusal)
        reply = self.broker.answer(call) if self.accepted else self.broker.refuse(call.number)
        return json.loads(wire_bytes(reply.message))


@pytest.mark.parametrize(
    ("tool", "args", "sent"),
    [
        ("click", {"ref": "e1", "x": None, "y": None, "hold": "", "button": None}, {"ref": "e1"}),
        ("click", {"ref": "e1", "x": 5, "y": 6, "hold": []}, {"ref": "e1"}),
        ("click", {"ref": "null", "x": "5", "y": 6}, {"x": 5, "y": 6}),
        ("click", {"ref": "", "x": 0, "y": 0}, {"x": 0, "y": 0}),
        ("click", {"ref": 1, "button": "Right"}, {"ref": "e1", "button": "right"}),
        ("click", {"ref": "Go"}, {"ref": "e1"}),
        ("hover", {"x": 5, "y": 6, "dx": 0, "dy": 0}, {"x": 5, "y": 6}),
        ("press", {"key": "enter"}, {"key": "Enter"}),
        ("press", {"key": ["ctrl", "a"]}, {"key": "Control+a"}),
        ("type", {"text": 12}, {"text": "12"}),
    ],
)
def test_spelling_is_mended(tool, args, sent):
    assert make_call(game := Brokered(), tool, args) == ("Done.", False)
    assert game.sent == sent


@pytest.mark.parametrize(
    ("tool", "args", "words"),
    [
        ("fly", {}, 'no tool "fly"; the tools are press, click'),
        ("click", {"x": 200, "y": 1}, "`click.x` cannot be 200; it must be a number from 0 to 199"),
        ("click", {"ref": "e1", "button": "top"}, "one of left, middle, right"),
        ("click", {"x": 1}, "takes x and y, or else ref"),
        ("click", {"element": "e1"}, 'no argument "element"; it takes button'),
        ("click", {"ref": "e7"}, '"e7" is not listed, so only time passed. The refs are now: e1'),
        ("click", {"ref": "e7", "x": 0, "y": 0}, '"e7" is not listed'),
        ("click", {"ref": "the button that says Go"}, "The refs are now: e1."),
        ("hover", {"x": 1, "y": 1, "dx": 2, "dy": 2}, "takes x and y, or else"),
        ("press", {"key": "F5"}, "Space, a letter, a digit"),
        ("wait", {}, "`wait.ticks` is missing; it must be a whole number from 1 to 600"),
        ("drag", {"path": [{"x": 1, "y": 1}, {"x": 1, "y": 100}]}, "`drag.path[1].y` cannot"),
        ("drag", {"path": [1]}, "a list of 2 to 64 items, each an object with x and y"),
    ],
)
def test_the_model_is_told_what_was_wrong_and_what_is_allowed(tool, args, words):
    told = make_call(Brokered(), tool, args)
    assert words in told.text and told.failed == told.text.startswith("Refused")


def test_positions_and_ranges_are_in_the_models_units():
    make_call(game := Brokered(), "click", {"x": 500, "y": 500}, (5, 10))
    assert game.sent == {"x": 100, "y": 50}
    make_call(game, "click", {"x": 0, "y": 1000}, (5, 10))
    assert game.sent == {"x": 0, "y": 99}
    assert "from 0 to 990. " in make_call(game, "click", {"x": 0, "y": 1010}, (5, 10)).text


NAMES = st.sampled_from(["x", "y", "dx", "dy", "ref", "key", "hold", "ticks", "text", "path"])
WORDS = st.sampled_from(["a", "e1", "Shift+a", "a\n", "", "\0", "left"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 700) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300, deadline=None)
@given(st.sampled_from(sorted(TOOLS)), st.dictionaries(NAMES, VALUES, max_size=3))
def test_a_fault_is_found_exactly_where_the_broker_refuses(tool, args):
    make_call(game := Brokered(), tool, args)
    assert ("not allowed now" in explain_refusal(game, tool, game.sent)) == game.accepted
