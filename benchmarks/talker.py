"""An agent that asks its model before each step. KEEP says how it shortens its history."""

import os

from sandbox.sdk import games

KEEP = os.environ["KEEP"]
KEYS = ("ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft")

for game in games():
    history, step = [], 0
    while not game.over:
        step += 1
        url = f"data:image/png;base64,{game.observation['screenshot']}"
        said = {"type": "text", "text": f"This is the screen at step {step}. What next?"}
        image = {"type": "image_url", "image_url": {"url": url}}
        history.append({"role": "user", "content": [said, image]})
        if KEEP == "window":
            history = history[-41:]
        elif len(history) > 6:
            del history[-7]["content"][1:]
        game.call("model", messages=[{"role": "system", "content": game.goal}, *history])
        history.append({"role": "assistant", "content": game.output["message"]["content"]})
        game.call("press", key=KEYS[step % 4])
