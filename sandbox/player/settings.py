"""The agent's share of the user's model settings, which the host has checked."""

import json
import os
from typing import NamedTuple


class Settings(NamedTuple):
    actions: str = "auto"
    computer_version: str = ""
    images: int = 4
    # Past about this size, providers scale an image themselves and coordinates go astray.
    image_pixels: int = 1_150_000
    history: int = 80_000


def read_settings() -> Settings:
    return Settings(**json.loads(os.environ.get("FOGBOX_AGENT_SETTINGS", "{}")))
