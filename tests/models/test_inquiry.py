"""Whose fault a failed request is, and what a further attempt at a run takes over."""

import asyncio
import json
import time
from functools import partial
from itertools import pairwise

import pytest

from harness.base.errors import ProviderError, SettingsError
from harness.board.results import read_results
from harness.models import inquiry
from harness.suite import schedule
from harness.suite.evaluate import evaluate
from tests.models.model_runs import Canvas, play, relayed
from tests.models.provider import Raw, Say, call, fail
from tests.runner.inline_agents import SDK, write_agent
from tests.suite.fixtures import write_suite

LOCAL = "openai-compatible"
REFUSED = {"code": "unsupported_action"}


def says(text):
    return [{"role": "user", "content": text}]


@pytest.mark.parametrize(
    "fault",
    [
        fail(400, "Invalid schema for function 'model_not_found'"),
        *(fail(status) for status in (401, 403, 404, 409, 413, 500, 503)),
        fail(429, "insufficient_quota retryDelay': '9999s"),
        Raw({"error": {"code": "model_not_found"}}),
        Raw({"error": {"code": "rate_limit_exceeded"}}),
        Raw({"choices": [{"finish_reason": "error"}]}),
        Raw(""),
        Raw("{", cut=True),
    ],
    ids=lambda fault: f"{fault.status} {str(fault.body)[-24:]}",
)
async def test_a_request_that_fails_between_controls_is_the_agents_own(fault, provider, tmp_path):
    async def by_content(body):
        return fault if "poison" in json.dumps(body) else Say("Fine.")

    provider.script = [by_content]
    async with relayed(tmp_path, LOCAL, {"temperature": 0.5}) as wire:
        assert (await wire.ask(says("poison")))["error"] == REFUSED
        assert (await wire.ask())["output"]["message"]["content"] == "Fine."
    first, _ = wire.run.log("model")
    assert (first["fault"], set(first["controls"])) == ("agent", {"answered"})
    assert len(provider.requests) > 3 and wire.seat.broker.spent.tokens == 120
    assert {each["temperature"] for each in provider.controls} == {0.5}
    assert "poison" not in json.dumps(provider.controls)


async def test_an_agent_cannot_spoil_the_controls_with_its_output_limit(provider, tmp_path):
    async def picky(body):
        return Say("Fine.") if 16 <= body["max_tokens"] <= 100 else fail(400)

    provider.script, provider.control = [picky], None
    async with relayed(tmp_path, LOCAL) as wire:
        assert (await wire.ask(max_tokens=50))["output"]
        assert (await wire.ask(max_tokens=1))["error"] == REFUSED
        assert (await wire.ask())["error"] == REFUSED


async def test_a_request_that_only_hangs_is_the_agents_own(provider, tmp_path, monkeypatch):
    monkeypatch.setattr(inquiry, "ALONE_TIMEOUT_SECONDS", 0)
    provider.script = [lambda _: asyncio.sleep(60)]
    async with relayed(tmp_path, LOCAL, {"timeout": 0.3}) as wire:
        assert (await wire.ask())["error"] == REFUSED


async def test_a_short_timeout_never_causes_a_loss(provider, tmp_path):
    provider.script = [lambda _: asyncio.sleep(0.4, Say("Slow."))]
    async with relayed(tmp_path, LOCAL, {"timeout": 0.2}) as wire:
        assert (await wire.ask())["output"]["message"]["content"] == "Slow."


async def test_the_load_of_other_runs_never_blames_a_request(provider, tmp_path):
    last_small = [time.monotonic()]

    async def limited(body):
        if "large" not in json.dumps(body):
            last_small[0] = time.monotonic()
        elif time.monotonic() - last_small[0] < inquiry.WINDOW_SECONDS:
            return fail(429)
        return Say("Fine.")

    async def keep_busy(wire):
        while not large.done():
            await wire.ask()

    provider.script = [limited]
    budgets = {"model_calls": 100_000}
    async with relayed(tmp_path, LOCAL) as one, relayed(tmp_path, LOCAL, budgets=budgets) as other:
        await other.ask()
        large = asyncio.create_task(one.ask(says("large")))
        await keep_busy(other)
    assert large.result()["output"]


async def test_an_outage_is_waited_out_as_the_provider_asks(provider, tmp_path):
    times = []

    async def down(_):
        times.append(time.monotonic())
        return Say("Back.") if len(times) > 24 else fail(502, retry_after_ms="30")

    provider.script, provider.control = [down], None
    async with relayed(tmp_path, LOCAL) as wire:
        assert (await wire.ask())["output"]["message"]["content"] == "Back."
    assert min(b - a for a, b in pairwise(times[:25])) >= 0.03
    assert wire.seat.broker.spent.tokens == 120


async def test_a_game_in_real_time_is_not_lost_to_an_outage(provider, tmp_path):
    provider.script, provider.control = [fail(502)], None
    async with relayed(tmp_path, LOCAL, time={"mode": "realtime"}) as wire:
        with pytest.raises(ProviderError, match="real time"):
            await wire.ask()


async def test_a_rejected_setting_is_the_users(provider, tmp_path):
    provider.script, provider.control = [fail(400, "temperature is not supported")], None
    async with relayed(tmp_path, LOCAL, {"temperature": 0}) as wire:
        with pytest.raises(SettingsError, match="temperature is not supported"):
            await wire.ask()


@pytest.mark.parametrize(
    ("settings", "rejected"),
    [
        ({"actions": "tools"}, '"tools"'),
        ({}, "image_url"),
        ({"actions": "tools"}, '"role": "tool"'),
    ],
)
async def test_what_the_stock_agent_must_send_is_a_setting(
    settings, rejected, host, provider, tmp_path
):
    async def picky(body):
        return fail(400, "Not here") if rejected in json.dumps(body) else call("wait", ticks=1)

    provider.script, provider.control = [picky], None
    run = await play(host, tmp_path, Canvas(), model_settings=settings)
    assert (run.status, run.score, run.result.ruling.fault) == ("infra_error", None, "settings")
    assert "Not here" in run.result.cause


@pytest.mark.parametrize("rejected", ["", '"tools"'])
async def test_an_opponents_provider_gives_no_win(rejected, host, provider, tmp_path):
    async def picky(body):
        return fail(400) if rejected in json.dumps(body) else Say("OK")

    provider.script, provider.control = [picky], None
    source = f"{SDK}for g in games():\n    while not g.over: g.call('play', move='hello there')"
    run = await play(
        host,
        tmp_path,
        "text/dont-say-it",
        agent=write_agent(tmp_path, source),
        opponent=f"model:{LOCAL}/m",
        opponent_model_settings={"actions": "tools"},
    )
    assert (run.status, run.success, run.result.ruling.fault) == ("infra_error", None, "settings")
    assert [game.ended_by for game in run.result.games] == ["abort"]


async def run_suite(folder, source, **keys):
    agent = write_agent(folder, SDK + source)
    settings = {"model": f"{LOCAL}/m", "model_settings": {"retry_seconds": 0}}
    suite = write_suite(folder, agents=[agent.name], **settings, **keys)
    run = partial(evaluate, suite, folder / "out", audit=False, backend="bubblewrap", workers=1)
    return await asyncio.to_thread(run)


ASKS_THRICE = """
for g in games():
    for _ in range(3):
        g.call("model", messages=[{"role": "user", "content": "Again? " * 200}])
        print(g.output["message"]["content"])
"""


async def test_a_retry_gets_the_same_replies_and_pays_once(provider, tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "PAUSE_SECONDS", 0)
    provider.script = [Say("a"), Say("b"), fail(500), fail(500), Say("OK"), *map(Say, "cdef")]
    provider.control = None
    summary = await run_suite(tmp_path, ASKS_THRICE, seeds=1)
    first, second = sorted(tmp_path.glob("out/runs/*/*/agent.log"))
    assert (first.read_text().split()[:2], second.read_text().split()) == (["a", "b"], list("abc"))
    assert summary.tokens == read_results(tmp_path / "out").attempts[-1].tokens == 360
    grown = await run_suite(tmp_path, ASKS_THRICE, seeds=2)
    assert (grown.tokens, len(provider.requests)) == (720, 7)


async def test_no_game_is_dealt_again_while_the_provider_rejects_all(provider, tmp_path):
    provider.script, provider.control = [fail(400, "No models loaded")], None
    for _ in range(2):
        summary = await run_suite(tmp_path, ASKS_THRICE, seeds=5)
        assert (summary.completed, "No models loaded" in str(summary.failures)) == (0, True)
    transcripts = sorted(tmp_path.glob("out/runs/*/*/transcript.jsonl"))
    assert [bool(each.stat().st_size) for each in transcripts] == [True, False]
