"""Where on a page to point, since clicks at random miss a small board."""

import io
import random
from collections import defaultdict

_GRID = 96


class Places:
    """The parts of a screenshot that are not its background, grouped by colour."""

    def __init__(self, screenshot: bytes) -> None:
        from PIL import Image

        image = Image.open(io.BytesIO(screenshot)).convert("RGB")
        self._cell = image.width / _GRID, image.height / _GRID
        pixels = image.resize((_GRID, _GRID), Image.Resampling.NEAREST).tobytes()
        by_colour = defaultdict(list)
        for place in range(_GRID**2):
            by_colour[bytes(level >> 3 for level in pixels[3 * place : 3 * place + 3])].append(
                place
            )
        groups = sorted(by_colour.values(), key=len)
        self._groups = groups[:-1] or groups

    def choose(self, rng: random.Random) -> dict[str, int]:
        # A small thing gets more than its share of the area.
        [group] = rng.choices(self._groups, [len(each) ** 0.5 for each in self._groups])
        row, column = divmod(rng.choice(group), _GRID)
        return {"x": int((column + 0.5) * self._cell[0]), "y": int((row + 0.5) * self._cell[1])}
