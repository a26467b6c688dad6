"""Folders in WebArena-Infinity's layout. `notes_app` is a small one of our own."""

import json
import shutil
from pathlib import Path

import pytest

from harness.agents.load import load_agent
from harness.base.errors import InputError
from harness.core.ports import Setup
from harness.games.catalog import GameFinder, find_game
from harness.games.infinity.scripts import OwnScripts
from harness.replay.replay import replay
from harness.runner.plan import Request, prepare
from harness.suite.packing import PackedSuite
from tests.browser.support import Played
from tests.games.test_tasks import expand

APP = Path(__file__).parent / "notes_app"
FIELD, ADD, PIN = (("click", {"x": 10, "y": y}) for y in (10, 30, 50))
WRITE = "fetch('/api/state', {method: 'PUT', body: JSON.stringify({pinned: [0], today: 0})})"
BESIDE = [
    "function-tasks.json",
    "function-tasks/a.py",
    "sanity_check_real.py",
    "APP_DESCRIPTION.md",
]


@pytest.fixture
def app(tmp_path):
    folder = shutil.copytree(APP, tmp_path / "apps/notes")
    for name in (*BESIDE, "results/run/result.json", "real-tasks.json.bak"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("the answer")
    return folder


async def play(host, app, task, calls, track="pure-vision"):
    (agent := app.parent / "agent.py").write_text(
        "from sandbox.sdk import games\nfor game in games():\n"
        f"    for tool, args in {calls!r}: game.call(tool, **args)"
    )
    plan = prepare(Request(game=f"{app}#{task}", track=track, agent=agent))
    run = await host.run(plan, app.parent / "runs")
    assert run.status == "completed", run.result.cause
    return run


def verdict(run):
    return list(run.truths())[-1].truth


async def test_a_task_is_judged_by_its_own_verifier_and_replays(host, app):
    run = await play(host, app, "task_e1", [PIN])
    assert (run.success, verdict(run)["message"]) == (True, "Pinned on 2026-03-07: [0]")
    assert (await replay(run, host.chromium)).identical
    typed = [FIELD, ("type", {"text": "eggs"}), ADD]
    assert (await play(host, app, "task_m1", typed)).success


async def test_a_verifier_that_raises_means_not_solved(host, app):
    run = await play(host, app, "task_m1", [])
    assert (run.success, verdict(run)["raised"]) == (False, True)
    assert "IndexError" in verdict(run)["message"]


async def test_the_page_cannot_read_verifiers_tasks_or_the_judged_state(host, app):
    game = Played(await find_game(f"{app}#task_e1").open(Setup(), host.chromium))
    paths = [*BESIDE, "real-tasks.json", "real-tasks.json.bak", "real-tasks/", "server.py"]
    paths += ["real-tasks/task_e1.py", "REAL-TASKS.JSON", "results/run/result.json", "api/state"]
    paths += ["api/..%2freal-tasks.json", "api/%2e%2e/real-tasks/task_e1.py", "js/", "js/app.js"]
    try:
        await game.reset()
        statuses = await game.js(f"Promise.all({paths}.map(async (p) => (await fetch(p)).status))")
        assert statuses == [404] * (len(paths) - 1) + [200]
        assert await game.js("(await fetch('/api/reset', {method: 'POST'})).status") == 404
    finally:
        await game.close()


@pytest.mark.parametrize("track", ["pure-vision", "dom-assisted", "code-exec"])
async def test_an_agent_cannot_write_the_state(host, app, track):
    markup = (
        f'<a href="javascript:{WRITE}">xxxx</a><img src=x onerror="{WRITE}">'
        f'<iframe srcdoc="<script>{WRITE}</script>"></iframe><b onclick="pin(\'0\');{WRITE}">x</b>'
    )
    calls = [FIELD, ("type", {"text": markup}), ADD, ("click", {"x": 10, "y": 245})]
    calls += [("evaluate", {"script": WRITE}), ("navigate", {"url": f"javascript:{WRITE}"})]
    run = await play(host, app, "task_e1", calls, track)
    assert (run.success, run.result.games[0].refused_calls) == (False, 2)


async def test_that_markup_would_win_if_it_ran(host, app):
    # A handler that is put together cannot be listed, so this app gets no policy.
    (app / "js/more.js").write_text("""const link = (code) => '<a onclick="' + code + '">';""")
    calls = [FIELD, ("type", {"text": f'<img src=x onerror="{WRITE}">'}), ADD]
    assert (await play(host, app, "task_e1", calls)).success


@pytest.mark.parametrize(
    "source",
    [
        "<a onclick=go()>",
        '`<a onclick="go(${n})">`',
        "'<a onclick=\"go(' + n + ')\">'",
        r'"<a onclick=\"go()\">"',
        '<a href="javascript:go()">',
        "a.setAttribute('onclick', code)",
    ],
)
def test_a_policy_never_breaks_an_apps_own_handlers(tmp_path, source):
    (tmp_path / "app.js").write_text(source)
    assert OwnScripts.of([tmp_path / "app.js"]).policy is None


def test_a_suite_takes_every_app_and_sends_it_to_workers(app, tmp_path):
    (tmp_path / "apps/manuals").mkdir()
    shutil.copytree(APP, tmp_path / "apps/gmail")
    suite = expand(tmp_path, ["apps/*"])
    labels = ["gmail#task_e1", "gmail#task_m1", "notes#task_e1", "notes#task_m1"]
    assert [cell.header.game.label for cell in suite.cells] == labels
    assert [f"{game.spec.start_time:%m-%d}" for game in suite.games] == ["02-24", "03-07"]
    unpacked = PackedSuite.pack(suite, with_games=True).unpack(tmp_path / "worker")
    assert unpacked.cells[1].plan.scenario.game.info.task == "task_m1"


def test_the_build_follows_verifiers_but_not_the_benchmarks_results(app):
    before = find_game(app).info.build_hash
    (app / "results/run/result.json").write_text("other")
    assert find_game(app).info.build_hash == before
    (app / "real-tasks/task_e1.py").write_text("")
    assert find_game(app).info.build_hash != before


def test_an_agents_folder_never_brings_an_app_along(app):
    (app.parent / "agent.yaml").write_text("command: [python, x.py]\nfiles: ['**/*.py', x.py]")
    (app.parent / "x.py").touch()
    assert list(load_agent(str(app.parent)).program.files) == ["x.py"]


TASK = {"id": "a", "instruction": "Go.", "verify": "real-tasks/task_e1.py"}


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        ("[", "not JSON"),
        ([], "at least 1 item"),
        ([TASK, {"id": "b"}], "entry 2: instruction: Field required"),
        ([TASK, TASK], "two tasks have the id 'a'"),
        ([TASK | {"verify": "../agent.py"}], "no .py file within"),
    ],
)
def test_a_bad_task_list_is_named(app, tasks, cause):
    (app.parent / "agent.py").touch()
    text = tasks if isinstance(tasks, str) else json.dumps(tasks)
    (app / "real-tasks.json").write_text(text, encoding="utf-8-sig")
    with pytest.raises(InputError, match=f"real-tasks.json: .*{cause}"):
        GameFinder(Path()).match(str(app))
