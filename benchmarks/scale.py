"""Records, boards, exports, rescoring, apps and puzzles, at the usual size and at ten times it."""

import json
import os
import shutil
from itertools import count, product
from pathlib import Path

import harness
from benchmarks.pairs import pair, viewed
from benchmarks.provider import provider
from benchmarks.stage import HERE, Row, stopwatch, timed_run, track_with
from harness.board.build import build_report
from harness.board.publish import render
from harness.board.results import read_results
from harness.export.export import export
from harness.games.catalog import find_game
from harness.replay.replay import replay_run
from harness.rescoring.rescore import rescore

AGENTS = 5
EXPORTS = {"runs": "runs.csv", "steps": "steps.csv", "chat": "chat.jsonl", "inspect": "logs"}
_numbers = count()


def _new(scratch):
    return scratch / f"out-{next(_numbers)}"


def _exports(scratch, what, folders, kinds):
    for kind in kinds:
        yield pair(
            f"`export --as {kind}`, {what}",
            folders,
            lambda at, k=kind: ("export", at, "--as", k, "--out", _new(scratch) / EXPORTS[k]),
            lambda at, k=kind: export(at, k, _new(scratch) / EXPORTS[k]),
        )


def _rescoring(scratch, what, folders):
    def in_python(folder):
        if left := rescore(folder, _new(scratch)).not_rescored:
            raise RuntimeError(left[0]["cause"])

    command = lambda at: ("rescore", at, "--out", _new(scratch))  # noqa: E731
    return pair(f"`rescore`, {what}", folders, command, in_python)


def _played(scratch, game, track, agent, **options):
    run = harness.run(game, track, agent, out=_new(scratch), seed=1, **options)
    if run.status != "completed":
        raise RuntimeError(f"{game}: {run.result.cause}")
    return run


def _talker(scratch, keep):
    (folder := scratch / keep).mkdir()
    shutil.copy(HERE / "talker.py", folder)
    spec = {"command": "python talker.py", "env": {"KEEP": keep}}
    (folder / "agent.yaml").write_text(json.dumps(spec))
    return {"agent": folder, "model": "openai-compatible/m"}


def model_records(scratch):
    """A model is asked before each step in the maze."""
    agents = {
        "a sliding window": _talker(scratch, "window"),
        "an agent that drops old images": _talker(scratch, "text"),
        "the stock agent": {"agent": "model:openai-compatible/m"},
    }
    tracks = [track_with(scratch, "pure-vision", steps) for steps in (30, 300)]
    for name, agent in agents.items():
        with provider() as url:
            settings = {"model_settings": {"base_url": url}}
            runs = [_played(scratch, "maze", track, **agent, **settings) for track in tracks]
        sizes = [sum(f.stat().st_size for f in run.folder.glob("*.jsonl")) / 1e6 for run in runs]
        yield Row(f"Logs of {name}, 30 and 300 steps", "{:.2f} MB, {:.2f} MB".format(*sizes))
    what, folders = "the stock agent's 30 and 300 steps", [run.folder for run in runs]
    yield pair(
        f"`transcript --model --json`, {what}",
        runs,
        lambda run: ("transcript", run.folder, "--model", "--json"),
        lambda run: sum(1 for _ in run.log("model")),
    )
    yield pair(f"`replay`, {what}", runs, lambda run: ("replay", run.folder), replay_run)
    yield from _exports(scratch, what, folders, EXPORTS)
    yield pair(
        f"`view`, start to the run's page, {what}",
        folders,
        python=lambda at: viewed(at, "", b"press Arrow"),
    )


def _copy(run, folder, file):
    shutil.copytree(run.folder, folder, copy_function=os.link)
    (folder / "run.json").unlink()
    (folder / "run.json").write_text(json.dumps(file, indent=1))


def _results(scratch, run, tasks):
    """One real record, copied as each agent on each task of ten apps."""
    file, folder = json.loads((run.folder / "run.json").read_text()), _new(scratch)
    for number, (task, agent) in enumerate(product(range(tasks), range(AGENTS))):
        game = {"name": f"app-{task % 10}", "task": f"task-{task}", "varies_by_seed": False}
        file["header"]["run_id"] = f"{number:032x}"
        file["header"]["agent"] |= {"name": f"agent-{agent}", "hash": f"sha256:{agent}"}
        file["header"]["game"] |= game
        won = (task * 37 + agent * task * 11) % 100 < 30 + 8 * agent
        for result in (file["result"], *file["result"]["games"]):
            result |= {"success": won, "score": float(won)}
        _copy(run, folder / str(number), file)
    return folder


def task_boards(scratch):
    run = timed_run(scratch, "text/wordle", "pure-vision", [["stop", {}]], 1)[0]
    folders = [_results(scratch, run, tasks) for tasks in (200, 2000)]
    what = f"{AGENTS} agents on 200 and 2,000 tasks"
    yield pair(f"`board`, {what}", folders, lambda at: ("board", at))
    yield pair(f"`board --json`, {what}", folders, lambda at: ("board", at, "--json"))
    yield pair(
        f"`board --html`, {what}",
        folders,
        lambda at: ("board", at, "--html", "-"),
        lambda at: render(build_report(read_results(at)), "html"),
    )
    yield pair(
        f"`view`, start to the board, {what}",
        folders,
        python=lambda at: viewed(at, "boards", b"task-199"),
    )
    yield from _exports(scratch, what, folders, ("runs", "steps", "inspect"))


def rescoring(scratch):
    """One run of five steps, copied under the names of many agents."""
    calls = [["click", {"x": 40, "y": 65}]]
    run = timed_run(scratch, "miniwob/enter-text", "pure-vision", calls, 5)[0]
    file, folders = json.loads((run.folder / "run.json").read_text()), []
    for runs in (10, 100):
        folders.append(folder := _new(scratch))
        for number in range(runs):
            file["header"]["agent"]["name"] = f"agent-{number}"
            _copy(run, folder / str(number), file)
    yield _rescoring(scratch, "10 and 100 MiniWoB runs", folders)


def _with_tasks_times(app, folder, times):
    """Each further task has a verifier's file of its own, as the app's have."""
    shutil.copytree(app, folder)
    tasks = json.loads((folder / "real-tasks.json").read_text())
    for number, task in product(range(1, times), list(tasks)):
        verify = task["verify"].replace(".py", f"_{number}.py")
        shutil.copy(folder / task["verify"], folder / verify)
        tasks.append(task | {"id": f"{task['id']}_{number}", "verify": verify})
    (folder / "real-tasks.json").write_text(json.dumps(tasks))
    return folder


def apps(scratch):
    if not (checkout := os.environ.get("INFINITY_APPS")):
        yield Row("An app with ten times its tasks", "not run: INFINITY_APPS is not set")
        return
    gmail = Path(checkout, "gmail")
    folders = [_with_tasks_times(gmail, _new(scratch) / "gmail", times) for times in (1, 10)]
    what = "the mail app with {} and {} tasks".format(
        *(len(find_game(each).info.tasks) for each in folders)
    )
    yield pair(f"`games show`, {what}", folders, lambda at: ("games", "show", at), find_game)
    # The first run may have to build the server's image.
    _played(scratch, f"{gmail}#task_e1", "pure-vision", "noop")
    options = "--track", "pure-vision", "--agent", "noop", "--out", scratch / "runs"
    yield pair(
        f"`run` of one task, start to verdict, {what}",
        [f"{each}#task_e1" for each in folders],
        lambda game: ("run", game, *options),
        lambda game: _played(scratch, game, "pure-vision", "noop"),
    )


def puzzles(scratch):
    try:
        find_game("puzzles/net")
    except harness.InputError:
        yield Row("Puzzles", "not run: they need `fogbox games install puzzles`")
        return
    agent = stopwatch(scratch, [["click", {"x": 320, "y": 320}]])

    def row(work, inputs):
        def command(each):
            options = "--track", each[0], "--param", f"preset={each[1]}", "--out", scratch / "runs"
            return "run", "puzzles/net", "--agent", agent, "--seed", 1, *options

        def in_python(each):
            _played(scratch, "puzzles/net", each[0], agent, params={"preset": each[1]})

        return pair(work, inputs, command, in_python)

    short, long = (track_with(scratch, "pure-vision", steps) for steps in (30, 300))
    yield row("`run puzzles/net`, 30 and 300 steps", [(short, "5x5"), (long, "5x5")])
    yield row("`run puzzles/net`, 25 and 143 tiles", [(short, "5x5"), (short, "13x11")])


SECTIONS = model_records, task_boards, rescoring, apps, puzzles
