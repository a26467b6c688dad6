"""An agent that clicks through STEPS: each is a text on screen, or a point."""

import json
import os

from sandbox.sdk import games

for game in games():
    for step in json.loads(os.environ["STEPS"]):
        if isinstance(step, str):
            game.call("click", ref=next(node for node in game.dom if step in node["text"])["ref"])
        else:
            game.call("click", x=step[0], y=step[1])
        game.call("wait", ticks=30)
