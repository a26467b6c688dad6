"""Plays MiniWoB episodes in a peer, at its fastest settings, inside that peer's own environment.

Usage: episodes.py miniwob|browsergym CHROMIUM PAGES TASK CLICKS STEPS EPISODES

BrowserGym also takes a page's address as TASK, and then scrolls: each of CLICKS is x, y and dy.
"""

import itertools
import json
import os
import shutil
import sys
import time


def miniwob_peer(chromium, pages, task):
    os.environ["MINIWOB_CHROME_BINARY"] = chromium
    os.environ["MINIWOB_CHROMEDRIVER"] = shutil.which("chromedriver")
    import gymnasium
    import miniwob
    import numpy

    gymnasium.register_envs(miniwob)
    env = gymnasium.make(f"miniwob/{task}-v1", disable_env_checker=True).unwrapped
    return env, lambda x, y: env.create_action("CLICK_COORDS", coords=numpy.array([x, y], "f4"))


def browsergym_peer(chromium, pages, task):
    os.environ["MINIWOB_URL"] = f"file://{pages}/"
    import browsergym.miniwob  # noqa: F401
    import gymnasium
    from browsergym.core.action.highlevel import HighLevelActionSet
    from playwright.sync_api import BrowserType

    # Its chat window takes no launch options, so the browser is chosen here for both.
    launch = BrowserType.launch
    # An app may ask for fonts from elsewhere, which no peer gets.
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    BrowserType.launch = lambda self, args=(), **options: launch(
        self, executable_path=chromium, args=[*(args or ()), offline], **options
    )
    is_page = task.startswith("http:")
    page = {"task_kwargs": {"start_url": task}, "viewport": {"width": 1280, "height": 720}}
    env = gymnasium.make(
        "browsergym/openended" if is_page else f"browsergym/miniwob.{task}",
        **(page if is_page else {}),
        disable_env_checker=True,
        slow_mo=0,
        pre_observation_delay=0,
        action_mapping=HighLevelActionSet("coord").to_python_code,
    )
    if is_page:
        return env, lambda x, y, dy: f"mouse_move({x}, {y})\nscroll(0, {dy})"
    # Its coordinates are those of a screenshot that it enlarges.
    return env, lambda x, y: f"mouse_click({1.5 * x}, {1.5 * y})"


def main(peer, chromium, pages, task, clicks, steps, episodes):
    env, click = {"miniwob": miniwob_peer, "browsergym": browsergym_peer}[peer](
        chromium, pages, task
    )
    env.reset(seed=0)
    times, resets, began = [], [], time.perf_counter()
    for seed in range(int(episodes)):
        before = time.perf_counter()
        env.reset(seed=seed)
        resets.append((time.perf_counter() - before) * 1000)
        for place in itertools.islice(itertools.cycle(json.loads(clicks)), int(steps)):
            before = time.perf_counter()
            ended = env.step(click(*place))[2]
            times.append((time.perf_counter() - before) * 1000)
            if ended:
                sys.exit("the episode ended early")
    print(
        json.dumps({"step_ms": times, "reset_ms": resets, "seconds": time.perf_counter() - began})
    )
    env.close()


main(*sys.argv[1:])
