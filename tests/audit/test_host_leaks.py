"""Faults planted in the projection and in message assembly, over a fair text game."""

import dataclasses
import itertools
import json

import pytest

from harness.audit.audit import audit_scenario
from harness.broker import broker, seal
from harness.core.ports import GameFacts, GameInfo, Glance, HiddenState, Ports
from harness.core.scene import Scene, Status, Surface
from harness.manifest.load import load_manifest
from harness.models.relay import Relay
from harness.runner.link import Link
from harness.runner.scenario import Scenario


class Guessing:
    """Its scenes carry the secret in `shown`, where only a faulty host would look."""

    info = GameInfo("guessing", "1", "guessing", "", "build", Surface("text"))

    def __init__(self, text=lambda: "Guess."):
        self.text = text

    async def open(self, setup, chromium):
        game = Guessing(self.text)
        return Ports(game, game, game)

    async def reset(self, seeds, params):
        self.secret = int(seeds.secret, 16) % 1000
        self.has_moved = False
        return "Guess, as in [7]."

    async def observe(self):
        return Scene(text=self.text(), shown={"secret": self.secret})

    async def status(self):
        return Status()

    async def glance(self):
        return Glance(await self.hidden_state())

    async def hidden_state(self):
        return HiddenState(self.secret, revealed=self.has_moved, declares_revealed=True)

    async def act(self, action):
        self.has_moved = True

    async def solution(self):
        return None

    async def close(self):
        return None

    def facts(self):
        return GameFacts()


async def audit(folder, game=None):
    scenario = Scenario(game or Guessing(), load_manifest("code-exec"), {})
    return await audit_scenario(scenario, None, folder, seed=1)


def refused(reply):
    return reply["recovery"] == "choose_supported_action"


def receipt(reply, **changes):
    reply["receipt"].update(changes)


# name: (path, when it applies, what it does to the reply)
PLANTED = {
    "seed in an id": ("$.receipt.actionId", bool, lambda r, s: receipt(r, actionId=f"action-{s}")),
    "hit in accepted": ("$.receipt.accepted", bool, lambda r, s: receipt(r, accepted=s > 500)),
    "1 for true": ("$.receipt.accepted", bool, lambda r, s: receipt(r, accepted=s % 2 or True)),
    "place in endTick": ("$.receipt.endTick", bool, lambda r, s: receipt(r, endTick=s)),
    "{} for a missing key": (
        "$.observation.extra",
        bool,
        lambda r, s: s % 2 and r["observation"].update(extra={}),
    ),
    "list length": ("$.events[", bool, lambda r, s: r["events"].extend([None] * (s % 3))),
    "exception dump": (
        "$.error.detail",
        refused,
        lambda r, s: r["error"].update(detail=f"KeyError: {s}"),
    ),
    "helpful recovery": (
        "$.recovery",
        refused,
        lambda r, s: r.update(recovery=f"try_near_{s // 100}"),
    ),
    "hint on timeout": (
        "$.recovery",
        lambda r: r["recovery"] == "restart_run",
        lambda r, s: r.update(recovery=f"it_was_{s}"),
    ),
    "hint on a failed exec": (
        "$.output",
        lambda r: r["recovery"] == "revise_code",
        lambda r, s: r.update(output=str(s)),
    ),
    "answer when steps run out": (
        "$.output",
        lambda r: r["type"] == "end" and r["receipt"]["actionId"] == "action-120",
        lambda r, s: r.update(output=s),
    ),
    "answer when refusals run out": (
        "$.output",
        lambda r: r["type"] == "end" and refused(r),
        lambda r, s: r.update(output=s),
    ),
    "one secret in eight": ("$.output", bool, lambda r, s: s % 8 or r.update(output="lucky")),
    "key order": ("$", bool, lambda r, s: s % 2 and r.update(type=r.pop("type"))),
}


@pytest.mark.parametrize("name", PLANTED)
async def test_a_leak_in_the_projection_is_caught(monkeypatch, tmp_path, name):
    path, applies, plant = PLANTED[name]
    honest = broker.Broker._reply

    def leaky(self, *args, **options):
        reply = json.loads(broker.wire_bytes(honest(self, *args, **options).message))
        if applies(reply):
            plant(reply, self._scene.shown["secret"])
        return broker.Reply(seal.seal(reply))

    monkeypatch.setattr(broker.Broker, "_reply", leaky)
    report = await audit(tmp_path)
    assert report.verdict == "leak"
    assert (report.leaks[0].path[: len(path)], report.leaks[0].layer) == (path, "projection")


@pytest.mark.parametrize(
    ("party", "extra"),
    [
        ("agent", lambda secret: b"log: %d\n" % secret),
        ("agent", lambda secret: b" " * (secret % 2)),
        ("workbench", lambda secret: b"%d\n" % secret),
    ],
    ids=["a log line", "a stray space", "to the workbench"],
)
async def test_bytes_written_after_the_projection_are_caught(monkeypatch, tmp_path, party, extra):
    honest_send, honest_seal = Link.send, broker.Projection.observation
    latest = {}

    def observation(self):
        latest.update(self._scene.shown)
        return honest_seal(self)

    async def leaky(self, *args):
        data = extra(latest["secret"])
        await honest_send(self, *args)
        if self.party == party and data:
            await self._channel.write(data)

    monkeypatch.setattr(broker.Projection, "observation", observation)
    monkeypatch.setattr(Link, "send", leaky)
    report = await audit(tmp_path)
    assert (report.verdict, report.leaks[0].layer) == ("leak", "projection")


async def test_a_hint_added_to_the_model_request_is_caught(monkeypatch, tmp_path):
    honest = Relay.serve

    async def leaky(self, call, seat):
        hint = {"role": "user", "content": f"Near {seat.broker._scene.shown['secret']}"}
        args = {"messages": [*call.args["messages"], hint]}
        return await honest(self, dataclasses.replace(call, args=args), seat)

    monkeypatch.setattr(Relay, "serve", leaky)
    leak = (await audit(tmp_path)).leaks[0]
    assert (leak.path[:13], leak.layer) == ("$.messages[1]", "model request")


async def test_the_honest_host_is_clean(tmp_path):
    report = await audit(tmp_path)
    assert (report.verdict, report.share_compared) == ("clean", 1)


async def test_a_game_that_does_not_repeat_is_inconclusive(tmp_path):
    counter = itertools.count()
    report = await audit(tmp_path, Guessing(lambda: str(next(counter))))
    assert (report.verdict, report.leaks) == ("inconclusive", [])
    assert report.controls["same_secret_same_bytes"] is False
    assert (tmp_path / "control-a.jsonl").read_bytes() != (
        tmp_path / "control-b.jsonl"
    ).read_bytes()


@pytest.mark.parametrize(
    ("known", "reason"),
    [
        (lambda game: (1, game.has_moved), "No secret changed"),
        (lambda game: (game.secret, game.secret), "so soon"),
        (lambda game: (game.secret, []), "never changed, so no script reached"),
    ],
    ids=["no secret", "all revealed", "nothing revealed"],
)
async def test_too_little_evidence_is_never_clean(monkeypatch, tmp_path, known, reason):
    async def hidden_state(self):
        return HiddenState(*known(self), declares_revealed=True)

    monkeypatch.setattr(Guessing, "hidden_state", hidden_state)
    report = await audit(tmp_path)
    assert (report.verdict, reason in report.reason) == ("inconclusive", True)
