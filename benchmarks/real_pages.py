"""A scroll step on pages that we did not write. INFINITY_APPS names WebArena-Infinity's `apps`."""

import os
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread
from unittest.mock import patch

from benchmarks.peers import loops
from benchmarks.peers.environments import play_episodes
from benchmarks.stage import Row, timed_run
from harness.games.infinity import folder

VIEWPORT = [1280, 720]
APPS = {"mail": "gmail", "issue tracker": "gitlab-plan-and-track"}
# Down a list and up again, so that each step shows another part of it.
WHEELS = [(700, 400, dy) for dy in (100,) * 4 + (-100,) * 4]
STEPS = 48


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def _served(app):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=app)) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def _own_step(scratch, app, track):
    calls = [["scroll", {"x": x, "y": y, "dx": 0, "dy": dy}] for x, y, dy in WHEELS]
    with patch.object(folder, "VIEWPORT", VIEWPORT):
        run, times = timed_run(scratch, f"{app}#task_e1", track, calls, STEPS)
    if len(list((run.folder / "frames").iterdir())) < 5:
        raise RuntimeError(f"{app.name} did not scroll")
    return median(times)


def real_pages(scratch):
    if not (apps := os.environ.get("INFINITY_APPS")):
        yield Row("Scroll step on a real app", "not run: INFINITY_APPS is not set")
        return
    for kind, name in APPS.items():
        app = Path(apps, name).resolve()
        with _served(app) as url:
            plain, listing, bare = (
                median(loops.step_times(step, url, VIEWPORT, STEPS, WHEELS))
                for step in (
                    loops.playwright_scroll,
                    loops.playwright_scroll_and_list,
                    loops.cdp_scroll,
                )
            )
            gym = median(play_episodes("browsergym", url, WHEELS, 8, 1)[0]["step_ms"])
        own = _own_step(scratch, app, "pure-vision")
        yield Row(
            f"Scroll step in the {kind} app, pure-vision",
            f"{own:.0f} ms",
            f"Playwright {plain:.0f} ms ({plain / own:.1f}x), bare CDP {bare:.0f} ms "
            f"(Fogbox takes {own / bare:.2f}x)",
        )
        for track in ("dom-assisted", "dom-labelled"):
            own = _own_step(scratch, app, track)
            yield Row(
                f"Scroll step in the {kind} app, {track}",
                f"{own:.0f} ms",
                f"Playwright with `aria_snapshot` {listing:.0f} ms ({listing / own:.1f}x), "
                f"BrowserGym {gym:.0f} ms ({gym / own:.1f}x)",
            )
