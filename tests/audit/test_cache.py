"""The machine's cache spares an audit its own scripts, and never a real run's calls."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from harness.audit import cache
from harness.audit.agent_scripts import AgentScript
from harness.audit.audit import audit_scenario
from harness.audit.cache import AuditCache
from harness.audit.trace import Script
from harness.base.errors import InfraError
from harness.board.results import read_results
from harness.core.ports import GameFacts, HiddenState
from harness.core.scene import Scene
from harness.manifest.load import load_manifest
from harness.runner.plan import prepare_scenario
from harness.runner.scenario import Scenario
from harness.runner.scripted import Step, call_line
from harness.seeds import Seeds
from harness.suite.evaluate import evaluate
from tests.audit.test_host_leaks import Guessing
from tests.browser.support import write_game
from tests.support import ROOT, fogbox

RUN = Seeds.from_root(987654321)
SCENARIO = Scenario(Guessing(), load_manifest("pure-vision"), {})


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.SETTING, str(tmp_path / "cache"))
    return lambda: list((tmp_path / "cache").glob("*"))


@pytest.fixture
def audit(tmp_path):
    async def perform(scenario=SCENARIO, *moves, fresh=False, quick=True, **options):
        script = Script("a run", tuple(Step(call_line("play", move=move)) for move in moves))
        options |= {"agent_scripts": [AgentScript(script, RUN)] if moves else [], "quick": quick}
        return await audit_scenario(
            scenario, None, tmp_path / "audit", cache=AuditCache(fresh), **options
        )

    return perform


def changed(**info):
    game = Guessing()
    game.info = replace(game.info, **info)
    return replace(SCENARIO, game=game)


@pytest.mark.parametrize("game", ["text/wordle", "text/tower-of-hanoi", "text/two-dollar"])
async def test_a_reused_audit_says_so_and_reports_the_same(audit, game):
    scenario = prepare_scenario(game, "pure-vision")
    cold, warm = [await audit(scenario, "[crane]", "[A C]") for _ in range(2)]
    assert (cold.reused_from, bool(warm.reused_from)) == (None, True)
    assert warm.plays < cold.plays
    varying = {"reused_from", "plays", "seconds"}
    assert warm.model_dump(exclude=varying) == cold.model_dump(exclude=varying)


async def test_a_real_runs_calls_are_played_and_never_kept(audit, kept, monkeypatch):
    async def act(self, action):
        self.has_moved = True
        if getattr(action, "move", None) == "open sesame":
            self.text = lambda: str(self.secret)

    monkeypatch.setattr(Guessing, "act", act)
    first = await audit(SCENARIO, "harmless")
    assert (first.verdict, first.coverage[-1].script) == ("clean", "a run")
    [entry] = kept()
    assert entry.stat().st_mode & 0o077 == 0
    assert not any(word in entry.read_text() for word in (RUN.seed, RUN.secret, "a run"))
    second = await audit(SCENARIO, "open sesame")
    assert (second.verdict, bool(second.reused_from), kept()) == ("leak", True, [])


OTHERS = {
    "build": changed(build_hash="other"),
    "task": changed(task="other"),
    "parameters": replace(SCENARIO, params={"size": 2}),
    "track": replace(SCENARIO, manifest=load_manifest("code-exec")),
    "rules of time": replace(SCENARIO, time_rules=1),
}


async def test_whatever_could_change_the_verdict_is_a_miss(audit, monkeypatch):
    await audit()
    for name, scenario in OTHERS.items():
        assert not (await audit(scenario)).reused_from, name
    for options in ({"quick": False}, {"fresh": True}, {"seed": 1}):
        assert not (await audit(**options)).reused_from, options
    for change in (
        (cache, "AUDIT_VERSION", 99),
        (cache, "_installation", lambda: "other code"),
        (Guessing, "facts", lambda _: GameFacts(browser="another")),
    ):
        assert (await audit()).reused_from
        with monkeypatch.context() as patch:
            patch.setattr(*change)
            assert not (await audit()).reused_from, change


def test_an_edit_to_fogbox_changes_the_key(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_CODE", tmp_path)
    keys = set()
    for text in ("a", "b", "a"):
        (tmp_path / "script.js").write_text(text)
        keys.add(cache._installation.__wrapped__())
    assert len(keys) == 2


async def test_a_chosen_seed_and_a_cache_that_is_off_leave_nothing(audit, kept, monkeypatch):
    await audit(seed=987654321)
    monkeypatch.setenv(cache.SETTING, "off")
    assert (kept(), AuditCache().place_of(SCENARIO, True)) == ([], None)


async def test_a_damaged_or_foreign_entry_is_played_again(audit, kept, monkeypatch):
    await audit()
    [entry] = kept()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:-9], b"\xff" + whole, whole.replace(b"true", b"false")):
        entry.write_bytes(damaged)
        report = await audit()
        assert (report.verdict, report.reused_from) == ("clean", None)
        assert (await audit()).reused_from
    shutil.copy(entry, AuditCache().place_of(OTHERS["build"], True).path)
    assert not (await audit(OTHERS["build"])).reused_from
    monkeypatch.setattr(os, "geteuid", lambda: entry.stat().st_uid + 1)
    assert not (await audit()).reused_from


async def test_a_cache_that_cannot_be_written_costs_no_verdict(audit, tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert [(await audit()).verdict for _ in range(2)] == ["clean"] * 2


async def test_writers_at_once_always_leave_a_whole_entry(audit, kept):
    await audit()
    place = AuditCache().place_of(SCENARIO, True)
    entry = place.read()

    def write_and_read(number):
        place.write(entry.model_copy(update={"made_at": "x" * number}))
        return place.read().grounds

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write_and_read, range(100))) == [entry.grounds] * 100
    assert len(kept()) == 1


async def fail(*_):
    raise InfraError("The browser has gone")


async def flicker(self):
    return Scene(text=os.urandom(4).hex() if self.has_moved else "")


async def all_revealed(self):
    return HiddenState(self.secret, self.secret, True)


@pytest.mark.parametrize(
    "changes",
    [
        {"act": fail},
        {"observe": flicker},
        {"hidden_state": all_revealed, "facts": lambda _: GameFacts(unstepped=("slow request",))},
    ],
    ids=["a fault", "no repeat", "real time"],
)
async def test_what_a_fault_or_load_may_have_caused_is_not_kept(audit, kept, monkeypatch, changes):
    for change in changes.items():
        monkeypatch.setattr(Guessing, *change)
    assert ((await audit()).verdict, kept()) == ("inconclusive", [])


async def test_an_edited_game_and_an_outside_server_are_not_kept(audit, kept, tmp_path):
    await audit()
    entry = AuditCache().place_of(SCENARIO, True).read()
    game = write_game(tmp_path / "game", "<p>first")
    place = AuditCache().place_of(prepare_scenario(game, "pure-vision"), True)
    (game / "index.html").write_text("<p>second")
    place.write(entry)
    assert len(kept()) == 1
    served = write_game(tmp_path / "served", "<p>", server={"port": 8123})
    assert AuditCache().place_of(prepare_scenario(served, "pure-vision"), True) is None


def test_the_command_says_what_it_reused(tmp_path):
    command = "audit", "text/wordle", "--track", "pure-vision", "--quick", "--out", tmp_path
    said = [fogbox(*command, *more).stdout for more in ([], [], ["--fresh"])]
    assert ["were reused from" in each for each in said] == [False, True, False]


def test_a_suite_reuses_the_cache_but_no_audit_of_the_first_release(tmp_path):
    suite = tmp_path / "suite.yaml"
    suite.write_text("{games: [text/wordle], tracks: [pure-vision], agents: [random], seeds: 1}")
    out = tmp_path / "out"
    assert evaluate(suite, out, backend="bubblewrap").audits_reused == 0
    [file] = out.glob("audits/*/audit.json")
    today = json.loads(file.read_text())
    [released] = (ROOT / "tests/stored/release-0.1/results").glob("audits/*/audit.json")
    old = {name: today[name] for name in json.loads(released.read_text())} | {"verdict": "leak"}

    file.write_text(json.dumps(old | {"open_draws": 0}))
    assert evaluate(suite, out, dry_run=True).audited == 1
    file.write_text(json.dumps(old))
    assert evaluate(suite, out, dry_run=True).audited == 0
    assert evaluate(suite, out, backend="bubblewrap").audits_reused == 1
    assert list(read_results(out).audits.values()) == ["clean"]
    [aside] = out.glob("audits/version-1/*/audit.json")
    assert json.loads(aside.read_text()) == old
