"""Memory of the harness and everything that it starts, early and late in a long job."""

import json
import subprocess
import time
from contextlib import suppress
from statistics import median

import psutil

from benchmarks.stage import CLICK_CALLS, FOGBOX, TASK, Row, stopwatch, track_with


def _megabytes(process):
    """Proportional set sizes, so that what Chromium's processes share counts once."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total / 2**20


def _watch(work, *args):
    samples = []
    with psutil.Popen([FOGBOX, *map(str, args)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            samples.append(_megabytes(process))
            time.sleep(1)
    if process.returncode:
        raise RuntimeError(f"fogbox {args[0]} failed")
    fifth = max(1, len(samples) // 5)
    early, late = median(samples[fifth : 2 * fifth]), median(samples[-fifth - 1 : -1])
    return Row(work, f"{early:.0f} MB early, {late:.0f} MB late")


def _suite(scratch, game, calls, steps, count):
    suite = {
        "games": [game],
        "tracks": [str(track_with(scratch, "pure-vision", steps))],
        "agents": [str(stopwatch(scratch, calls))],
        "seeds": count,
    }
    (scratch / "suite.yaml").write_text(json.dumps(suite))
    options = "--no-audit", "--backend", "bubblewrap"
    return "eval", scratch / "suite.yaml", "--out", scratch / f"memory-{count}", *options


def memory(scratch):
    game, agent = f"miniwob/{TASK}", stopwatch(scratch, CLICK_CALLS)
    options = "--track", track_with(scratch, "pure-vision", 10_000), "--out", scratch / "runs"
    yield _watch("Memory over one run of 10,000 steps", "run", game, "--agent", agent, *options)
    yield _watch("Memory over 1,000 browser episodes", *_suite(scratch, game, CLICK_CALLS, 2, 1000))


def long_suite(scratch):
    suite = _suite(scratch, "text/wordle", [["stop", {}]], 1, 10_000)
    yield _watch("Memory of `eval` over 10,000 text runs", *suite)
