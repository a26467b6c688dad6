"""Every stock game can be won within the stock budget, at its easiest and its hardest."""

import re

import pytest

from harness.core.actions import Click, Press, Wait
from harness.manifest.load import load_manifest
from tests.games.table import STOCK, table_for

BUDGET = load_manifest("pure-vision").budgets.steps
EASIEST = {
    "maze": {"size": 4, "sight": 6},
    "maze3d": {"size": 3, "sight": 6},
    "memory": {"pairs": 3},
    "minesweeper": {"size": 6, "density": 8},
    "runner": {"obstacles": 5, "speed": 3, "lives": 1},
}
HARDEST = {
    "maze": {"size": 12, "sight": 1, "remember": False},
    "maze3d": {"size": 7, "sight": 1},
    "memory": {"pairs": 18, "spare_misses": 0},
    "minesweeper": {"size": 16, "density": 18},
    "runner": {"obstacles": 60, "speed": 6, "lives": 1},
}


def read_solution(text):
    """The calls that a reader of the text would make."""
    patterns = {
        r"hold (\w+) (\d+)": lambda key, ticks: Press(key=(key,), ticks=int(ticks)),
        r"wait (\d+)": lambda ticks: Wait(ticks=int(ticks)),
        r"(Arrow\w+)": lambda key: Press(key=(key,)),
        r"(right-click )?\((\d+), (\d+)\)": lambda right, x, y: Click(
            x=int(x), y=int(y), button="right" if right else "left"
        ),
    }
    for found in re.finditer("|".join(patterns), text):
        for pattern, action in patterns.items():
            if parts := re.fullmatch(pattern, found[0]):
                yield action(*parts.groups())


async def solution_of(table):
    return list(read_solution(await table.ports.oracle.solution()))


def assert_won(table):
    assert (table.status.done, table.status.success, table.status.score) == (True, True, 100)
    assert table.steps <= BUDGET
    assert table.scene.shown["score"] == 100
    assert table.events[-1] == {"kind": "score_changed", "score": 100}


@pytest.mark.parametrize("name", STOCK)
async def test_the_solution_wins_from_the_start_and_from_mid_game(chromium, name):
    async with table_for(name, chromium, sights=[]) as table:
        await table.deal(1, **HARDEST[name])
        await table.play(*await solution_of(table))
        assert_won(table)

        await table.deal(2, **EASIEST[name])
        await table.play((await solution_of(table))[0])
        await table.play(*await solution_of(table))
        assert_won(table)


@pytest.mark.sweep
@pytest.mark.parametrize("level", [EASIEST, {}, HARDEST], ids=["easiest", "default", "hardest"])
@pytest.mark.parametrize("name", STOCK)
async def test_the_solution_wins_on_many_seeds(chromium, name, level):
    async with table_for(name, chromium, sights=[]) as table:
        for root in range(10, 25):
            await table.deal(root, **level.get(name, {}))
            await table.play(*await solution_of(table))
            assert_won(table)


def middle(node):
    left, top, width, height = node.box
    return left + width // 2, top + height // 2


async def test_perfect_recall_wins_memory_from_the_dom_view_with_no_spare_miss(chromium):
    async with table_for("memory", chromium, sights=["screenshot", "dom"]) as table:
        await table.deal(3, pairs=6, spare_misses=0)
        unseen = [middle(node) for node in table.scene.dom if node.role == "button"]
        assert len(unseen) == 12
        waiting = {}

        async def turn(x, y):
            await table.play(Click(x=x, y=y))
            near = (
                n for n in table.scene.dom if max(abs(middle(n)[0] - x), abs(middle(n)[1] - y)) < 40
            )
            return " ".join(node.text for node in near).strip()

        while unseen:
            first = unseen.pop()
            picture = await turn(*first)
            if picture in waiting:
                await turn(*waiting.pop(picture))
                continue
            waiting[picture] = first
            second = unseen.pop()
            other = await turn(*second)
            if other not in waiting:
                waiting[other] = second
            elif other != picture:
                await turn(*second)
                await turn(*waiting.pop(other))
        assert_won(table)


async def test_memory_hides_a_missed_pair_again_and_ends_when_misses_run_out(chromium):
    async with table_for("memory", chromium, sights=["screenshot", "dom"]) as table:
        await table.deal(4, pairs=3, spare_misses=0)
        face_down = table.words()
        first, _, other, *_ = await solution_of(table)
        await table.play(first, other)
        assert {"red", "blue", "gold"} & set(table.words())
        await table.play(Wait(ticks=100))
        assert set(table.words()) <= set(face_down)
        await table.play(first, other, first, other)
        assert (table.status.done, table.status.success) == (True, False)


@pytest.mark.parametrize("root", [5, 6])
async def test_minesweeper_is_cleared_by_its_numbers_with_no_guess(chromium, root):
    size = 9

    def around(cell):
        return {
            other
            for other in range(size * size)
            if max(abs(other % size - cell % size), abs(other // size - cell // size)) == 1
        }

    async with table_for("minesweeper", chromium, sights=["screenshot", "dom"]) as table:
        await table.deal(root, size=size, density=18)
        cells = [node for node in table.scene.dom if node.role in ("box", "button")]
        places = [middle(node) for node in cells]
        safe, mines = {[node.text for node in cells].index("S")}, set()
        while safe and not table.status.done:
            x, y = places[safe.pop()]
            await table.play(Click(x=x, y=y))
            numbers = {int(cell): n for cell, n in (await table.revealed())["numbers"].items()}
            for cell, number in numbers.items():
                if len(covered := around(cell) - numbers.keys()) == number:
                    mines |= covered
            for cell, number in numbers.items():
                if len(around(cell) & mines) == number:
                    safe |= around(cell) - mines
            safe -= numbers.keys()
        assert_won(table)


async def test_a_flag_guards_a_cell_and_a_mine_loses(chromium):
    async with table_for("minesweeper", chromium, sights=["screenshot", "dom"]) as table:
        await table.deal(7)
        cells = [node for node in table.scene.dom if node.role in ("box", "button")]
        x, y = middle(cells[(await table.truth())["mines"][0]])
        await table.play(Click(x=x, y=y, button="right"), Click(x=x, y=y))
        assert not table.status.done
        await table.play(Click(x=x, y=y, button="right"), Click(x=x, y=y))
        assert (table.status.done, table.status.success) == (True, False)


async def test_the_runner_waits_to_start_then_jumps_higher_the_longer_the_key_is_held(chromium):
    async with table_for("runner", chromium, sights=[]) as table:
        heights = []
        for held in (4, 20):
            await table.deal(8, speed=3, lives=1)
            await table.play(Wait(ticks=600), Press(key=("ArrowRight",), ticks=1))
            await table.play(Press(key=("ArrowUp",), ticks=held), Wait(ticks=21 - held))
            runner = (await table.truth())["runner"]
            assert runner["x"] == 22 * 3
            heights.append(runner["y"])
        assert heights[0] < 22 < 56 < heights[1]
        await table.play(Wait(ticks=600))
        assert (table.status.done, table.status.success) == (True, False)


async def test_the_chest_is_shown_only_once_it_is_lit(chromium):
    async with table_for("maze", chromium, sights=[]) as table:
        await table.deal(9, sight=1)
        *approach, arrive, _ = await solution_of(table)
        await table.play(*approach)
        assert "chest" not in table.scene.shown
        assert await table.revealed() == {"chest": None}
        await table.play(arrive)
        chest = (await table.truth())["chest"]
        assert table.scene.shown["chest"] == (await table.revealed())["chest"] == chest
