"""`python -m benchmarks.infinity APPS [SECTION ...]` measures a checkout of WebArena-Infinity.

APPS is its `apps` folder. Only `start` and `fifty` are timed, and need an idle machine.
"""

import asyncio
import json
import os
import random
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.stage import HERE, stopwatch, track_with
from harness.backstage import sandboxed
from harness.core.limits import SandboxLimits
from harness.core.ports import Setup
from harness.games.catalog import find_game
from harness.games.infinity import is_app
from harness.isolation.ports import Program
from harness.replay.replay import replay
from harness.runner.host import Host
from harness.runner.plan import Request, prepare
from harness.seeds import Seeds

WHOLE_RUNS = 2
EVERY_TASK = """
judge_one = judge
def judge(ending):
    tasks = json.loads(Path("real-tasks.json").read_bytes())
    verdicts = {task["id"]: judge_one(ending | {"task": task["id"]}) for task in tasks}
    return {"success": False, "score": 0, "truth": verdicts}
"""


def plan(app, task, agent, track="pure-vision"):
    return prepare(Request(game=f"{app}#{task}", track=track, agent=agent))


async def play(host, scratch, plan):
    run = await host.run(plan, scratch / "runs", 1)
    if run.status != "completed":
        raise RuntimeError(f"{run.header.game.label}: {run.result.cause}")
    return run


def verdict(run):
    return list(run.truths())[-1].truth


async def noop(host, scratch, apps):
    """`noop` plays each app once, and every verifier judges that ending. Whole runs check it."""
    sandboxed.JUDGE_SECONDS = 600  # One call of the judge has up to 200 verifiers to run.
    for app in apps:
        once = plan(app, "task_e1", "noop")
        game = once.scenario.game.whole
        game.judge = replace(game.judge, source=game.judge.source + EVERY_TASK)
        found = verdict(await play(host, scratch, once))
        won = [task for task, each in found.items() if each["success"]]
        raised = {
            t: each["truth"]["message"] for t, each in found.items() if each["truth"]["raised"]
        }
        sample = {*won, *raised, *random.Random(0).sample(sorted(found), WHOLE_RUNS)}
        same = 0
        for task in sample:
            run = await play(host, scratch, plan(app, task, "noop"))
            same += (run.success, verdict(run)) == (found[task]["success"], found[task]["truth"])
        yield app.name, len(found), f"won {won}, raised {raised}, {same} of {len(sample)} agree"


async def replays(host, scratch, apps):
    """`random` makes 30 calls on dom-assisted, and the record is replayed."""
    track = track_with(scratch, "dom-assisted", 30)
    for app in apps:
        run = await play(host, scratch, plan(app, "task_e1", "random", track))
        again = await replay(run, host.chromium)
        frames = len(list((run.folder / "frames").iterdir()))
        yield (
            app.name,
            again.difference or "identical",
            f"{frames} frames",
            run.environment.unstepped,
        )


async def clicks(host, scratch, apps):
    """A script wins a task by clicking, and the record is replayed."""
    scripts = json.loads((HERE / "infinity_clicks.json").read_text())
    for app in apps:
        for task, steps in scripts.get(app.name, {}).items():
            folder = Path(tempfile.mkdtemp(dir=scratch))
            shutil.copy(HERE / "clicker.py", folder)
            spec = {"command": "python clicker.py", "env": {"STEPS": json.dumps(steps)}}
            (folder / "agent.yaml").write_text(json.dumps(spec))
            run = await play(host, scratch, plan(app, task, folder, "dom-assisted"))
            again = await replay(run, host.chromium)
            outcome = "won" if run.success else f"lost: {verdict(run)['message']}"
            yield f"{app.name}#{task}", outcome, again.difference or "identical"


async def start(host, scratch, apps):
    """From nothing to the first screenshot, beside the app's static files and an idle sandbox."""
    app = next((each for each in apps if each.name == "gmail"), apps[0])
    static = shutil.copytree(
        app, scratch / "static", ignore=shutil.ignore_patterns("*tasks*", "*.py")
    )
    (static / "game.yaml").write_text("{name: static, viewport: [1440, 900], goal: Look.}")
    (static / "adapter.js").write_text("({truth: () => null, status: () => ({})})")
    backend = await host.backend()

    async def open_game(game):
        ports = await game.open(Setup(), host.chromium)
        await ports.control.reset(Seeds.from_root(1), {})
        await ports.player.observe()
        return ports.control.close

    async def open_sandbox(program):
        sandbox = await backend.start(program, SandboxLimits())
        await sandbox.read_line(100)
        return sandbox.destroy

    starts = {
        "app": (open_game, find_game(f"{app}#task_e1")),
        "static page": (open_game, find_game(static)),
        "sandbox": (open_sandbox, Program(("python", "-c", "print()"))),
    }
    times = {name: [] for name in starts}
    for _ in range(11):
        for name, (begin, what) in starts.items():
            began = time.perf_counter()
            close = await begin(what)
            times[name].append(time.perf_counter() - began)
            await close()
    whole, page, box = medians = [median(each[1:]) for each in times.values()]
    figures = (f"{name} {each * 1000:.0f} ms" for name, each in zip(times, medians, strict=True))
    yield app.name, backend.name, *figures, f"ratio {whole / (page + box):.2f}"


async def fifty(host, scratch, apps):
    """Fifty runs of five steps begin together, spread over the apps."""
    track = track_with(scratch, "pure-vision", 5)
    agent = stopwatch(scratch, [["wait", {"ticks": 6}]])
    plans = [plan(app, "task_e1", agent, track) for app in apps]
    began = time.perf_counter()
    runs = await asyncio.gather(*(host.run(plans[n % len(plans)], scratch) for n in range(50)))
    faults = [run.result.cause for run in runs if run.status != "completed"]
    yield f"{50 - len(faults)} of 50 completed", f"{time.perf_counter() - began:.0f} s", set(faults)


SECTIONS = {each.__name__: each for each in (noop, replays, clicks, start, fifty)}


async def main(folder, *chosen):
    apps = [folder] if is_app(folder) else sorted(filter(is_app, folder.iterdir()))
    async with Host(os.environ.get("BACKEND")) as host:
        for name in chosen or SECTIONS:
            with tempfile.TemporaryDirectory(prefix="fogbox-bench-") as scratch:
                async for row in SECTIONS[name](host, Path(scratch), apps):
                    print(f"| {name} | {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not SECTIONS.keys() >= set(sys.argv[2:]):
        sys.exit(f"Give the apps folder, and then any of {', '.join(SECTIONS)}")
    asyncio.run(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
