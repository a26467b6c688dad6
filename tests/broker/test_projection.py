import copy
import json

import pytest

from harness.broker.broker import wire_bytes
from harness.broker.message import Message, NotProjected
from harness.core.scene import DomNode, Scene, Status
from harness.runner.link import Link
from tests.broker.table import Table, read
from tests.manifest.edit import declared, manifest_with

CELL = {"type": "integer", "min": 0, "max": 99}
POSITION = {"type": "object", "fields": {"x": CELL, "y": CELL}}
NODE = DomNode("e1", "button", "Go", (1, 2, 3, 4))


def chest_manifest(condition):
    chest = declared(condition, {"x": 1, "y": 2}, value=POSITION)
    return manifest_with(
        observation={"state": {"chest": chest}}, events={"chest_seen": {"fields": {"at": chest}}}
    )


@pytest.mark.parametrize(
    "smuggled",
    [{"actionId": "action-1-chest-7-3"}, {"accepted": False}, {"accepted": 1}, {"endTick": 703}],
)
def test_a_game_cannot_write_into_the_receipt(smuggled):
    event = {"kind": "score_changed", "score": 5, "receipt": smuggled, **smuggled}
    shown = {"score": 5, "receipt": smuggled, **smuggled}
    table = Table()
    table.show(shown=shown, events=[event])
    honest = Table()
    honest.show(shown={"score": 5}, events=[{"kind": "score_changed", "score": 5}])
    assert wire_bytes(table.reply.message) == wire_bytes(honest.reply.message)
    assert b'"actionId":"action-1","accepted":true,"endTick":1,' in wire_bytes(table.reply.message)


def test_the_receipt_is_the_same_for_a_hit_a_miss_and_an_early_end():
    outcomes = Status(), Status(score=1), Status(done=True, success=True, score=9)
    receipts = [Table().send("press", status=s, key="a", ticks=30)["receipt"] for s in outcomes]
    expected = {
        "actionId": "action-1",
        "accepted": True,
        "endTick": 30,
        "releaseInputsConfirmed": True,
    }
    assert receipts == [expected] * 3


def test_a_score_that_rightly_changes_crosses_without_its_extra_fields():
    event = {"kind": "score_changed", "score": 5, "distance": 3}
    assert Table().show(shown={"score": 5}, events=[event])["events"] == [
        {"kind": "score_changed", "score": 5}
    ]


@pytest.mark.parametrize(
    ("shown", "score"),
    [
        ({"score": 5}, 5.0703),
        ({"score": 5}, 6),
        ({}, 5),
        ({"score": 1}, True),
        ({"score": True}, 1),
        ({"score": "5 (chest at 7,3)"}, "5 (chest at 7,3)"),
        ({"score": float("nan")}, float("nan")),
        (["score"], 5),
    ],
)
def test_a_score_that_is_not_the_one_on_screen_is_withheld_and_noted(shown, score):
    table = Table()
    reply = table.show(shown=shown, events=[{"kind": "score_changed", "score": score}])
    assert reply["events"] == []
    assert "score_changed.score" in table.reply.withheld[0]


@pytest.mark.parametrize(
    "event",
    [{"kind": "hint", "public": True, "x": 7}, {"public": True}, {"kind": []}, "hint", None],
)
def test_an_undeclared_event_stays_on_the_host(event):
    table = Table()
    assert table.show(events=[event])["events"] == []
    assert "not declared" in table.reply.withheld[0]


def test_a_chest_position_crosses_only_once_it_is_on_screen():
    table = Table(chest_manifest({"shown_is_true": "chestVisible"}))
    chest = {"x": 7, "y": 3, "holds": "gold"}
    events = [{"kind": "chest_seen", "at": chest}]
    for not_yet in (False, 1, "true", None):
        before = table.show(shown={"chest": chest, "chestVisible": not_yet}, events=events)
        assert (before["observation"]["state"], before["events"]) == ({}, [])
    after = table.show(shown={"chest": chest, "chestVisible": True}, events=events)
    assert after["observation"]["state"] == {"chest": {"x": 7, "y": 3}}
    assert after["events"] == [{"kind": "chest_seen", "at": {"x": 7, "y": 3}}]


def test_an_event_can_be_tied_to_the_shown_position():
    table = Table(chest_manifest({"equals_shown": "chest"}))
    events = [{"kind": "chest_seen", "at": {"y": 3, "x": 7}}]
    assert table.show(events=events)["events"] == []
    assert table.show(shown={"chest": {"x": 7, "y": 4}}, events=events)["events"] == []
    assert table.show(shown={"chest": {"x": 7, "y": 3}}, events=events)["events"] != []


def test_the_spelling_of_a_value_carries_nothing():
    def sent(chest):
        table = Table(chest_manifest("always"))
        table.show(shown={"chest": chest})
        return wire_bytes(table.reply.message)

    assert sent({"x": 0, "y": 3}) == sent({"y": 3.0, "x": -0.0})


@pytest.mark.parametrize(
    ("track", "keys"),
    [("pure-vision", []), ("code-exec", []), ("dom-assisted", ["dom"])],
)
def test_a_track_gets_only_its_own_observations(track, keys):
    status = Status(done=True, success=True, score=3)
    reply = Table(manifest_with(track)).show(status, dom=[NODE], html="<p>", shown={"score": 3})
    assert list(reply["observation"]) == ["screenshot", *keys]
    assert (reply["type"], reply["output"], reply["error"]) == ("end", None, None)


def test_the_outcome_and_a_reward_cross_where_declared():
    manifest = manifest_with(
        end={"success": declared("game_over")}, observation={"reward": declared()}
    )
    table = Table(manifest)
    assert table.show(Status(score=2))["observation"] == {"screenshot": "bmV4dA==", "reward": 2}
    assert table.show(Status(True, True, 3))["observation"]["outcome"] == {"success": True}


def test_an_error_has_no_details():
    table = Table()
    reply = table.send("click", x=999, y=1)
    assert "x: expected a number from 0 to 319" in table.call.cause
    assert (reply["error"], reply["recovery"]) == (
        {"code": "unsupported_action"},
        "choose_supported_action",
    )
    last = read(table.broker.abort("abort"))
    assert (last["type"], last["error"], last["recovery"]) == (
        "end",
        {"code": "timeout"},
        "restart_run",
    )
    assert list(last) == list(reply)


def test_output_crosses_only_within_its_declared_bounds():
    table = Table(manifest_with("code-exec"))
    for output, crossed in [("fine", "fine"), ({"truth": 1}, None), ("x" * 70_000, None)]:
        call = table.broker.admit(b'{"tool":"exec","args":{"code":""}}')
        assert read(table.broker.answer(call, output=output))["output"] == crossed
    call = table.broker.admit(b'{"tool":"press","args":{"key":"a"}}')
    assert read(table.broker.answer(call, (Scene(), Status()), output="warm"))["output"] is None


class Wire:
    def __init__(self):
        self.written, self.recorded = [], []

    async def write(self, data):
        self.written.append(data)

    def sent(self, party, data):
        self.recorded.append(data)


async def test_the_send_function_takes_only_an_untouched_projected_message():
    table, wire = Table(), Wire()
    reply = table.show()
    message, data = table.reply.message, wire_bytes(table.reply.message)
    link = Link("agent", wire, wire, manifest_with().budgets)

    class Lookalike(Message):
        def __hash__(self):
            return hash(message)

        def __eq__(self, other):
            return True

    for tampered in [
        reply | {"truth": {"chest": [7, 3]}},
        data + b"log: chest at 7,3\n",
        json.dumps(reply | {"recovery": "go left"}),
        Message(),
        Lookalike(),
        copy.copy(message),
        table.reply,
    ]:
        with pytest.raises(NotProjected):
            await link.send(tampered)
    with pytest.raises(AttributeError):
        object.__setattr__(message, "hint", "go left")
    await link.send(message)
    assert wire.written == wire.recorded == [data]
