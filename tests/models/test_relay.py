"""The relay, through each vendor's real SDK."""

import asyncio
import base64
import json
import socket
import time

import pytest

from harness.base.errors import InfraError
from harness.models.chat import map_strings, read_chat
from harness.models.providers import choose_model
from harness.models.request import write_request
from tests.models.model_runs import HI, image_part, png, relayed
from tests.models.provider import KEY, PROVIDERS, Raw, Say, call, fail
from tests.models.shapes import check_against_sdk

each_provider = pytest.mark.parametrize("name", PROVIDERS)
TOOLS = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}]


def answered(reply, content):
    message = reply["output"]["message"]
    result = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": content}
    return [message, result]


@each_provider
async def test_only_the_message_and_counts_cross(name, provider, tmp_path):
    async with relayed(tmp_path, name, {"temperature": 0.5}) as wire:
        assert (await wire.ask())["output"] == {
            "message": {"role": "assistant", "content": "Hello."},
            "finish_reason": "stop",
            "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
        }
    [entry], [sent] = wire.run.log("model"), provider.requests
    assert entry["actionId"] == "action-1"
    assert entry["usage"] == {"input": 100, "output": 20, "cached": 60, "reasoning": 5}
    assert entry["request"] == write_request(
        read_chat({"messages": HI}), choose_model(f"{name}/m", {"temperature": 0.5}), 10**9
    )
    assert sent.get("generationConfig", sent)["temperature"] == 0.5
    assert any(KEY in value for value in provider.headers[0].values())
    assert wire.seat.broker.spent.tokens == 120


@each_provider
async def test_reasoning_and_ids_go_back_without_crossing(name, provider, tmp_path):
    provider.script = [call("look", at=1), Say("Seen.")]
    opening = [{"role": "system", "content": "Play."}, *HI]
    async with relayed(tmp_path, name) as wire:
        first = await wire.ask(opening, tools=TOOLS, tool_choice="required")
        result = [{"type": "text", "text": "A wall."}, image_part(png())]
        await wire.ask(opening + answered(first, result), tools=TOOLS)
    assert first["output"]["finish_reason"] == "tool_calls"
    assert first["output"]["message"]["tool_calls"] == [
        {"id": "call_1", "type": "function", "function": {"name": "look", "arguments": '{"at": 1}'}}
    ]
    sent = provider.requests[1]
    assert "SIGNED1" in json.dumps(sent) and json.dumps(sent).count("vendor1x0") == 2
    crossed = str([entry.wire_bytes(wire.run.frames) for entry in wire.run.transcript()])
    assert "SIGNED" not in crossed and "vendor" not in crossed
    check_against_sdk(name, sent)


@each_provider
async def test_the_record_is_the_request_as_sent(name, provider, tmp_path):
    image = png(shade=9)
    content = [{"type": "text", "text": "See?"}, image_part(image)]
    async with relayed(tmp_path, name) as wire:
        await wire.ask([{"role": "user", "content": content}], tools=TOOLS, stop=["END"])
    [entry] = wire.run.log("model")
    digest, encoded = wire.run.frames.put(image), base64.b64encode(image).decode()
    assert digest in json.dumps(entry) and encoded not in json.dumps(entry)
    if name == "gemini":
        assert provider.paths[0].endswith(f"/{entry['request'].pop('model')}:generateContent")
    restored = map_strings(entry["request"], lambda text: text.replace(digest, encoded))
    assert [restored] == provider.requests


async def test_an_image_that_spells_a_word_leaves_the_recorded_text_alone(provider, tmp_path):
    content = [{"type": "text", "text": "user"}, image_part(base64.b64decode("user"))]
    async with relayed(tmp_path, "anthropic") as wire:
        await wire.ask([{"role": "user", "content": content}])
    [message] = next(wire.run.log("model"))["request"]["messages"]
    assert message["role"] == message["content"][0]["text"] == "user"
    assert message["content"][1]["source"]["data"].startswith("sha256:")


@each_provider
async def test_a_server_that_is_down_is_an_infrastructure_error(
    name, provider, tmp_path, monkeypatch
):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        monkeypatch.setenv(choose_model(f"{name}/m", {}).provider.url_variable, address)
        async with relayed(tmp_path, name, {"retry_seconds": 0.05}) as wire:
            with pytest.raises(InfraError, match="the connection failed"):
                await wire.ask()


async def test_thinking_is_dropped_once_its_past_is_edited(provider, tmp_path):
    provider.script = [call("look"), Say("Seen.")]
    async with relayed(tmp_path, "anthropic") as wire:
        first = await wire.ask(tools=TOOLS)
        await wire.ask([{"role": "user", "content": "edited"}, *answered(first, "ok")], tools=TOOLS)
    assert [block["type"] for block in provider.requests[1]["messages"][1]["content"]] == [
        "tool_use"
    ]


def user(part):
    return {"messages": [{"role": "user", "content": [part]}]}


OUTSIDE = "https://example.invalid/a"
REFUSED = [
    *({name: 1} for name in ("model", "temperature", "stream", "n", "store", "extra_body")),
    {"web_search_options": {}},
    {"previous_response_id": "resp_1"},
    {"mcp_servers": [{"url": OUTSIDE}]},
    {"tools": [{"type": "web_search"}]},
    {"tools": [{"type": "code_interpreter", "function": {"name": "a"}}]},
    {"tools": [{"type": "function", "function": {"name": "a", "parameters": {"$ref": OUTSIDE}}}]},
    {"computer": {"version": "web_search_20250305", "width": 1, "height": 1, "exclude": []}},
    user({"type": "image_url", "image_url": {"url": OUTSIDE}}),
    user({"type": "image_url", "image_url": {"url": "data:image/png;base64,A"}}),
    user({"type": "file", "file": {"file_id": "f"}}),
    user({"type": "text"}),
    {"messages": [{"role": "tool", "tool_call_id": "x", "content": "ok"}]},
    {"messages": [{"role": "system", "content": "Alone."}]},
]


@pytest.mark.parametrize("name", ["anthropic", "openai-compatible"])
async def test_what_would_reach_outside_is_refused_and_never_sent(name, provider, tmp_path):
    async with relayed(tmp_path, name) as wire:
        for args in REFUSED:
            assert (await wire.ask(**args))["error"] == {"code": "unsupported_action"}, args
    assert provider.requests == []


@each_provider
async def test_a_rejection_is_a_refused_call_whose_text_stays_on_the_host(name, provider, tmp_path):
    provider.script = [fail(400, f"Too long for {KEY}, or {KEY[:12]}***")]
    async with relayed(tmp_path, name) as wire:
        reply = await wire.ask()
    assert reply["error"] == {"code": "unsupported_action"} and len(provider.requests) == 3
    assert "Too long" not in json.dumps(reply) and "Too long" in wire.everything()
    assert KEY[:12] not in wire.everything()


@each_provider
async def test_an_echoed_key_is_masked_in_a_reply(name, provider, tmp_path):
    provider.script = [Say(f"It is {KEY}.", [("look", {KEY: KEY})])]
    async with relayed(tmp_path, name) as wire:
        assert (await wire.ask())["output"]["message"]["content"] == "It is [key]."
    assert KEY not in wire.everything()


async def test_a_placeholder_key_does_not_garble_replies(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    provider.script = [Say("x marks it")]
    async with relayed(tmp_path, "openai-compatible") as wire:
        assert (await wire.ask())["output"]["message"]["content"] == "x marks it"


@each_provider
async def test_faults_of_the_account_end_the_run_at_once(name, provider, tmp_path):
    faults = [fail(401, f"Bad {KEY}"), fail(404), fail(400, "API key not valid")]
    for fault in [*faults, fail(429, "insufficient_quota"), fail(429, retry_after="3600")]:
        provider.script, provider.requests = [fault], []
        provider.control = None
        async with relayed(tmp_path, name) as wire:
            with pytest.raises(InfraError, match=str(fault.status)) as caught:
                await wire.ask()
        assert len(provider.requests) <= 3
        assert KEY not in str(caught.value) + wire.everything()


@each_provider
async def test_outages_empty_bodies_and_cut_replies_are_retried(name, provider, tmp_path):
    async with relayed(tmp_path, name) as wire:
        for fault in [
            fail(503),
            Raw(""),
            Raw(f"<html>{KEY}"),
            Raw({}),
            Raw({"choices": [], "candidates": []}),
            Raw('{"id": "', cut=True),
            Raw({"error": {"code": 502, "message": "upstream"}}),
        ]:
            provider.script = [fault, Say("Back.")]
            assert (await wire.ask())["output"]["message"]["content"] == "Back.", fault
    assert KEY not in wire.everything()
    assert [len(entry["retried"]) for entry in wire.run.log("model")] == [1] * 7


@each_provider
async def test_a_rate_limit_is_waited_out(name, provider, tmp_path):
    details = {"error": {"code": 429, "details": [{"retryDelay": "0.3s"}]}}
    limit = Raw(details, 429) if name == "gemini" else fail(429, retry_after="0.3")
    times = []

    async def timed(_):
        times.append(time.monotonic())
        return limit if len(times) == 1 else Say("Now.")

    provider.script = [timed]
    async with relayed(tmp_path, name) as wire:
        assert (await wire.ask())["output"]
    assert times[1] - times[0] >= 0.3


async def test_a_silent_provider_is_given_up_on(provider, tmp_path):
    provider.script = [lambda _: asyncio.sleep(1, Say("Late."))]
    provider.control = None
    async with relayed(tmp_path, "openai", {"timeout": 0.1, "retry_seconds": 0}) as wire:
        with pytest.raises(InfraError, match="no reply within"):
            await wire.ask()


@each_provider
async def test_an_empty_answer_crosses_as_one(name, provider, tmp_path):
    provider.script = [Say()]
    async with relayed(tmp_path, name) as wire:
        assert (await wire.ask())["output"]["message"] == {"role": "assistant", "content": ""}


async def test_the_token_budget_caps_each_request_and_ends_the_game(provider, tmp_path):
    async with relayed(tmp_path, "openai-compatible", budgets={"tokens": 200}) as wire:
        assert (await wire.ask([{"role": "user", "content": "x" * 200_000}]))["error"]
        await wire.ask(max_tokens=10**6)
        await wire.ask()
        assert (await wire.ask())["type"] == "end"
    assert [request["max_tokens"] for request in provider.requests] == [200, 80]
    assert wire.seat.broker.ending == "tokens"


async def test_unreported_tokens_are_estimated_and_stops_applied(provider, tmp_path):
    provider.script = [Raw({"choices": [{"message": {"content": "\ud800 one END" + "x" * 390}}]})]
    async with relayed(tmp_path, "openai-compatible") as wire:
        output = (await wire.ask(stop=["END"]))["output"]
    assert output["message"]["content"] == "? one " and output["usage"]["total_tokens"] > 100
