"""A game's `tasks`, `GAME#TASK`, and tasks in suites and records."""

import json

import pytest

from harness.base.errors import InputError
from harness.games.catalog import find_game
from harness.replay.replay import replay
from harness.runner.plan import Request, prepare, prepare_scenario
from harness.suite.expand import load_suite
from tests.support import fogbox_json

SPEC = """\
name: shop
viewport: [100, 100]
goal: Look around.
params: {item: {default: none}, size: {default: 1}}
tasks:
  Buy-Lamp: {goal: Buy one lamp., params: {item: lamp}}
  buy-desk: {goal: Buy one desk., params: {item: desk}}
  browse: {}
"""
ADAPTER = """({
  reset({params}) { window.given = params },
  truth: () => given,
  status: () => ({done: false, success: false, score: 0}),
})"""
ANSWERS = """\
from sandbox.sdk import games
for number, game in enumerate(games()):
    if number == 0:
        game.call("stop", answer="x" * 2001)
        game.call("stop", answer=game.goal)
"""


def write_shop(folder, spec=SPEC):
    folder.mkdir(exist_ok=True)
    for name, text in {"game.yaml": spec, "adapter.js": ADAPTER, "index.html": "Shop"}.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def shop(tmp_path):
    return write_shop(tmp_path / "shop")


def expand(tmp_path, games):
    suite = {"games": games, "tracks": ["pure-vision"], "agents": ["noop"], "seeds": 1}
    (tmp_path / "suite.yaml").write_text(json.dumps(suite))
    return load_suite(tmp_path / "suite.yaml", tmp_path / "out")


async def test_a_task_sets_goal_and_params_and_is_recorded_with_the_answer(shop, host, tmp_path):
    (agent := tmp_path / "agent.py").write_text(ANSWERS)
    request = Request(game=f"{shop}#buy-lamp", track="pure-vision", agent=agent, games=2)
    run = await host.run(prepare(request), tmp_path / "runs")
    assert (run.header.game.task, run.header.game.params) == ("Buy-Lamp", {"size": 1})
    assert next(run.truths()).truth == {"item": "lamp", "size": 1}
    played = [(game.answer, game.refused_calls) for game in run.result.games]
    assert played == [("Buy one lamp.", 1), (None, 0)]
    assert (await replay(run, host.chromium)).identical
    assert (await replay(run, host.chromium, find_game(shop))).identical


@pytest.mark.parametrize(
    ("suffix", "params", "cause"),
    [
        ("", {}, "has 3 tasks; name one, as in .*shop#buy-lamp"),
        ("#", {}, "has no task ''"),
        ("#buy-lam", {}, "did you mean buy-lamp"),
        ("#buy-lamp", {"item": "desk"}, "`item` is set by the task shop#Buy-Lamp"),
    ],
)
def test_a_run_needs_one_task_as_it_is_listed(shop, suffix, params, cause):
    with pytest.raises(InputError, match=cause):
        prepare_scenario(f"{shop}{suffix}", "pure-vision", params)


def test_a_game_without_tasks_says_so():
    with pytest.raises(InputError, match="maze has no tasks"):
        find_game("maze#one")


def test_a_folder_may_have_a_number_sign_in_its_name(tmp_path):
    folder = write_shop(tmp_path / "c#")
    assert find_game(str(folder)).info.task is None
    assert find_game(f"{folder}#browse").info.task == "browse"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("BROWSE: {}", "differ only in letter case"),
        ("a/b: {}", "a name has up to 100"),
        ("x: {params: {itme: lamp}}", r"game.yaml:9: tasks.x.params: .*did you mean item"),
        ("x: {solution: ../x.py}", "no .py file within the game's folder"),
    ],
)
def test_a_bad_task_is_named(tmp_path, entry, cause):
    (tmp_path / "x.py").touch()
    with pytest.raises(InputError, match=cause):
        find_game(write_shop(tmp_path / "shop", f"{SPEC}  {entry}\n"))


def test_a_solution_is_never_served(tmp_path):
    shop = write_shop(tmp_path / "shop", f"{SPEC}  x: {{solution: solve.py}}\n")
    (shop / "solve.py").touch()
    assert find_game(shop).site.find("/solve.py") is None


@pytest.mark.parametrize(
    ("games", "tasks"),
    [
        (["./shop"], ["Buy-Lamp", "buy-desk", "browse"]),
        (["./sh*#BUY-*", "./shop#buy-desk"], ["Buy-Lamp", "buy-desk"]),
        (["./shop#browse", "maze"], ["browse", None]),
    ],
)
def test_suites_take_patterns_and_audit_an_app_once(shop, tmp_path, games, tasks):
    cells = expand(tmp_path, games).cells
    assert [cell.header.game.task for cell in cells] == tasks
    assert len({cell.audit for cell in cells if cell.header.game.task}) == 1


@pytest.mark.parametrize(
    ("pattern", "cause"), [("./shop#sell-*", "matches no task"), ("./shop#brows", "did you mean")]
)
def test_a_pattern_that_matches_no_task_is_refused(shop, tmp_path, pattern, cause):
    with pytest.raises(InputError, match=cause):
        expand(tmp_path, [pattern])


def test_two_thousand_tasks_share_one_loaded_game(tmp_path):
    tasks = "".join(f"  t{n}: {{goal: Buy {n}., params: {{size: {n}}}}}\n" for n in range(2000))
    write_shop(tmp_path / "shop", SPEC + tasks)
    suite = expand(tmp_path, [f"./shop#t{n}" for n in range(2000)])
    assert (len(suite.cells), len(suite.games)) == (2000, 1)


def test_show_lists_the_tasks(shop):
    assert fogbox_json("games", "show", shop)["tasks"]["buy-desk"] == "Buy one desk."


def test_check_plays_nothing_and_the_solution_against_each_task(tmp_path):
    tasks = "tasks:\n" + "".join(
        f"  {name}: {{params: {{need: {need}}}, solution: solve.py}}\n"
        for name, need in {"fair": 1, "free": 0, "hard": 2}.items()
    )
    shop = write_shop(
        tmp_path / "shop", f"name: a\nviewport: [50, 50]\ngoal: Go.\n{tasks}  x: {{}}"
    )
    (shop / "index.html").write_text("<script>clicks = 0; onclick = () => clicks++</script>")
    (shop / "adapter.js").write_text(
        ADAPTER.replace("success: false", "success: clicks >= given.need")
    )
    (shop / "solve.py").write_text(
        "from sandbox.sdk import games\nfor game in games(): game.call('click', x=1, y=1)"
    )
    options = "--steps=1", "--track=pure-vision", "--backend=bubblewrap"
    found = fogbox_json("games", "check", shop, *options, status=1)
    assert [(each["result"], each["detail"].split(" in ")[0]) for each in found["checks"][3:]] == [
        *[("pass", "fair: lost"), ("pass", "fair: won")],
        *[("fail", "free: won"), ("pass", "free: won")],
        *[("pass", "hard: lost"), ("fail", "hard: lost")],
    ]
