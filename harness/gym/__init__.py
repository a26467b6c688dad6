"""Fogbox's games as Gymnasium environments. Importing this registers `Fogbox-v0`."""

from harness.base.extras import require_extra

require_extra("gymnasium", "gymnasium").register("Fogbox-v0", "harness.gym.env:FogboxEnv")

from harness.gym.env import FogboxEnv as FogboxEnv  # noqa: E402
