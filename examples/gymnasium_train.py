"""Trains a small network to jump and duck in the runner game: pip install stable-baselines3."""

import gymnasium
import numpy as np
from stable_baselines3 import DQN

MOVES = [{"tool": "press", "args": {"key": key, "ticks": 18}} for key in ("ArrowUp", "ArrowDown")]
STEPS, TRIALS = 5000, 20


def scores(choose):
    """On seeds that training, which draws its own, has not met."""
    for seed in range(TRIALS):
        (seen, _), total, over = env.reset(seed=1000 + seed), 0, False
        while not over:
            seen, reward, terminated, truncated, _ = env.step(choose(seen))
            total, over = total + reward, terminated or truncated
        yield total


options = {"actions": MOVES, "observations": "pixels", "size": (48, 36)}
with gymnasium.make("harness.gym:Fogbox-v0", game="runner", **options) as env:
    model = DQN(
        "CnnPolicy",
        env,
        learning_rate=5e-4,
        buffer_size=STEPS,
        gamma=0.7,
        train_freq=1,
        target_update_interval=200,
        exploration_fraction=0.4,
        seed=0,
    ).learn(STEPS)
    players = {
        "random": lambda _: env.action_space.sample(),
        "trained": lambda seen: model.predict(seen, deterministic=True)[0],
    }
    for name, choose in players.items():
        played = list(scores(choose))
        print(f"{name}: {np.mean(played):.0f} ± {np.std(played) / TRIALS**0.5:.0f} points")
