"""What the benchmarks share: a timed agent in a real sandbox, timed commands, and result rows."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import harness

HERE = Path(__file__).parent
FOGBOX = Path(sys.executable).with_name("fogbox")
TASK = "enter-text"
# In and out of the text field, so that each click changes the page and none ends it.
CLICKS = [(40, 65), (140, 180)]
CLICK_CALLS = [["click", {"x": x, "y": y}] for x, y in CLICKS]
KEY_CALLS = [["press", {"key": "a"}]]


class Row(NamedTuple):
    work: str
    fogbox: str
    others: str = ""


def stopwatch(scratch, calls):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copy(HERE / "stopwatch.py", folder)
    spec = {
        "name": "stopwatch",
        "command": "python stopwatch.py",
        "env": {"CALLS": json.dumps(calls)},
    }
    (folder / "agent.yaml").write_text(json.dumps(spec))
    return folder / "agent.yaml"


def track_with(scratch, track, steps):
    path = scratch / f"{track}-{steps}.yaml"
    path.write_text(json.dumps({"extends": track, "budgets": {"steps": steps}}))
    return path


def timed_run(scratch, game, track, calls, steps, backend="docker", **options):
    """The run, and the milliseconds of its steps as the agent saw them."""
    track, agent = track_with(scratch, track, steps), stopwatch(scratch, calls)
    run = harness.run(game, track, agent, backend=backend, out=scratch / "runs", seed=1, **options)
    if run.status != "completed":
        raise RuntimeError(f"{game}: {run.result.cause}")
    lines = (run.folder / "agent.log").read_text().splitlines()
    return run, [ms for line in lines for ms in json.loads(line)]


def command_seconds(*args, repeats=3, **options):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        done = subprocess.run([FOGBOX, *map(str, args)], capture_output=True, **options)
        times.append(time.perf_counter() - began)
        if done.returncode > 1:
            raise RuntimeError(f"fogbox {args[0]}: {done.stderr.decode()[-500:]}")
    return median(times)
