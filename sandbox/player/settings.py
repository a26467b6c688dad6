"""The agent's share of the user's model settings, which the host has checked."""

import json
import os
from typing import NamedTuple

# Past about this size, providers scale an image themselves and coordinates go astray.
HOSTED_PIXELS = 1_150_000
# What the image processor of UI-TARS 1.5 and Qwen2.5-VL takes unchanged.
PATCHED_PIXELS = 16384 * 28 * 28


class Settings(NamedTuple):
    actions: str = "auto"
    computer_version: str = ""
    coordinates: str = ""
    constrain: bool = False
    system: str = ""
    images: int = 4
    image_pixels: int = 0
    min_side: int = 0
    new_turn_after_cut: bool = False
    history: int = 80_000

    @property
    def in_thousandths(self) -> bool:
        usual = self.actions == "qwen" or self.computer_version.startswith("gemini")
        return self.coordinates == "thousandths" if self.coordinates else usual

    @property
    def patches(self) -> tuple[int, int] | None:
        """The side of the squares that the model cuts an image into, and the fewest it takes."""
        if self.actions == "qwen":
            # Qwen3-VL measures in thousandths, and Qwen2.5-VL in pixels.
            return (32, 64) if self.in_thousandths else (28, 4)
        return (28, 100) if self.actions == "ui-tars" else None

    @property
    def max_pixels(self) -> int:
        return self.image_pixels or (PATCHED_PIXELS if self.patches else HOSTED_PIXELS)


def read_settings() -> Settings:
    return Settings(**json.loads(os.environ.get("FOGBOX_AGENT_SETTINGS", "{}")))
