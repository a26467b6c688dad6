"""Plays one episode of the maze with random arrow keys."""

import gymnasium

with gymnasium.make("harness.gym:Fogbox-v0", game="maze", track="pure-vision") as env:
    observation, _ = env.reset(seed=1)
    print(observation["goal"], observation["screenshot"].shape)
    total, over = 0.0, False
    while not over:
        key = env.np_random.choice(["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"])
        _, reward, terminated, truncated, _ = env.step({"tool": "press", "args": {"key": key}})
        total, over = total + reward, terminated or truncated
    print("return", total)
