"""What the stock agent tells a model, and the forms of reply that it understands."""

import base64
import io
import json
from itertools import pairwise

import jsonschema
import pytest
from PIL import Image

from harness.core.actions import Click, Drag, Hover, Point, Press, Scroll, Type, Wait
from sandbox.player.screen import Screen
from sandbox.player.settings import Settings
from sandbox.player.text_form import call_in_text
from tests.models.model_runs import Canvas, log_of, play, png
from tests.models.provider import Say, call, fail
from tests.models.test_agent import WON, images_in

TEXT = {"actions": "text"}
WIN = Say('{"tool":"press","args":{"key":"w"}}')


def system_of(request):
    return request["messages"][0]["content"]


def size_sent(request):
    return Image.open(io.BytesIO(base64.b64decode(images_in(request)[-1]))).size


async def test_the_prompt_is_brief_and_ends_with_the_goal(host, provider, tmp_path):
    provider.script = [call("press", key="w")]
    for settings in ({}, TEXT | {"system": "Be quick."}):
        await play(host, tmp_path, track="dom-assisted", model_settings=settings)
    native, text = provider.requests
    assert len(system_of(native) + json.dumps(native["tools"])) < 3000
    assert len(system_of(text)) < 1300
    assert system_of(native).endswith("\n\nGoal: Press w.")
    assert system_of(text).endswith("\n\nBe quick.\n\nGoal: Press w.")
    assert "response_format" not in native


@pytest.mark.parametrize(
    ("game", "track"),
    [
        (Canvas(), "dom-assisted"),
        (Canvas(), "pure-vision"),
        (Canvas(tools=frozenset({"press"})), "pure-vision"),
        ("text/wordle", "pure-vision"),
    ],
)
async def test_the_example_is_a_call_that_the_game_allows(game, track, host, provider, tmp_path):
    async def copy_the_example(request):
        name, args = call_in_text(system_of(request).partition("\n\nGoal: ")[0])
        args |= {"ref": "e1"} if "ref" in args else {}
        jsonschema.validate(
            reply := {"tool": name, "args": args},
            request["response_format"]["json_schema"]["schema"],
        )
        return Say(json.dumps(reply))

    provider.script = [copy_the_example]
    run = await play(host, tmp_path, game, track=track, budgets={"steps": 1}, model_settings=TEXT)
    assert (run.result.steps, run.result.games[0].refused_calls) == (1, 0), log_of(run)


async def test_the_schema_admits_only_allowed_calls(host, provider, tmp_path):
    provider.script = [WIN]
    await play(host, tmp_path, track="dom-assisted", model_settings=TEXT)
    schema = provider.requests[0]["response_format"]["json_schema"]["schema"]
    allows = jsonschema.Draft202012Validator(schema).is_valid
    assert allows({"note": "Hm.", "tool": "click", "args": {"x": 199, "y": 0, "count": 2}})
    assert allows({"tool": "scroll", "args": {"dy": 5}}) and allows({"tool": "stop", "args": {}})
    for args in ({"ref": "e2"}, {"x": 200, "y": 0}, {"ref": "e1", "x": 1, "y": 1}, {}):
        assert not allows({"tool": "click", "args": args})
    assert not allows({"tool": "model", "args": {}})
    # A server writes the properties in this order.
    assert list(schema["anyOf"][1]["properties"]) == ["note", "tool", "args"]


async def test_a_server_that_rejects_the_schema_is_asked_without(host, provider, tmp_path):
    async def plain(request):
        return fail(400) if "response_format" in request else WIN

    provider.script = [plain]
    run = await play(host, tmp_path, model_settings=TEXT)
    assert run.success and images_in(provider.requests[-1]), log_of(run)


async def test_chat_from_before_the_text_form_is_forgotten(host, provider, tmp_path):
    provider.script = [Say("Chatter."), Say("Chatter."), WIN]
    run = await play(host, tmp_path, track="dom-assisted", model_settings={"images": 1})
    last = json.dumps(provider.requests[-1])
    assert run.success and "Chatter" not in last and "Go" in last and images_in(last)


async def test_requests_keep_their_prefix(host, provider, tmp_path):
    provider.script = [Say('{"tool":"wait","args":{"ticks":1}}')]
    settings = TEXT | {"images": 0}
    await play(host, tmp_path, track="dom-assisted", budgets={"steps": 6}, model_settings=settings)
    for old, new in pairwise(request["messages"] for request in provider.requests):
        assert new[: len(old) - 1] == old[:-1]


async def test_an_earlier_games_goal_stays_in_the_history(host, provider, tmp_path):
    class Changing(Canvas):
        goals = iter(["First goal.", "Second goal."])

        async def reset(self, seeds, params):
            await super().reset(seeds, params)
            return next(self.goals)

    provider.script = [call("press", key="w")]
    await play(host, tmp_path, Changing(), games=2)
    system, *rest = provider.requests[-1]["messages"]
    assert "Second goal." in system["content"] and "First goal." not in system["content"]
    assert "Its goal was: First goal." in json.dumps(rest)


async def test_thousandths_apply_to_calls_and_to_the_view(host, provider, tmp_path):
    provider.script = [
        call("click", x=194, y=290),
        call("click", x=1000, y=1000),
        call("press", key="w"),
    ]
    settings, game = {"coordinates": "thousandths"}, Canvas((160, 210))
    await play(host, tmp_path, game, track="dom-assisted", model_settings=settings)
    assert game.actions == [Click(x=31, y=60), Click(x=159, y=209), WON]
    first = json.dumps(provider.requests[0])
    assert "thousandths" in first and "[125,190,375,95]" in first


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('click(ref="e2")', ("click", {"ref": "e2"})),
        ("So (I think):\n`type(text='a) (\\'b')`.", ("type", {"text": "a) ('b"})),
        ("print(end=1) and click(ref=e2) or click(1)", None),
        ("type(text=1e999) type(text=b'a') type(**{})", None),
        ("a(" * 20_000, None),
    ],
    ids=range(5),
)
def test_a_call_may_be_written_as_in_python(text, expected):
    assert call_in_text(text, {"click", "type"}) == expected


def qwen(action, **args):
    written = json.dumps({"name": "computer_use", "arguments": {"action": action, **args}})
    return f"Action: I act.\n<tool_call>\n{written}\n</tool_call>"


AT, FAR = {"x": 80, "y": 105}, {"x": 159, "y": 209}
DRAG = Drag(path=(Point(**AT), Point(**FAR)))
# UI-TARS is shown the 160x210 screen at 252x336.
WRITTEN = {
    "ui-tars": [
        ("Thought: Hm.\nAction: click(start_box='<|box_start|>(126,168)<|box_end|>')", Click(**AT)),
        ("Action: left_double(point='<point>126 168</point>')", Click(**AT, count=2)),
        ("Action: right_single(start_box='[116, 158, 136, 178]')", Click(**AT, button="right")),
        ("Action: drag(start_box='(126,168)', end_box='(252,336)')", DRAG),
        ("Thought: No Action: yet.\nAction: hotkey(key='ctrl a')", Press(key=("Control", "a"))),
        (
            "Action: type(content='it's (a) \\\"b\\\"\\n')\n\nwait()",
            Type(text='it\'s (a) "b"'),
            Press(key=("Enter",)),
            Wait(ticks=300),
        ),
        ("Action: scroll(start_box='(126,168)', direction='up')", Scroll(**AT, dy=-312)),
        ("Action: click(start_box='there')",),
        ("Action: call_user()",),
        ("I am not sure.",),
        ("Action: finished(content='42')",),
    ],
    "qwen": [
        (qwen("left_click", coordinate=[500, 500]), Click(**AT)),
        (qwen("left_click_drag", coordinate=[1000, 999]), DRAG),
        (qwen("mouse_move", coordinate=[500, 500]) + qwen("wait"), Hover(**AT), Wait(ticks=60)),
        (qwen("triple_click"), Click(**AT, count=3)),
        (qwen("key", keys=["ctrl", "left"]), Press(key=("Control", "ArrowLeft"))),
        (f"<think>{qwen('wait')}</think>{qwen('type', text='é')}", Type(text="é")),
        (qwen("scroll", pixels=-320), Scroll(dy=210)),
        (qwen("left_click", coordinate=[2000, 5]) + qwen("wait"),),
        (qwen("answer", text="42"),),
    ],
}


@pytest.mark.parametrize("actions", WRITTEN)
async def test_written_actions_become_broker_calls(actions, host, provider, tmp_path):
    cases = WRITTEN[actions]
    provider.script = [Say(case[0]) for case in cases]
    run = await play(
        host, tmp_path, game := Canvas((160, 210)), model_settings={"actions": actions}
    )
    assert game.actions == [action for case in cases for action in case[1:]], log_of(run)
    assert (run.result.games[0].ended_by, run.result.games[0].answer) == ("stop", "42")
    last = provider.requests[-1]
    assert not {"tools", "response_format"} & last.keys() and system_of(last).endswith("Press w.")
    if actions == "ui-tars":
        assert size_sent(last) == (252, 336)
        assert "end_box='<|box_start|>(252,336)<|box_end|>'" in json.dumps(last)
    else:
        assert "resolution is 1000x1000" in system_of(last)


async def test_qwen_in_pixels_through_a_servers_tool_parser(host, provider, tmp_path):
    provider.script = [call("computer_use", action="left_click", coordinate=[84, 112])]
    settings = {"actions": "qwen", "coordinates": "pixels"}
    game = Canvas((160, 210), tools=frozenset({"click"}))
    await play(host, tmp_path, game, budgets={"steps": 2}, model_settings=settings)
    assert game.actions == [Click(**AT)] * 2
    system = system_of(provider.requests[-1])
    assert "168x224" in system and '"left_click"' in system and '"mouse_move"' not in system


@pytest.mark.parametrize(
    ("size", "settings", "expected"),
    [
        ((1920, 1080), {"actions": "ui-tars"}, (1932, 1092)),
        ((1920, 1080), {"actions": "ui-tars", "image_pixels": 1_003_520}, (1316, 728)),
        ((1280, 720), {"actions": "qwen"}, (1280, 704)),
        ((160, 210), {"min_side": 200}, (320, 420)),
        ((160, 210), {"min_side": 200, "images": 0}, (160, 210)),
        ((1200, 100), {"min_side": 200}, (1568, 130)),
    ],
)
def test_the_size_of_an_image(size, settings, expected):
    assert Screen(base64.b64encode(png(size)).decode(), Settings(**settings)).size == expected


@pytest.mark.parametrize("status", [400, 404, 500])
async def test_a_server_that_takes_no_images(status, host, provider, tmp_path):
    async def blind(request):
        return fail(status, "Not here.") if images_in(request) else call("press", key="w")

    provider.script = [blind]
    run = await play(host, tmp_path, track="dom-assisted")
    assert run.success and "tools" in provider.requests[-1], log_of(run)
    run = await play(host, tmp_path, game := Canvas())
    assert (run.success, run.result.ruling.fault, game.actions) == (None, "settings", [])
    assert "takes no images" in run.result.cause
