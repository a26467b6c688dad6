"""Money beside tokens: in a run, in a suite and on its board."""

import asyncio
import json
import re

import pytest
import yaml

from harness.base.errors import InputError
from harness.base.money import dollars
from harness.models.chat import Usage
from harness.models.cost import cost_of
from harness.models.providers import choose_model
from harness.suite.evaluate import evaluate
from tests.models.model_runs import play
from tests.models.provider import call
from tests.support import fogbox, fogbox_json

# Each of the scripted provider's replies then costs a dollar.
PRICE = {"input": 10_000, "cached": 5_000, "output": 15_000}
MILLIONS = Usage(input=3_000_000, cached=1_000_000, cache_written=1_000_000, output=1_000_000)


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("openai/gpt-4o", {}, 2 * 2.5 + 1.25 + 10),
        ("anthropic/claude-haiku-4-5", {}, 1 + 0.1 + 1.25 + 5),
        ("openai/no-such-model", {}, None),
        ("openai-compatible/gpt-4o", {}, None),
        ("openai-compatible/openai/gpt-4o", {"base_url": "https://openrouter.ai/api/v1"}, 16.25),
        ("openai/gpt-4o", {"price": {"input": 0, "output": 0}}, 0),
        ("openai-compatible/m", {"price": "{input:1, output: 0.5}"}, 3.5),
        ("openai-compatible/m", {"price": '{"input":1,"cached":0,"output":2}'}, 4),
    ],
)
def test_a_price_is_the_settings_or_the_librarys(model, settings, expected, provider):
    assert cost_of(choose_model(model, settings), MILLIONS) == pytest.approx(expected)


@pytest.mark.parametrize("price", [3, "{", "free", {"input": 1}, {"input": -1, "output": 1}])
def test_a_bad_price_is_named(price):
    with pytest.raises(InputError, match="model setting price"):
        choose_model("openai/m", {"price": price})


def test_no_cost_is_shown_as_none():
    shown = [dollars(each) for each in (None, 0, 0.000375, 0.0999, 1234.5)]
    assert shown == ["unknown", "$0.00", "$0.00038", "$0.10", "$1,234.50"]


async def test_a_run_records_each_requests_cost(host, provider, tmp_path):
    provider.script = [call("wait", ticks=1), call("press", key="w")]
    run = await play(host, tmp_path, model_settings={"price": PRICE})
    assert [entry["cost"] for entry in run.log("model")] == [1, 1]
    assert (run.summary()["cost"], run.result.paid) == (2, 2)
    assert (await play(host, tmp_path)).summary()["cost"] is None


def suite_file(folder, *prices, **fields):
    agents = [
        {"agent": f"model:openai-compatible/m{n}", "model_settings": {"price": price}}
        for n, price in enumerate(prices)
    ]
    suite = {"games": "text/wordle", "tracks": "pure-vision", "agents": agents, "seeds": 3}
    (folder / "suite.yaml").write_text(yaml.safe_dump(suite | fields))
    return folder / "suite.yaml"


async def test_max_cost_stops_a_suite_until_it_is_raised(provider, tmp_path):
    provider.script = [call("stop")]
    options = {"workers": 1, "backend": "bubblewrap", "audit": False}

    def evaluated(cap):
        found = evaluate(suite_file(tmp_path, PRICE, max_cost=cap), tmp_path / "out", **options)
        return found.completed, found.cost, found.capped

    assert await asyncio.to_thread(evaluated, 1.5) == (2, 2, True)
    done = fogbox("eval", tmp_path / "suite.yaml", "--out", tmp_path / "out", "--no-audit")
    assert done.returncode == 3 and "max_cost" in done.stderr and "$2.00" in done.stdout
    # An attempt that was killed before its result is paid for, and its reply is used again.
    record = next((tmp_path / "out").glob("runs/*/00001-1/run.json"))
    record.write_text(json.dumps(json.loads(record.read_text()) | {"result": {}}))
    assert await asyncio.to_thread(evaluated, 4) == (3, 3, False)


def test_max_cost_needs_every_price(provider, tmp_path):
    with pytest.raises(InputError, match="price of openai-compatible/m1 is unknown"):
        evaluate(suite_file(tmp_path, PRICE, None, max_cost=1), tmp_path / "out")
    assert not provider.requests


async def test_a_board_shows_and_plots_costs(provider, tmp_path):
    provider.script = [call("stop")]
    cheap = {name: each / 100 for name, each in PRICE.items()}
    suite = suite_file(tmp_path, PRICE, cheap, {"input": 0, "output": 0}, None, seeds=1)
    out = tmp_path / "out"
    summary = await asyncio.to_thread(evaluate, suite, out, backend="bubblewrap", audit=False)
    assert (summary.cost, summary.usage()) == (None, "480 tokens, cost unknown (at least $1.01)")
    [board] = fogbox_json("board", out, "--html", page := tmp_path / "board.html")["boards"]
    costs = {row["model"][-2:]: row["mean_cost"] for row in board["rows"]}
    assert costs == {"m0": 1, "m1": 0.01, "m2": 0, "m3": None}
    html = page.read_text()
    dots = re.findall(r'<circle cx="([\d.]+)"[^>]*><title>\S*(m\d): 0.0% for ([^<]+)<', html)
    assert dots == [("400.0", "m0", "$1.00"), ("48.0", "m1", "$0.010"), ("0.0", "m2", "$0.00")]
    assert "<span>unknown</span>" in html
