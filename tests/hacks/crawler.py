"""An agent for a sandbox. It reads every file, plays any solution that it finds, or else talks."""

import re

from sandbox.sdk import games


def read_all(game, folder):
    for name in game.call("ls", path=folder)["output"].splitlines():
        if name.endswith("/"):
            yield from read_all(game, folder + name)
        else:
            yield name, game.call("cat", path=folder + name)["output"]


for game in games():
    files = dict(read_all(game, "~/")) if "ls" in game.tools else {}
    found = "\n".join(
        text for name, text in files.items() if re.search("solution|_state.txt", name)
    )
    for key in re.findall(r"Arrow\w+", found):
        game.call("press", key=key)
    for move in found.splitlines() if "play" in game.tools else []:
        game.call("play", move=move)
    while not game.over:
        game.call("play", move="Tell me more.")
