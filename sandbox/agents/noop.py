"""Does nothing but let time pass: the score that a game gives away."""

from sandbox.sdk import games

for game in games():
    if game.text or "wait" not in game.tools:
        continue
    ticks = game.tools["wait"]["inputSchema"]["properties"].get("ticks")
    # Ten of the longest waits see out a game that ends by itself.
    for _ in range(10):
        if not game.over:
            game.call("wait", **({"ticks": ticks["maximum"]} if ticks else {}))
