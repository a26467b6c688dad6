"""Where a vendor has a rule of its own, the stock agent's requests keep it."""

import json

import anthropic
import pytest

from harness.core.actions import Wait
from harness.models.apis.message_stream import whole_message
from harness.models.failures import Outage
from harness.models.providers import choose_model
from tests.models.model_runs import Canvas, log_of, play, relayed
from tests.models.provider import Raw, Say, call
from tests.models.shapes import check_against_sdk
from tests.models.test_agent import WIN, WON, images_in, use_computer

WAIT = call("wait", ticks=1)


@pytest.mark.parametrize(("model", "nested"), [("gemini-3-pro", True), ("gemini-2.5-pro", False)])
async def test_gemini_3_gets_a_screenshot_inside_the_result(
    model, nested, host, provider, tmp_path
):
    provider.script = [WAIT, WIN]
    await play(host, tmp_path, agent=f"model:gemini/{model}")
    result, *beside = provider.requests[-1]["contents"][-1]["parts"]
    assert (len(images_in(result)), len(images_in(beside))) == (nested, not nested)
    check_against_sdk("gemini", provider.requests[-1])


def without_marks(value):
    if isinstance(value, dict):
        marks = ("cache_control", "prompt_cache_breakpoint")
        return {key: without_marks(each) for key, each in value.items() if key not in marks}
    return [without_marks(each) for each in value] if isinstance(value, list) else value


def thinks_in(message):
    return any(block["type"] == "thinking" for block in message["content"])


@pytest.mark.parametrize("settings", [{"thinking_budget": 1024}, {}])
async def test_thinking_survives_a_long_tool_loop(settings, host, provider, tmp_path):
    provider.script = [WAIT]
    agent, settings = "model:anthropic/m", settings | {"history": 150}
    await play(host, tmp_path, agent=agent, budgets={"steps": 20}, model_settings=settings)
    sent = [without_marks(request["messages"]) for request in provider.requests]
    for messages in sent:
        opens = [any(b["type"] == "text" for b in each["content"]) for each in messages]
        start = max(index for index, opened in enumerate(opens) if opened)
        # The present turn's replies each have their thinking, after the past that it was made in.
        for index in range(start + 1, len(messages), 2):
            assert thinks_in(messages[index]) and messages[:index] in sent
    last = provider.requests[-1]
    if "thinking_budget" in settings:
        assert all(thinks_in(each) for each in last["messages"][1::2])
        assert last["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}
        assert provider.headers[-1]["anthropic-beta"] == "thinking-binding-controls-2026-08-01"
    check_against_sdk("anthropic", last)


async def test_a_batch_halts_at_a_failure_and_shows_its_screenshots(host, provider, tmp_path):
    wait, off_screen = ("wait", {"duration": 1}), ("left_click", {"coordinate": [999, 0]})
    provider.script = [Say(computer=[wait, ("screenshot", {}), off_screen, wait]), WIN]
    await use_computer(host, tmp_path, game := Canvas(), "anthropic/claude-opus-5")
    assert game.actions == [Wait(ticks=60), WON]
    results = provider.requests[-1]["messages"][-1]["content"]
    assert [len(images_in(each)) for each in results] == [0, 1, 0, 1]
    assert "Refused" in json.dumps(results[2]) and "Not executed" in json.dumps(results[3])


async def test_openai_finds_nearly_all_of_each_request_in_its_cache(host, provider, tmp_path):
    provider.script = [WAIT]
    await play(host, tmp_path, agent="model:openai/gpt-5.6", budgets={"steps": 15})
    written = []
    for request in provider.requests:
        items = request["input"]
        marked = [n + 1 for n, item in enumerate(items) if "breakpoint" in json.dumps(item)]
        prefixes = [without_marks(items[:end]) for end in marked]
        found = max((len(each) for each in prefixes if each in written), default=0)
        # Only the last seven steps, of three items each, may have changed.
        assert len(items) - found <= 7 * 3
        written += prefixes[-3:]
        check_against_sdk("openai", request)
    await play(host, tmp_path, agent="model:openai/gpt-5.4", budgets={"steps": 1})
    assert "prompt_cache" not in json.dumps(provider.requests[-1])


async def test_openais_computer_tool_gets_one_image_input(host, provider, tmp_path):
    provider.script = [Say(computer=[("wait", {})]), WIN, WIN]
    agent, settings = "model:openai/gpt-5.5", {"actions": "computer"}
    run = await play(host, tmp_path, agent=agent, games=2, model_settings=settings)
    assert run.success, log_of(run)
    assert [json.dumps(each).count("input_image") for each in provider.requests] == [1, 1, 1]
    assert images_in(provider.requests[-1]["input"][-1])


def block(index, start, *deltas):
    yield {"type": "content_block_start", "index": index, "content_block": start}
    for kind, name, text in deltas:
        yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, name: text}}
    yield {"type": "content_block_stop", "index": index}


USAGE = {"input_tokens": 7, "output_tokens": 1}
EVENTS = [
    {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": USAGE}},
    {"type": "ping"},
    *block(
        0,
        {"type": "thinking", "thinking": "", "signature": ""},
        ("thinking_delta", "thinking", "Hm."),
        ("signature_delta", "signature", "SIGNED"),
    ),
    *block(1, {"type": "text", "text": ""}, *(("text_delta", "text", each) for each in "Hé")),
    *block(
        2,
        {"type": "tool_use", "id": "t", "name": "wait", "input": {}},
        *(("input_json_delta", "partial_json", each) for each in ('{"tic', 'ks": 2}')),
    ),
    {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 9}},
    {"type": "message_stop"},
]


def streamed(events):
    return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)


async def test_a_long_reply_is_streamed_and_read_as_the_sdk_reads_it(provider, tmp_path):
    provider.script = [Raw(streamed(EVENTS), headers={"Content-Type": "text/event-stream"})]
    async with relayed(tmp_path, "anthropic", {"max_tokens": 64_000}) as wire:
        assert (await wire.ask())["output"]["usage"]["total_tokens"] == 16
    [entry] = wire.run.log("model")
    assert provider.requests[0]["stream"] is True
    async with (
        anthropic.AsyncAnthropic() as client,
        client.messages.stream(model="m", max_tokens=1, messages=[]) as stream,
    ):
        expected = (await stream.get_final_message()).to_dict(exclude_none=True)
    assert entry["response"]["content"] == expected["content"]
    with pytest.raises(Outage):
        whole_message(streamed(EVENTS[:-1]).encode())


def test_the_timeout_allows_for_the_longest_reply():
    settings = [{}, {"max_tokens": 100}, {"thinking_budget": 64_000}, {"timeout": 5}]
    timeouts = [choose_model("anthropic/m", each).settings.timeout for each in settings]
    assert timeouts == [461, 300, 1800, 5]
