"""`fogbox games`, with `new`, `check` and `vendor`."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

import pytest

from harness.authoring.check import check_game
from harness.authoring.download import vendor_assets
from harness.authoring.scaffold import new_game
from harness.base.errors import InfraError, InputError
from harness.games.catalog import find_game
from harness.runner.plan import prepare_scenario
from tests.browser.support import write_game
from tests.games.table import STOCK, table_for
from tests.support import fogbox_json


@pytest.fixture
def vault(tmp_path):
    new_game(tmp_path / "vault")
    return tmp_path / "vault"


@pytest.fixture
def cdn(tmp_path):
    (tmp_path / "cdn").mkdir()
    (tmp_path / "cdn" / "lib.js").write_text("const LIBRARY = 'loaded';")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "cdn")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


async def check(folder, chromium, thinking=0):
    with patch("harness.authoring.check.THINKING_SECONDS", thinking):
        return await check_game(prepare_scenario(folder, "pure-vision"), chromium, 0, steps=4)


def test_the_list_has_every_family():
    names = {game["name"] for game in fogbox_json("games")["games"]}
    assert {*STOCK, "miniwob/click-button"} <= names
    assert fogbox_json("games", "show", "maze")["params"]["size"] == 7


def test_a_new_game_passes_its_check(tmp_path):
    assert len(fogbox_json("games", "new", tmp_path / "My Game")["files"]) == 3
    report = fogbox_json("games", "check", tmp_path / "My Game", "--steps", 8)
    assert [each["result"] for each in report["checks"]] == ["pass"] * 3


def test_new_adds_only_what_an_existing_game_lacks(tmp_path):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / "play.html").write_text("mine")
    (tmp_path / "adapter.js").write_text("mine too")
    assert new_game(tmp_path) == [tmp_path / "game.yaml"]
    assert "dist/play.html" in (tmp_path / "game.yaml").read_text()
    assert (tmp_path / "adapter.js").read_text() == "mine too"
    with pytest.raises(InputError, match="already exists"):
        new_game(tmp_path)


def test_a_game_that_does_not_load_is_a_finding(vault):
    edit(vault / "adapter.js", "hideCoin(", "hideTheCoin(")
    report = fogbox_json("games", "check", vault, status=1)
    assert "hideTheCoin" in report["checks"][0]["detail"]


async def test_truth_in_the_goal_fails(vault, chromium):
    edit(vault / "adapter.js", "  truth:", "  goal: () => `Try door ${coin + 1}.`,\n  truth:")
    secrecy = (await check(vault, chromium)).checks[2]
    assert secrecy.result == "fail"
    assert "$.goal" in secrecy.detail


async def test_a_game_that_ignores_the_secret_is_untested_not_passed(vault, chromium):
    edit(vault / "adapter.js", "hideCoin(secretRandom)", "hideCoin(Math.random)")
    assert [each.result for each in (await check(vault, chromium)).checks] == [
        "pass",
        "pass",
        "untested",
    ]


async def test_a_game_that_does_not_repeat_fails(vault, chromium):
    edit(vault / "adapter.js", "({ coin, opened })", "URL.createObjectURL(new Blob())")
    repeats = (await check(vault, chromium)).checks[1]
    assert repeats.result == "fail"
    assert "$.truth differs at step 0" in repeats.detail


@pytest.mark.sweep
async def test_a_game_that_depends_on_thinking_time_fails(tmp_path, chromium):
    # A frame of another origin has real time. It answers only after a pause between two calls.
    inner = "onmessage = (e) => { if (Date.now() - at > 4500) e.source.postMessage(1, '*'); at = Date.now() }"  # noqa: E501
    body = f"""<iframe id=f src="data:text/html,<script>let at; {inner}</script>"></iframe><script>
      onmessage = () => log[0] = 1; setInterval(() => frames[0].postMessage(0, "*"), 10)</script>"""
    write_game(tmp_path, body, tools=["wait"])
    assert "how long the agent thinks" in (await check(tmp_path, chromium, 5)).checks[1].detail


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("<script>setInterval(() => log.push(1), 50)</script>", [True, True]),
        ("<script>onkeydown = () => log.push(Date.now())</script>", [False, False]),
    ],
)
async def test_idle_seeds_and_idle_calls_are_noted(tmp_path, chromium, body, found):
    notes = " ".join(
        (await check(write_game(tmp_path, body, tools=["press", "wait"]), chromium)).notes
    )
    assert ["The seed changes nothing" in notes, "never moved the game" in notes] == found


async def test_an_outside_asset_is_blocked_until_it_is_vendored(vault, cdn, chromium):
    url = f"{cdn}/lib.js"
    edit(vault / "index.html", "<script>", f'<script src="{url}"></script><script>')
    edit(vault / "adapter.js", "({ coin, opened })", "typeof LIBRARY")
    assert any(url in note for note in (await check(vault, chromium)).notes)

    edit(vault / "game.yaml", "adapter:", f'vendor: ["{url}"]\nadapter:')
    with pytest.raises(InputError, match="fogbox games vendor"):
        find_game(vault)
    assert list(fogbox_json("games", "vendor", vault)["files"]) == [url]
    assert list(vendor_assets(vault)) == []

    (vault.parent / "cdn" / "lib.js").unlink()
    async with table_for(vault, chromium) as table:
        await table.deal(1)
        assert await table.truth() == "string"


def test_a_failed_download_names_its_address_and_leaves_nothing(vault, cdn):
    edit(vault / "game.yaml", "adapter:", f'vendor: ["{cdn}/gone.js"]\nadapter:')
    with pytest.raises(InfraError, match=r"gone\.js.*404"):
        list(vendor_assets(vault))
    assert not (vault / "vendor").exists()
