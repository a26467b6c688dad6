"""Each command from a cold start, on small and on ten times larger inputs."""

import json
import shutil
import time

from benchmarks.pairs import viewed
from benchmarks.stage import Row, command_seconds, stopwatch, timed_run, track_with

MANY_RUNS = 10_000


def _row(work, seconds):
    return Row(work, f"{seconds:.2f} s")


def start_up(scratch):
    yield _row("`fogbox --help`", command_seconds("--help", repeats=5))
    agent = stopwatch(scratch, [["press", {"key": "ArrowUp"}]])
    one_step = "run", "maze", "--track", track_with(scratch, "pure-vision", 1), "--agent", agent
    for backend in ("docker", "bubblewrap"):
        seconds = command_seconds(*one_step, "--backend", backend, repeats=5, cwd=scratch)
        yield _row(f"One-step `run` from cold, {backend}", seconds)
    for command in ("games", "doctor", "clean", "probe", "review pure-vision"):
        yield _row(f"`{command}`", command_seconds(*command.split(), repeats=1))


def audit(scratch):
    command = "audit", "maze", "--track", "pure-vision", "--fresh"
    yield _row("`audit maze`", command_seconds(*command, repeats=1, cwd=scratch))


def records(scratch):
    calls = [["press", {"key": key}] for key in ("ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft")]
    runs = [timed_run(scratch, "maze", "pure-vision", calls, steps)[0] for steps in (100, 1000)]
    for command in ("transcript", "replay", "export"):
        small, large = (command_seconds(command, r.folder, repeats=1, cwd=scratch) for r in runs)
        yield Row(f"`{command}`, 100 and 1,000 steps", f"{small:.2f} s, {large:.2f} s")
    small, large = (
        command_seconds("rescore", run.folder, "--out", scratch / run.header.run_id, repeats=1)
        for run in runs
    )
    yield Row("`rescore`, 100 and 1,000 steps", f"{small:.2f} s, {large:.2f} s")
    patch = {"type": "STATE_DELTA", "delta": [{"op": "replace", "path": "/a/7", "value": 1}]}
    ends = [
        {"type": f"RUN_{end}", "threadId": "t", "runId": "r"} for end in ("STARTED", "FINISHED")
    ]
    snapshot = {"type": "STATE_SNAPSHOT", "snapshot": {"a": [0] * 12_000}}
    (scratch / "limit.json").write_text(json.dumps([ends[0], snapshot, *[patch] * 2500, ends[1]]))
    yield _row(
        "`check`, 2,500 patches to a large state",
        command_seconds("check", scratch / "limit.json"),
    )
    text = {"type": "string", "description": "A CSS selector for the element."}
    schema = {"type": "object", "properties": {f"field{n}": text for n in range(8)}}
    times = []
    for count in (30, 300):
        tools = [
            {"name": f"t{n}", "description": "Click.", "inputSchema": schema} for n in range(count)
        ]
        (scratch / "tools.json").write_text(json.dumps({"tools": tools}))
        times.append(command_seconds("review", scratch / "tools.json"))
    yield Row("`review`, 30 and 300 tools", "{:.2f} s, {:.2f} s".format(*times))


def boards(scratch):
    """One real record, copied as 10 agents on 10 games with 100 seeds."""
    run = timed_run(scratch, "text/wordle", "pure-vision", [["stop", {}]], 1)[0]
    file, folder = json.loads((run.folder / "run.json").read_text()), scratch / "many"
    for number in range(MANY_RUNS):
        agent, game, seed = number % 10, number // 10 % 10, number // 100
        file["header"] |= {"run_id": f"{number:032x}", "seed": str(seed)}
        file["header"]["agent"] |= {"name": f"agent-{agent}", "hash": f"sha256:{agent}"}
        file["header"]["game"] |= {"name": f"game-{game}", "build_hash": str(game)}
        won = (seed * 37 + game * 11) % 100 < 30 + 5 * agent
        for result in (file["result"], *file["result"]["games"]):
            result |= {"success": won, "score": float(won)}
        (folder / str(number)).mkdir(parents=True)
        (folder / str(number) / "run.json").write_text(json.dumps(file, indent=1))
        for name in ("manifest.json", "transcript.jsonl", "truth.jsonl"):
            (folder / str(number) / name).hardlink_to(run.folder / name)
    yield _row(f"`board`, {MANY_RUNS:,} runs", command_seconds("board", folder))
    for kind, name in (("runs", "runs.parquet"), ("steps", "steps.csv"), ("inspect", "logs")):
        command = "export", folder, "--as", kind, "--out", scratch / name
        seconds = command_seconds(*command, repeats=1)
        yield _row(f"`export --as {kind}`, {MANY_RUNS:,} runs", seconds)
    began = time.perf_counter()
    viewed(folder, "", b"agent-9")
    seconds = time.perf_counter() - began
    yield _row(f"`view`, start to first page, {MANY_RUNS:,} runs", seconds)
    shutil.rmtree(folder)
