"""An agent that repeats the calls in CALLS and logs each step's milliseconds, timed from inside."""

import itertools
import json
import os
import time

from sandbox.sdk import games

calls = itertools.cycle(json.loads(os.environ["CALLS"]))
for game in games():
    times = []
    while not game.over:
        tool, args = next(calls)
        began = time.perf_counter()
        game.call(tool, **args)
        if "screenshot" in game.observation:
            game.screenshot  # noqa: B018 - the peers decode theirs too
        times.append(round((time.perf_counter() - began) * 1000, 3))
        if not game.accepted:
            raise SystemExit(f"{tool} was refused")
    print(json.dumps(times))
