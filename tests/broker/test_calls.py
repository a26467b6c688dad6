import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.broker.broker import ProtocolMisuse
from harness.broker.calls import Call, Refusal, parse_call
from harness.core.actions import Click, Drag, Point, Press
from harness.core.scene import Scene, Status, Surface
from harness.manifest.offer import offer_tools
from tests.broker.table import FIRST, SURFACE, Table, read
from tests.manifest.edit import manifest_with

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=400)
TOOLS = offer_tools(manifest_with("dom-assisted"), SURFACE, ())
VALIDATORS = {
    tool["name"]: jsonschema.Draft202012Validator(tool["inputSchema"])
    for tool in Table(manifest_with("dom-assisted")).start["tools"]
}


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"hello",
        b"[]",
        b"\xff",
        b'\xef\xbb\xbf{"tool":"stop"}',
        b'{"tool":"stop"}{"tool":"stop"}',
        b'{"tool":"wait","tool":"stop"}',
        b'{"tool":"wait","args":{"ticks":1,"ticks":1}}',
        b'{"tool":"stop","args":null}',
        b'{"tool":"stop","args":{},"id":1}',
        b'{"tool":["stop"]}',
        b'{"tool":"evaluate","args":{"script":"1"}}',
        b'{"tool":"exec","args":{"code":"1"}}',
        b'{"tool":"play","args":{"move":"a"}}',
        b'{"tool":"cat","args":{"path":"a"}}',
        b'{"tool":"wait","args":{"ticks":true}}',
        b'{"tool":"wait","args":{"ticks":"1"}}',
        b'{"tool":"wait","args":{"ticks":0}}',
        b'{"tool":"wait","args":{"ticks":601}}',
        b'{"tool":"wait","args":{"ticks":1.5}}',
        b'{"tool":"wait","args":{"ticks":NaN}}',
        b'{"tool":"wait","args":{"ticks":1,"why":"x"}}',
        b'{"tool":"click","args":{"x":320,"y":0}}',
        b'{"tool":"click","args":{"x":-1,"y":0}}',
        b'{"tool":"click","args":{"ref":"e1"}}',
        b'{"tool":"press","args":{"key":"F12"}}',
        b'{"tool":"press","args":{"key":"Control+"}}',
        b'{"tool":"press","args":{"key":"a+b+c+d"}}',
        b'{"tool":"press","args":{"key":[]}}',
        b'{"tool":"type","args":{"text":"\\u001b"}}',
        b"[" * 100_000,
    ],
    ids=lambda line: repr(line[:60]),
)
def test_a_refused_line_takes_a_number_and_changes_nothing(line):
    table = Table()
    before = table.show(shown={"score": 1}, events=[{"kind": "score_changed", "score": 1}])
    reply = table.line(line)
    assert reply["receipt"] == before["receipt"] | {"actionId": "action-2", "accepted": False}
    assert (reply["observation"], reply["events"]) == (before["observation"], [])
    assert (table.broker.spent.steps, table.broker.spent.refused_calls) == (1, 1)


@pytest.mark.parametrize(
    ("tool", "args", "action"),
    [
        ("press", {"key": "+"}, Press(key=("+",))),
        ("press", {"key": "Shift++"}, Press(key=("Shift", "+"))),
        ("press", {"key": "Control+a", "ticks": 30}, Press(key=("Control", "a"), ticks=30)),
        ("press", {"key": ["ArrowUp", "Space"]}, Press(key=("ArrowUp", " "))),
        ("click", {"x": 1.5, "y": 239, "hold": "Shift"}, Click(x=1.5, y=239, hold=("Shift",))),
        ("drag", {"path": [{"x": 1, "y": 2}] * 2}, Drag(path=(Point(1, 2), Point(1, 2)))),
    ],
)
def test_a_call_becomes_an_action(tool, args, action):
    table = Table()
    assert table.send(tool, **args)["receipt"]["endTick"] == action.ticks
    assert table.call.action == action


@given(st.binary(max_size=200), st.integers(0, 50), st.integers(0, 5))
@SEEDED
def test_any_bytes_are_refused_or_within_the_schema(noise, at, cut):
    valid = b'{"tool":"click","args":{"x":12,"y":34,"hold":["a"]}}'
    for line in (noise, valid[:at] + noise[:2] + valid[at + cut :]):
        call = parse_call(1, line, TOOLS)
        assert isinstance(call, Refusal) or VALIDATORS[call.tool].is_valid(
            json.loads(line).get("args", {})
        )


KEYS = st.sampled_from(["a", "+", " ", "Space", "Shift", "F1", "", "]", "\\", "^", "-", "é"])
NUMBERS = st.sampled_from([0, 1, 3, 239, 240, 319.0, 319.5, 600, 601, -1, -4001, 2.5, True])
POINTS = st.dictionaries(st.sampled_from("xyxyz"), NUMBERS, min_size=2)
VALUES = {
    **dict.fromkeys(["x", "y", "dx", "dy", "ticks", "count"], NUMBERS),
    **dict.fromkeys(["key", "hold"], st.lists(KEYS, max_size=4).flatmap(
        lambda keys: st.sampled_from([keys, "+".join(keys)])
    )),
    "ref": st.sampled_from(["e1", "", "e" * 17, 1]),
    "button": st.sampled_from(["left", "back", None]),
    "text": st.sampled_from(["", "é\n", "\x00", "a" * 1001, 1]),
    "answer": st.sampled_from(["", "é\n", "a" * 2000, "a" * 2001, 1]),
    "path": st.lists(POINTS, max_size=3),
}  # fmt: skip


@pytest.mark.parametrize("tool", [name for name in TOOLS if TOOLS[name].params])
def test_the_broker_admits_exactly_what_the_schema_allows(tool):
    verdicts = set()

    @given(st.fixed_dictionaries({}, optional={name: VALUES[name] for name in TOOLS[tool].params}))
    @SEEDED
    def agree(args):
        call = parse_call(1, json.dumps({"tool": tool, "args": args}).encode(), TOOLS)
        verdicts.add(isinstance(call, Call))
        assert isinstance(call, Call) == VALIDATORS[tool].is_valid(args)

    jsonschema.Draft202012Validator.check_schema(VALIDATORS[tool].schema)
    agree()
    assert False in verdicts
    assert True in verdicts or tool == "drag"


def test_a_game_narrows_tools_and_cannot_widen_them():
    surface = Surface("browser", (9, 9), frozenset({"press", "evaluate"}), frozenset({"a", "F12"}))
    table = Table(surface=surface)
    assert [tool["name"] for tool in table.start["tools"]] == ["press", "wait", "stop"]
    accepted = [table.send("press", key=key)["receipt"]["accepted"] for key in ("a", "b", "F12")]
    assert accepted == [True, False, False]


@pytest.mark.parametrize(
    ("budget", "line"),
    [("steps", b'{"tool":"wait","args":{"ticks":1}}'), ("refused_calls", b"?")],
)
def test_a_budget_ends_the_game_and_the_next_game_has_a_new_one(budget, line):
    table = Table(manifest_with(budgets={budget: 2}))
    assert [table.line(line)["type"] for _ in range(2)] == ["result", "end"]
    assert table.broker.ending == budget
    with pytest.raises(ProtocolMisuse):
        table.line(line)
    table.broker.start("Again.", FIRST, Status())
    reply = table.line(line)
    assert (reply["type"], reply["receipt"]["actionId"]) == ("result", "action-3")


def test_a_run_that_timed_out_is_never_continued():
    table = Table()
    table.broker.abort("seconds")
    with pytest.raises(ProtocolMisuse):
        table.broker.start("Again.", FIRST, Status())


def test_calls_inside_exec_are_numbered_and_can_end_the_game():
    table = Table(manifest_with("code-exec"))
    outer = table.broker.admit(b'{"tool":"exec","args":{"code":"..."}}')
    assert table.send("exec", code="nested")["receipt"]["accepted"] is False
    event = {"kind": "score_changed", "score": 1}
    scene = Scene(b"won", shown={"score": 1}, events=[event])
    inner = table.send("press", scene, Status(True, True, 1), key="a")
    reply = read(table.broker.answer(outer, output="done"))
    assert (inner["type"], inner["receipt"]["actionId"]) == ("end", "action-3")
    assert (reply["type"], reply["receipt"]["actionId"]) == ("end", "action-1")
    assert (reply["receipt"]["endTick"], reply["events"], reply["output"]) == (6, [event], "done")


def test_exec_cannot_overdraw_the_steps():
    table = Table(manifest_with("code-exec", budgets={"steps": 1}))
    table.broker.admit(b'{"tool":"exec","args":{"code":"..."}}')
    assert table.send("press", key="a")["receipt"]["accepted"] is False
    assert table.broker.spent.steps == 1
