"""Many requests at one provider: at the gate, and in a suite that finds its number of workers."""

import asyncio
import json
from contextlib import suppress

import pytest

from harness.models.failures import Overload, Timeout
from harness.models.gate import Gate
from harness.models.traffic import TRAFFIC, Demand, Traffic
from harness.suite import local
from harness.suite.crowd import Reading
from harness.suite.evaluate import evaluate
from harness.suite.machine import Machine
from harness.suite.progress import shown_progress
from tests.models.provider import call, fail


async def test_time_in_a_servers_queue_is_not_counted(tmp_path):
    slot = asyncio.Lock()

    async def queued():
        async with slot:
            return await asyncio.sleep(0.1, "answered")

    sends = [Gate(str(tmp_path), "m").send(queued, 0.6) for _ in range(10)]
    assert await asyncio.gather(*sends) == ["answered"] * 10


async def test_later_replies_do_not_keep_a_stuck_request_waiting(tmp_path):
    gate = Gate(str(tmp_path), "m")
    stuck = asyncio.create_task(gate.send(asyncio.Event().wait, 0.2))
    async with asyncio.timeout(30):
        while not stuck.done():
            await gate.send(lambda: asyncio.sleep(0.01), 30)
    assert isinstance(stuck.exception(), Timeout)


async def narrowed(endpoint):
    """A gate whose model now takes one request at a time."""

    async def refused():
        raise Overload("HTTP 429")

    token = TRAFFIC.set(traffic := Traffic())
    gate = Gate(str(endpoint), "m")
    TRAFFIC.reset(token)
    with pytest.raises(Overload):
        await gate.send(refused, 30)
    return gate, traffic


async def test_a_control_and_the_request_that_follows_it_pass_those_that_are_held(tmp_path):
    (gate, _), order = await narrowed(tmp_path), []

    async def send(name):
        await gate.send(lambda: asyncio.sleep(0), 30, is_control=name == "control")
        order.append(name)

    await asyncio.gather(*map(send, ["sent", "held", "control", "again"]))
    assert (order[0], order[-1]) == ("sent", "held")


async def test_after_an_overload_requests_are_held_but_not_one_in_real_time(tmp_path):
    (gate, traffic), reply = await narrowed(tmp_path), asyncio.Event()
    first, second, given_up = (asyncio.create_task(gate.send(reply.wait, 30)) for _ in range(3))
    await asyncio.sleep(0)
    assert traffic.demand() == Demand(waiting=1, most=1)
    assert await gate.send(lambda: asyncio.sleep(0, "now"), 30, is_urgent=True) == "now"
    given_up.cancel()
    reply.set()
    assert await asyncio.gather(first, second) == [True, True]
    assert traffic.demand().waiting == 0


@pytest.fixture
def play(provider, tmp_path, monkeypatch):
    """Plays a suite on a roomy, idle machine whose usual number of workers is 2."""
    monkeypatch.setattr(Machine, "read", lambda _: Reading(memory=2**36))
    monkeypatch.setattr(local, "usual_workers", lambda *_: 2)

    def run(seeds, keys=(), **options):
        agent = {"agent": "model:openai-compatible/m", "model_settings": {"price": PRICE}}
        suite = {"games": "text/wordle", "tracks": "pure-vision", "agents": [agent], "seeds": seeds}
        (file := tmp_path / "suite.yaml").write_text(json.dumps(suite | dict(keys)))
        options |= {"backend": "bubblewrap", "audit": False}
        return asyncio.to_thread(evaluate, file, tmp_path / "out", **options)

    return run


# A reply costs a dollar.
PRICE = {"input": 10_000, "cached": 5_000, "output": 15_000}


def once_there_are(count, provider, patience=60):
    """A provider's script that answers nobody before so many have asked."""
    enough = asyncio.Event()

    async def answer(_):
        if len(provider.requests) >= count:
            enough.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(enough.wait(), patience)
        return call("stop")

    return [answer]


@pytest.mark.parametrize("processes", [1, 2])
async def test_workers_rise_while_runs_wait_for_the_model(play, provider, processes, capsys):
    provider.script = once_there_are(6, provider)
    with shown_progress() as on_progress:
        summary = await play(6, processes=processes, on_progress=on_progress)
    assert (summary.most_workers, summary.completed, summary.retries) == (6, 6, 0)
    assert "0/6 runs, 2 workers" in capsys.readouterr().err


REAL_TIME = {"name": "live", "extends": "pure-vision", "time": {"mode": "realtime"}}


@pytest.mark.parametrize(
    ("keys", "options", "completed"),
    [({}, {"workers": 2}, 3), ({"tracks": [REAL_TIME]}, {}, 3), ({"max_cost": 1}, {}, 2)],
)
async def test_they_do_not_when_fixed_in_real_time_or_near_max_cost(
    play, provider, keys, options, completed
):
    provider.script = once_there_are(3, provider, patience=0.5)
    summary = await play(3, keys, **options)
    assert (summary.most_workers, summary.completed) == (2, completed)


async def test_workers_fall_at_a_rate_limit(play, provider, monkeypatch):
    # On a slow machine all four would start before the refusal, or the window would widen again.
    monkeypatch.setattr(local, "MOST_FOUND_WORKERS", 2)
    monkeypatch.setattr("harness.models.window.DOUBLING_SECONDS", 3600)
    provider.script, seen = [fail(429), call("stop")], []
    summary = await play(4, on_progress=lambda now: seen.append((now.completed, now.workers)))
    assert (summary.completed, summary.agent_errors, summary.retries) == (4, 0, 0)
    assert (2, 1) in seen
