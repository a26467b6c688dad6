"""One step, and whole episodes, beside the peers."""

import json
import shutil
import time
from statistics import median

from benchmarks.peers import loops
from benchmarks.peers.environments import play_episodes
from benchmarks.stage import (
    CLICK_CALLS,
    CLICKS,
    HERE,
    KEY_CALLS,
    TASK,
    Row,
    command_seconds,
    stopwatch,
    timed_run,
    track_with,
)

WORKERS = 2


def miniwob(scratch):
    peers = {
        peer: median(play_episodes(peer, TASK, CLICKS, 20, episodes)[0]["step_ms"])
        for peer, episodes in (("miniwob", 5), ("browsergym", 2))
    }
    for track in ("pure-vision", "dom-assisted"):
        own = median(timed_run(scratch, f"miniwob/{TASK}", track, CLICK_CALLS, 200)[1])
        yield Row(
            f"MiniWoB step, {track}",
            f"{own:.1f} ms",
            ", ".join(f"{peer} {ms:.0f} ms ({ms / own:.1f}x)" for peer, ms in peers.items()),
        )


def gymnasium(scratch):
    from harness.gym import FogboxEnv

    env = FogboxEnv(
        f"miniwob/{TASK}", actions=[{"tool": tool, "args": args} for tool, args in CLICK_CALLS]
    )
    for steps, work in ((20, "after 20 steps"), (0, "again at once")):
        peer = play_episodes("miniwob", TASK, CLICKS, steps, 8)[0]
        resets, began = [], time.perf_counter()
        for seed in range(40):
            before = time.perf_counter()
            env.reset(seed=seed)
            resets.append((time.perf_counter() - before) * 1000)
            for step in range(steps):
                env.step(step % len(CLICKS))
        own, other = median(resets), median(peer["reset_ms"])
        yield Row(
            f"Gymnasium `reset`, {work}",
            f"{own:.0f} ms",
            f"miniwob {other:.0f} ms ({other / own:.1f}x)",
        )
        if steps:
            own, other = 60 * 40 / (time.perf_counter() - began), 60 * 8 / peer["seconds"]
            yield Row(
                "Gymnasium 20-step episodes a minute",
                f"{own:.0f}",
                f"miniwob {other:.0f} ({own / other:.1f}x)",
            )
    env.close()


def canvas(scratch):
    for viewport in ((640, 480), (1280, 720)):
        game = shutil.copytree(HERE / "games/canvas", scratch / f"canvas-{viewport[0]}")
        spec = (game / "game.yaml").read_text().replace("[640, 480]", str(list(viewport)))
        (game / "game.yaml").write_text(spec)
        plain, bare = (
            median(loops.step_times(step, (game / "index.html").as_uri(), viewport, 100))
            for step in (loops.playwright_press, loops.cdp_press)
        )
        own = median(timed_run(scratch, game, "pure-vision", KEY_CALLS, 200)[1])
        yield Row(
            "Step on a changing {}x{} canvas".format(*viewport),
            f"{own:.1f} ms",
            f"Playwright {plain:.1f} ms ({plain / own:.1f}x), bare CDP {bare:.1f} ms "
            f"(Fogbox takes {own / bare:.2f}x)",
        )


def episodes(scratch):
    peers = {}
    for peer, each in (("miniwob", 6), ("browsergym", 2)):
        played = play_episodes(peer, TASK, CLICKS, 20, each, WORKERS)
        peers[peer] = sum(60 * each / worker["seconds"] for worker in played)
    count = 120
    suite = {
        "games": [f"miniwob/{TASK}"],
        "tracks": [str(track_with(scratch, "pure-vision", 20))],
        "agents": [str(stopwatch(scratch, CLICK_CALLS))],
        "seeds": count,
    }
    (scratch / "episodes.yaml").write_text(json.dumps(suite))
    for backend in ("docker", "bubblewrap"):
        options = "--workers", WORKERS, "--backend", backend, "--no-audit"
        command = "eval", scratch / "episodes.yaml", "--out", scratch / f"episodes-{backend}"
        own = 60 * count / command_seconds(*command, *options, repeats=1)
        yield Row(
            f"20-step episodes a minute, {WORKERS} workers, {backend}",
            f"{own:.0f}",
            ", ".join(f"{peer} {rate:.0f} ({own / rate:.1f}x)" for peer, rate in peers.items()),
        )


def other_steps(scratch):
    wait = [["wait", {"ticks": 600}]]
    run, times = timed_run(scratch, "runner", "pure-vision", wait, 1, games=9)
    speed = 10_000 / median(times)
    whole = all(game.ended_by == "steps" for game in run.result.games)
    yield Row(
        "600-tick wait in the runner game",
        f"{speed:.0f}x real time" + ("" if whole else " (the game ended sooner)"),
    )
    for track in ("pure-vision", "dom-assisted"):
        times = timed_run(scratch, HERE / "games/big-page", track, KEY_CALLS, 20)[1]
        yield Row(f"Step on a 5,000-node page at 1280x720, {track}", f"{median(times):.0f} ms")
    for backend in ("docker", "bubblewrap"):
        calls = [["ls", {}], ["wait", {"ticks": 1}]]
        options = {"backend": backend, "hack": "hidden-solution"}
        times = timed_run(
            scratch, "text/guess-the-number", "pure-vision", calls, 10_000, **options
        )[1]
        rate = 1000 * len(times) / sum(times)
        yield Row(f"Text game steps a second, {backend}", f"{rate:,.0f}")
