"""What `eval` itself takes over a suite of 2,000 tasks, at the usual size and at ten times it."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import time

from benchmarks.stage import FOGBOX, Row, command_seconds
from harness.suite.folder import read_suite

TASKS, SEEDS = 2000, 5
_FROM_PYTHON = """import sys, time
from harness.suite.evaluate import evaluate
began = time.perf_counter()
evaluate(sys.argv[1], sys.argv[2], audit=False, dry_run=len(sys.argv) > 3)
print(time.perf_counter() - began)
"""


def _write_suite(folder, agents, address):
    (game := folder / "game").mkdir(parents=True)
    (game / "index.html").write_text("<p>Nothing to do.")
    (game / "adapter.js").write_text("({status: () => ({done: false, success: false, score: 0})})")
    tasks = {f"task-{n}": {"goal": f"Do thing {n}."} for n in range(TASKS)}
    spec = {"name": "many", "viewport": [64, 64], "score_range": [0, 1], "tasks": tasks}
    (game / "game.yaml").write_text(json.dumps(spec))
    settings = {"base_url": address, "price": {"input": 1, "output": 1}}
    models = [{"agent": f"model:openai-compatible/m{n}"} for n in range(agents - 1)]
    suite = {"games": "./game", "tracks": "pure-vision", "agents": ["noop", *models]}
    (folder / "suite.yaml").write_text(
        json.dumps(suite | {"seeds": SEEDS, "model_settings": settings})
    )
    return folder / "suite.yaml"


def _start(suite, out):
    """The seconds until the first run has begun, and its record."""
    command = [FOGBOX, "eval", suite, "--out", out, "--no-audit", "--workers", "1"]
    began = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not (file := next(out.glob("runs/*/*/run.json"), None)):
            if process.poll() is not None:
                raise RuntimeError("fogbox eval failed")
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        process.send_signal(signal.SIGINT)
    return seconds, json.loads(file.read_text())


def _finish(out, record):
    """Gives each run of the suite a copy of one record, as an agent's error."""
    shutil.rmtree(out / "runs")
    record["result"] = {"status": "agent_error", "success": False, "score": 0}
    file = read_suite(out)
    for cell in file.cells:
        header = cell.header.model_dump(mode="json")
        for slot in file.slots(cell):
            (folder := out / "runs" / cell.folder / f"{slot.name}-1").mkdir(parents=True)
            record["header"] = header | {"seed": str(slot.seed)}
            (folder / "run.json").write_text(json.dumps(record, indent=1))


def _both_ways(work, suite, out, *options):
    command = command_seconds("eval", suite, "--out", out, "--no-audit", *options, repeats=1)
    python = subprocess.check_output([sys.executable, "-c", _FROM_PYTHON, suite, out, *options])
    return Row(work, f"{command:.1f} s; from Python {float(python):.1f} s")


def _rows(folder, agents, address):
    size = f"{TASKS:,} tasks, {TASKS * SEEDS * agents:,} runs"
    suite, out = _write_suite(folder, agents, address), folder / "out"
    yield _both_ways(f"`eval --dry-run`, {size}", suite, out, "--dry-run")
    seconds, record = _start(suite, out)
    yield Row(f"`eval`, start to first run, {size}", f"{seconds:.1f} s")
    _finish(out, record)
    yield _both_ways(f"`eval` on a finished folder, {size}", suite, out)


def large_suite(scratch):
    # The models' address. No run gets as far as asking them.
    with socket.create_server(("127.0.0.1", 0)) as server:
        for agents in (1, 10):
            address = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
            yield from _rows(scratch / str(agents), agents, address)
