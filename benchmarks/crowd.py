"""Many browser episodes at once, each waiting on a slow model.

`python -m benchmarks.crowd COUNT` tries a smaller crowd.
"""

import asyncio
import json
import re
import sys
import tempfile
import time
import zlib
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil
from aiohttp import web
from aiohttp.test_utils import TestServer

from benchmarks.stage import FOGBOX, Row
from harness.board.results import read_results
from harness.isolation.docker import OWNER_LABEL
from harness.isolation.engine import connect
from harness.isolation.owner import Owner

# A run asks this often, and outlasts the start of all the others.
REQUESTS = 3
SECONDS_FOR_A_START = 0.45
# So many seeds are played again by two workers.
COMPARED = 60
# The last is a storage driver, which has a process for each container.
ENGINE = ("dockerd", "containerd", "fuse-overlayfs")


class SlowModel:
    """Waits twice, then clicks a button. Which one follows from all that it was shown."""

    def __init__(self, seconds):
        self.seconds = seconds
        self.waiting = 0

    async def answer(self, request):
        messages = (await request.json())["messages"]
        shown, name, args = json.dumps(messages), "wait", {"ticks": 1}
        if sum(each["role"] == "assistant" for each in messages) >= REQUESTS - 1:
            # In a few games the only button lies below the screen.
            name, args = "stop", {}
            if buttons := re.findall(r"\\n(e\d+) button", shown):
                name, args = "click", {"ref": buttons[zlib.crc32(shown.encode()) % len(buttons)]}
        self.waiting += 1
        try:
            await asyncio.sleep(self.seconds)
        finally:
            self.waiting -= 1
        call = {"id": "1", "function": {"name": name, "arguments": json.dumps(args)}}
        message = {"role": "assistant", "content": "", "tool_calls": [call]}
        return web.json_response({"choices": [{"message": message, "finish_reason": "stop"}]})


def _megabytes(processes):
    total = 0
    for each in processes:
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total / 2**20


def _engine():
    return [each for each in psutil.process_iter() if _name(each) in ENGINE]


def _name(process):
    with suppress(psutil.Error):
        return process.name()
    return ""


def _memory_by_part(pid, engine_before):
    """Proportional set sizes, so that what processes share counts once."""
    command = psutil.Process(pid)
    family, parts = [command, *command.children(recursive=True)], Counter()
    for each in family:
        is_python = each is command or _name(each).startswith("python")
        parts["harness" if is_python else "browsers"] += _megabytes([each])
    owners = {str(each.pid) for each in family}
    with closing(connect()) as api:
        for each in api.containers(filters={"label": OWNER_LABEL}):
            if Owner(*each["Labels"][OWNER_LABEL].split("-")).pid in owners:
                # The run may have ended meanwhile, which the engine reports as an OSError.
                with suppress(psutil.Error, OSError):
                    init = psutil.Process(api.inspect_container(each["Id"])["State"]["Pid"])
                    parts["agents"] += _megabytes([init, *init.children(recursive=True)])
                    parts["shims"] += _megabytes([init.parent()])
    parts["Docker's growth"] = max(0, _megabytes(_engine()) - engine_before)
    return parts


async def _start_eval(scratch, server, name, count, *options):
    settings = {"base_url": str(server.make_url("/v1"))}
    suite = {
        "games": ["miniwob/click-button"],
        "tracks": ["dom-assisted"],
        "agents": [{"agent": "model:openai-compatible/slow", "model_settings": settings}],
        "seeds": list(range(count)),
    }
    (file := scratch / f"{name}.yaml").write_text(json.dumps(suite))
    options = "--out", scratch / name, "--backend", "docker", "--no-audit", "--json", *options
    return await asyncio.create_subprocess_exec(FOGBOX, "eval", file, *options, stdout=-1)


def _scores(folder):
    attempts = read_results(folder).attempts
    return {each.seed: (each.success, each.score, each.steps) for each in attempts if each.counted}


async def _measure(scratch, count):
    model, app = SlowModel(max(20, count * SECONDS_FOR_A_START) / REQUESTS), web.Application()
    app.router.add_post("/v1/chat/completions", model.answer)
    seconds, peak, peak_after, measured, parts = model.seconds, 0, 0, 0, Counter()
    async with TestServer(app, host="127.0.0.1") as server:
        engine_before, began = _megabytes(_engine()), time.monotonic()
        command = await _start_eval(scratch, server, "crowd", count)
        output, due = asyncio.create_task(command.communicate()), began
        while not (await asyncio.wait([output], timeout=0.05))[0]:
            if model.waiting > peak:
                peak, peak_after = model.waiting, time.monotonic() - began
            # Reading the memory takes seconds, so it waits until the crowd has stopped growing.
            is_level = peak == count or time.monotonic() - began > peak_after + seconds / 3
            if is_level and (runs := model.waiting) >= measured and time.monotonic() > due:
                now = await asyncio.to_thread(_memory_by_part, command.pid, engine_before)
                measured, parts = max((measured, parts), (runs, now), key=lambda e: e[1].total())
                due = time.monotonic() + seconds / 3
        summary = json.loads(output.result()[0])
        model.seconds, compared = 0, min(count, COMPARED)
        await (await _start_eval(scratch, server, "two", compared, "--workers", "2")).communicate()
    crowded, two = _scores(scratch / "crowd"), _scores(scratch / "two")
    lost = count - summary["completed"] + summary["agent_errors"] + summary["undecided"]
    alike = sum(crowded.get(seed) == score for seed, score in two.items())
    shares = ", ".join(f"{part} {size / measured:.1f}" for part, size in parts.items())
    return [
        Row(
            f"{count} browser episodes, a model that takes {seconds:.0f} s, default workers",
            f"{peak} waiting at once after {peak_after:.0f} s; "
            f"{lost} lost, {summary['retries']} retried",
        ),
        Row(
            f"Their memory, with {measured} waiting",
            f"{parts.total() / 1024:.1f} GB; {parts.total() / measured:.0f} MB each ({shares})",
        ),
        Row(
            "Their scores beside those of `--workers 2`",
            f"{alike} of {compared} seeds alike, {sum(each[0] for each in two.values()):.0f} won",
        ),
    ]


def crowd(scratch, count=200):
    yield from asyncio.run(_measure(scratch, count))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="fogbox-bench-") as folder:
        for row in crowd(Path(folder), *map(int, sys.argv[1:])):
            print(f"| {' | '.join(row)} |")
