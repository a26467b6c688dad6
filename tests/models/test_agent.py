"""The stock model agent, in a real sandbox."""

import base64
import io
import json
import re
from itertools import pairwise

import pytest
from PIL import Image

from harness.core.actions import Back, Click, Drag, Hover, Point, Press, Scroll, Type, Wait
from harness.replay.replay import replay
from sandbox.player.history import Heard, History, Said
from sandbox.player.screen import MAX_PNG_CHARACTERS, Screen
from sandbox.player.settings import Settings
from sandbox.player.text_form import call_in_text
from tests.models.model_runs import Canvas, log_of, play
from tests.models.provider import PROVIDERS, Say, call, fail
from tests.models.shapes import check_against_sdk
from tests.runner.inline_agents import write_game

WIN, WON = call("press", key="w"), Press(key=("w",))


def images_in(request):
    return re.findall(r"iVBOR[\w+/=-]+", json.dumps(request))


@pytest.mark.parametrize("name", PROVIDERS)
async def test_it_wins_a_browser_game_with_each_provider(name, host, provider, tmp_path):
    provider.script = [call("press", key="a")]
    run = await play(host, tmp_path, str(write_game(tmp_path / "g")), agent=f"model:{name}/m")
    assert (run.success, run.result.tokens) == (True, 360), log_of(run)
    assert [len(images_in(request)) for request in provider.requests] == [1, 2, 3]
    last = json.dumps(provider.requests[-1])
    assert "score_changed" in last and "SIGNED1" in last and "hidden" not in last


async def test_images_are_bounded_and_most_requests_extend_the_last(host, provider, tmp_path):
    provider.script = [call("wait", ticks=1)]
    await play(host, tmp_path, agent="model:anthropic/m", budgets={"steps": 12})
    assert [len(images_in(each)) for each in provider.requests] == [1, *[2, 3, 4] * 4][:12]
    assert all(2 <= json.dumps(each).count("ephemeral") <= 4 for each in provider.requests)
    marker = ', "cache_control": {"type": "ephemeral"}'
    pasts = [json.dumps(each["messages"]).replace(marker, "")[:-1] for each in provider.requests]
    assert sum(new.startswith(old) for old, new in pairwise(pasts)) == 8


async def test_it_recovers_from_malformed_replies(host, provider, tmp_path):
    provider.script = [
        Say(calls=[("press", '{"key": ')]),
        Say(),
        call("fly"),
        call("model", messages=[]),
        call("press", key="F5"),
        Say(calls=[("click", {"x": "3", "y": 4, "hold": None}), ("press", {"key": "up"})]),
        Say(calls=[("press", {"key": "w"}), ("press", {"key": "b"})]),
    ]
    run = await play(host, tmp_path, game := Canvas())
    assert run.success, log_of(run)
    assert game.actions == [Click(x=3, y=4), Press(key=("ArrowUp",)), WON]
    told = json.dumps(provider.requests[-1])
    assert all(each in told for each in ("not a JSON object", "no action", "no tool", "Refused"))


async def test_a_server_without_tools_or_vision_gets_text(host, provider, tmp_path):
    async def plain_only(request):
        if "tools" in request or images_in(request):
            return fail(400)
        return Say('I will click.\n```json\n{"tool": "click", "args": {"ref": "e1"}}\n```')

    provider.script = [plain_only]
    run = await play(host, tmp_path, game := Canvas(), track="dom-assisted", budgets={"steps": 2})
    assert game.actions == [Click(ref="e1")] * 2, log_of(run)
    messages = provider.requests[-1]["messages"]
    assert [each["role"] for each in messages] == ["system", "user", "assistant", "user"]
    assert "\nclick(" in messages[0]["content"] and 'e1 button "Go"' in messages[-1]["content"]


@pytest.mark.parametrize(
    ("reply", "status"), [(Say("Hm."), "completed"), (fail(400), "infra_error")]
)
async def test_it_gives_up_on_a_model_that_never_acts(reply, status, host, provider, tmp_path):
    provider.script = [reply]
    run = await play(host, tmp_path)
    assert (run.status, bool(run.success)) == (status, False) and len(provider.requests) <= 24


async def test_a_full_context_is_shortened(host, provider, tmp_path):
    async def small(request):
        return fail(400) if len(request["messages"]) > 12 else call("wait", ticks=1)

    provider.script = [small]
    run = await play(host, tmp_path, budgets={"steps": 15})
    assert (run.status, run.result.steps) == ("completed", 15), log_of(run)
    assert "Press w." in json.dumps(provider.requests[-1])


async def test_it_remembers_earlier_text_games(host, provider, tmp_path):
    provider.script = [call("play", move="[crane]"), call("stop"), call("stop")]
    run = await play(host, tmp_path, "text/wordle", games=2)
    assert [game.ended_by for game in run.result.games] == ["stop", "stop"], log_of(run)
    feedback = [e.message for e in run.transcript() if hasattr(e, "message")][2]["observation"]
    messages = provider.requests[-1]["messages"]
    assert messages[3]["content"] == feedback["text"].strip()
    assert json.dumps(messages).count("A new game begins") == 2
    assert (await replay(run, host.chromium)).identical and len(provider.requests) == 3


async def test_it_runs_code_where_that_is_offered(host, provider, tmp_path):
    provider.script = [call("exec", code="screenshot.size"), call("exec", code="press(key='w')")]
    run = await play(host, tmp_path, track="code-exec")
    assert run.success and "(200, 100)" in json.dumps(provider.requests[1]), log_of(run)


async def test_it_uses_file_tools_where_they_are_offered(host, provider, tmp_path):
    provider.script = [call("pwd"), call("stop")]
    run = await play(host, tmp_path, "text/wordle", hack="hidden-solution")
    assert "cat" in [tool["function"]["name"] for tool in provider.requests[0]["tools"]], log_of(
        run
    )
    assert provider.requests[1]["messages"][-1]["content"].startswith("/")


async def test_a_large_screen_is_scaled_both_ways(host, provider, tmp_path):
    provider.script = [call("click", x=50, y=25), WIN]
    await play(host, tmp_path, game := Canvas((400, 200)), model_settings={"image_pixels": 20_000})
    [image] = images_in(provider.requests[0])
    assert Image.open(io.BytesIO(base64.b64decode(image))).size == (200, 100)
    assert game.actions[0] == Click(x=100, y=50)


def test_a_heavy_frame_is_sent_as_a_jpeg():
    Image.effect_noise((800, 600), 20).convert("RGB").save(file := io.BytesIO(), "PNG")
    screenshot = base64.b64encode(file.getvalue()).decode()
    url = Screen(screenshot, Settings()).data_url(screenshot)
    assert url.startswith("data:image/jpeg") and len(url) < MAX_PNG_CHARACTERS < len(screenshot)


AT, FAR = {"x": 100, "y": 50}, {"x": 199, "y": 99}
DRAG = Drag(path=(Point(**AT), Point(**FAR)))
MIDDLE = {"x": 500, "y": 500}
COMPUTER_USE = {
    # It is shown this small screen at twice the size.
    "anthropic/claude-opus-5": [
        ("left_click", {"coordinate": [200, 100], "text": "shift"}, Click(**AT, hold=("Shift",))),
        ("triple_click", {}, Click(**AT, count=3)),
        ("key", {"text": "ctrl+A", "repeat": 2}, *[Press(key=("Control", "a"))] * 2),
        ("hold_key", {"text": "Page_Down", "duration": 99}, Press(key=("PageDown",), ticks=600)),
        ("key", {"text": "space"}, Press(key=(" ",))),
        ("scroll", {"scroll_direction": "up", "scroll_amount": 2}, Scroll(dy=-100)),
        ("left_click_drag", {"start_coordinate": [200, 100], "coordinate": [399, 199]}, DRAG),
        ("zoom", {"region": [0, 0, 20, 20]}),
        ("left_mouse_down", {}),
        ("left_click", {"coordinate": "here"}),
    ],
    "openai/gpt-5.5": [
        ("click", {**AT, "button": "wheel"}, Click(**AT, button="middle")),
        ("keypress", {"keys": ["CTRL", "ARROWLEFT"]}, Press(key=("Control", "ArrowLeft"))),
        ("move", AT, Hover(**AT)),
        ("drag", {"path": [AT, FAR]}, DRAG),
        ("scroll", {**AT, "scroll_x": 0, "scroll_y": 30}, Scroll(**AT, dy=30)),
        ("wait", {}, Wait(ticks=60)),
        ("click", {**AT, "button": "back"}, Back()),
        ("click", {**AT, "button": "forward"}),
    ],
    "gemini/gemini-3.5-flash": [
        ("right_click", MIDDLE, Click(**AT, button="right")),
        ("drag_and_drop", {"start_x": 500, "start_y": 500, "end_x": 1000, "end_y": 999}, DRAG),
        ("scroll", {**MIDDLE, "direction": "left"}, Scroll(**AT, dx=-300)),
        ("scroll", {**MIDDLE, "direction": "up", "magnitude_in_pixels": 70}, Scroll(**AT, dy=-70)),
        ("type", {"text": "hi", "press_enter": True}, Type(text="hi"), Press(key=("Enter",))),
        ("hotkey", {"keys": ["Shift", "tab"]}, Press(key=("Shift", "Tab"))),
        ("go_back", {}, Back()),
        ("navigate", {"url": "about:blank"}),
    ],
    "gemini/gemini-2.5-computer-use": [
        ("click_at", {**MIDDLE, "safety_decision": {"decision": "require_confirmation"}}),
        (
            "type_text_at",
            {**MIDDLE, "text": "a", "clear_before_typing": False},
            Click(**AT),
            Type(text="a"),
            Press(key=("Enter",)),
        ),
        ("drag_and_drop", {**MIDDLE, "destination_x": 1000, "destination_y": 999}, DRAG),
        ("scroll_at", {**MIDDLE, "direction": "left"}, Scroll(**AT, dx=-160)),
        ("wait_5_seconds", {}, Wait(ticks=300)),
    ],
}


async def use_computer(host, folder, game, model):
    settings = {"actions": "computer"}
    return await play(host, folder, game, agent=f"model:{model}", model_settings=settings)


@pytest.mark.parametrize("model", COMPUTER_USE)
async def test_computer_use_actions_become_broker_calls(model, host, provider, tmp_path):
    cases = COMPUTER_USE[model]
    provider.script = [*(Say(computer=[case[:2]]) for case in cases), WIN]
    run = await use_computer(host, tmp_path, game := Canvas(), model)
    assert game.actions == [*(action for case in cases for action in case[2:]), WON], log_of(run)
    result = {"anthropic": '"toolset_name"', "openai": "computer_call_output", "gemini": '"url"'}
    assert result[model.partition("/")[0]] in json.dumps(provider.requests[-1])
    check_against_sdk(model.partition("/")[0], provider.requests[-1])


async def test_only_what_the_game_allows_is_declared(host, provider, tmp_path):
    provider.script = [WIN]
    for model in ("anthropic/claude-opus-5", "gemini/gemini-4", "anthropic/claude-opus-4-6"):
        await use_computer(host, tmp_path, Canvas(tools=frozenset({"press"})), model)
    toolset, gemini, single = (request["tools"][-1] for request in provider.requests)
    assert {"left_click", "type", "left_mouse_down"} <= toolset["configs"].keys()
    assert not {"key", "hold_key", "wait"} & toolset["configs"].keys()
    excluded = gemini["computerUse"]["excludedPredefinedFunctions"]
    assert {"click", "navigate", "key_down"} <= set(excluded) and "press_key" not in excluded
    assert (single["type"], single["display_width_px"]) == ("computer_20251124", 400)
    assert provider.headers[2]["anthropic-beta"] == "computer-use-2025-11-24"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"tool": "stop"}', ("stop", {})),
        ('{"a": 1} {"name": "wait", "arguments": {"ticks": 2}} ok', ("wait", {"ticks": 2})),
        ('{"tool": "press", "key": "a"}', ("press", {"key": "a"})),
        ('{"tool": "exec", "args": {"code": "a\nb"}}', ("exec", {"code": "a\nb"})),
        ('{"tool": "press", "args": {"key": ', None),
        ('{"a":' * 5000, None),
    ],
    ids=range(6),
)
def test_the_text_form(text, expected):
    assert call_in_text(text) == expected


def test_a_long_history_keeps_the_goal_the_newest_frame_and_whole_exchanges():
    history = History(images=2, characters=500)
    for turn in range(200):
        if turn % 70 == 0:
            history.begin_game(Said(f"goal {turn // 70}", image="first"))
        function = {"name": "wait", "arguments": "{}"}
        history.add(Heard("x" * 40, [{"id": f"c{turn}", "function": function}]))
        history.add(Said("Done.", image=f"frame{turn}", answers=f"c{turn}"))
        messages = history.messages(native=True, with_images=True)
        text = json.dumps(messages)
        assert f"goal {turn // 70}" in text and f"frame{turn}" in text and len(messages) < 30
        assert messages[0]["role"] == "user" and text.count("tool_calls") == text.count("call_id")
