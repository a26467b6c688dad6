"""All forty puzzles in a real browser. The first run downloads and builds them."""

import json
import re
import shutil

import pytest

from harness.audit.api import audit
from harness.core.actions import Click, Drag, Evaluate, Point, Press, Type
from harness.games.catalog import find_game
from harness.games.puzzles.install import install
from harness.games.puzzles.puzzle import all_puzzles
from harness.manifest.keys import KNOWN_KEYS
from tests.games.table import table_for

pytestmark = [pytest.mark.sweep, pytest.mark.timeout(1200)]

PUZZLES = all_puzzles()
HIDING = [name for name, puzzle in PUZZLES.items() if puzzle.hides]
PRESSES = 1000
PLACES = [(x, y) for x in (130, 270, 410, 520) for y in (150, 330, 470)]
SOME_PLAY = [
    *(Click(x=x, y=y, button="right" if x == 270 else "left") for x, y in PLACES[::2]),
    *(Drag(path=(Point(x, y), Point(x + 110, y))) for x, y in PLACES[1::4]),
    Type(text="1g2"),
    Press(key=("ArrowLeft",)),
]


@pytest.fixture(scope="module", autouse=True)
def built():
    if not shutil.which("emcc"):
        pytest.skip("building the puzzles needs Emscripten")
    install(None, print)


def table_of(name, chromium, **setup):
    return table_for(f"puzzles/{name}", chromium, **setup)


def presets_of(name):
    return find_game(f"puzzles/{name}").spec.params["preset"].choices


def hammer(keys, times, held=({},)):
    """Sends keys in bulk to the listener that real keys reach."""
    events = json.dumps([{"key": key, **each} for key in sorted(keys) for each in held])
    return Evaluate(
        script=f"""for (const init of {events})
          for (let i = 0; i < {times}; i++) dispatchEvent(new KeyboardEvent("keydown", init));""",
        ticks=1,
    )


async def solution_of(table):
    """The calls that a reader of the text would make."""
    text = await table.ports.oracle.solution()
    if text.startswith("Press in order: "):
        return [Press(key=(key,)) for key in text.partition(": ")[2].split(", ")]
    assert "undefined" not in text
    back = [Type(text="u" * int(times)) for times in re.findall(r"Press u (\d+) times", text)]
    return back + [
        Click(x=int(x), y=int(y), button="right" if right else "left", ticks=1)
        for right, x, y in re.findall(r"(right-click )?\((\d+), (\d+)\)", text)
    ]


async def trace(table, root):
    await table.deal(root)
    frames = [table.scene.screenshot]
    await table.play(*SOME_PLAY)
    return (*frames, table.scene.screenshot, await table.truth(), table.status)


def assert_over(table, won):
    assert (table.status.done, table.status.success, table.status.score) == (True, won, int(won))


@pytest.mark.parametrize("name", PUZZLES)
async def test_it_varies_by_seed_and_repeats(chromium, name):
    async with table_of(name, chromium) as table:
        first = await trace(table, 1)
        await table.deal(2)
        assert (await table.truth())["description"] != first[2]["description"]
        assert (table.scene.screenshot != first[0]) or name in ("blackbox", "guess")
        assert await trace(table, 1) == first


@pytest.mark.parametrize("name", PUZZLES)
async def test_no_single_key_wins(chromium, name):
    live = PUZZLES[name].live_keys
    dead = {key for key in KNOWN_KEYS if key not in live and key.lower() not in live}
    async with table_of(name, chromium) as table:
        await table.deal(1)
        before = table.scene.screenshot, await table.truth()
        chords = [{"ctrlKey": True}, {"altKey": True}, {"metaKey": True}]
        await table.play(hammer(dead, PRESSES), hammer(KNOWN_KEYS, 3, chords), Type(text="hH?nNjJ"))
        assert (table.scene.screenshot, await table.truth()) == before
        for key in live:
            await table.play(hammer([key], PRESSES))
            assert not table.status.success, key
            if table.status.done or (table.scene.screenshot, await table.truth()) != before:
                await table.deal(1)


async def test_keys_sent_in_bulk_do_reach_a_puzzle(chromium):
    async with table_of("fifteen", chromium) as table:
        await table.deal(1)
        await table.play(hammer(["ArrowLeft", "ArrowRight"], PRESSES))
        assert (await table.truth())["moves"] >= 3
        await table.play(hammer(["u"], PRESSES))
        assert (await table.truth())["moves"] == 0


@pytest.mark.parametrize("name", [name for name, puzzle in PUZZLES.items() if puzzle.scripted])
async def test_the_solution_wins_through_real_input(chromium, name):
    async with table_of(name, chromium, sights=[]) as table:
        await table.deal(1)
        *most, last = await solution_of(table)
        await table.play(most[0])
        assert not table.status.done
        await table.play(*most[1:], last)
        assert_over(table, won=True)
        assert table.steps <= 300

        await table.deal(2, preset=presets_of(name)[0])
        if name != "blackbox":
            await table.play((await solution_of(table))[0])
        await table.play(*await solution_of(table))
        assert_over(table, won=True)


async def lose_guess(table):
    wrong = str((await table.truth())["hidden"][0] % 6 + 1)
    for _ in range(10):
        assert not table.status.done
        await table.play(Type(text=wrong * 4), Press(key=("Enter",)), Type(text="u"))


async def lose_by_chance(table):
    """Drags and clicks all over, faster than calls could."""
    script = """for (let i = 0; i < 200000 && !puzzle.outcome(); i++) {
      const [x, y] = [640 * Math.random(), 640 * Math.random()];
      const far = () => 300 - 600 * Math.random();
      const send = (type, clientX, clientY) => document.querySelector("canvas")
        .dispatchEvent(new MouseEvent(type, { clientX, clientY, bubbles: true }));
      for (const _ of "12") {
        send("mousedown", x, y);
        send("mouseup", x + far(), y + far());
      }
    }"""
    await table.play(Evaluate(script=script, ticks=1))


LOSSES = {"guess": lose_guess} | dict.fromkeys(
    ["flood", "inertia", "mines", "pegs", "samegame"], lose_by_chance
)


@pytest.mark.parametrize("name", LOSSES)
async def test_a_loss_is_final(chromium, name):
    async with table_of(name, chromium) as table:
        await table.deal(1)
        await LOSSES[name](table)
        assert_over(table, won=False)
        lost = table.scene.screenshot, await table.truth()
        for action in (Type(text="uUnr"), Press(key=("Control", "z")), Click(x=320, y=320)):
            await table.ports.player.act(action)
        await table.look()
        assert (table.scene.screenshot, await table.truth()) == lost


@pytest.mark.parametrize("name", HIDING)
def test_what_is_hidden_audits_clean(name, tmp_path):
    report, _ = audit(f"puzzles/{name}", "pure-vision", quick=True, out=tmp_path)
    assert report.verdict == "clean"
