"""The screenshot at the size that the model sees, and the way back to the game's pixels."""

import io
import math
import struct
from binascii import a2b_base64, b2a_base64

from sandbox.player.settings import Settings

MAX_SIDE = 1568
# Each request repeats several frames, and heavier ones would use up the budget of bytes.
MAX_PNG_CHARACTERS = 400_000
GRID = 1000
Size = tuple[int, int]


class Screen:
    """`size` is the image's, and `grid` is the size of the screen in the model's coordinates."""

    def __init__(self, screenshot: str | None, settings: Settings) -> None:
        header = a2b_base64(screenshot[:32]) if screenshot else None
        self.game_size: Size = struct.unpack(">II", header[16:]) if header else (1, 1)
        self.size = _image_size(self.game_size, settings) if header else self.game_size
        self.in_thousandths = settings.in_thousandths
        self.grid = (GRID, GRID) if self.in_thousandths else self.size
        self.scale = self.grid[0] / self.game_size[0], self.grid[1] / self.game_size[1]

    def data_url(self, screenshot: str) -> str:
        if self.size != self.game_size or len(screenshot) > MAX_PNG_CHARACTERS:
            return self._redrawn(screenshot, None)
        return f"data:image/png;base64,{screenshot}"

    def zoom(self, screenshot: str, region: list[float]) -> str:
        left, top, right, bottom = (
            round(each / by) for each, by in zip(region, self.scale * 2, strict=True)
        )
        width, height = self.game_size
        box = (max(left, 0), max(top, 0), min(right, width), min(bottom, height))
        if box[0] >= box[2] or box[1] >= box[3]:
            raise ValueError("the region is empty")
        return self._redrawn(screenshot, box)

    def point_in_game(self, x: float, y: float) -> dict[str, float]:
        return {"x": self._in_game(x, 0), "y": self._in_game(y, 1)}

    def distance_in_game(self, pixels: float, axis: int) -> float:
        return round(pixels * self.game_size[axis] / self.size[axis])

    def _in_game(self, place: float, axis: int) -> float:
        if self.scale[axis] == 1:
            return place
        side = self.game_size[axis]
        # The far edge, such as 1000 in thousandths, belongs to the last pixel.
        return side - 1 if place == self.grid[axis] else int(place * side / self.grid[axis])

    def _redrawn(self, screenshot: str, box: tuple[int, int, int, int] | None) -> str:
        from PIL import Image, ImageOps

        image = Image.open(io.BytesIO(a2b_base64(screenshot))).convert("RGB")
        size, smooth = self.size, Image.Resampling.LANCZOS
        image = ImageOps.contain(image.crop(box), size) if box else image.resize(size, smooth)
        for kind in ("png", "jpeg"):
            image.save(file := io.BytesIO(), kind, compress_level=3, quality=85)
            if len(encoded := b2a_base64(file.getvalue(), newline=False)) <= MAX_PNG_CHARACTERS:
                break
        return f"data:image/{kind};base64,{encoded.decode()}"


def _image_size(size: Size, settings: Settings) -> Size:
    if not settings.images:
        return size
    if settings.patches:
        return _in_patches(size, *settings.patches, settings.max_pixels)
    width, height = size
    enlarged = max(1, math.ceil(settings.min_side / min(size)))
    scale = min(enlarged, math.sqrt(settings.max_pixels / (width * height)), MAX_SIDE / max(size))
    return max(1, int(width * scale)), max(1, int(height * scale))


def _in_patches(size: Size, patch: int, fewest: int, max_pixels: int) -> Size:
    """The size to which these models' own `smart_resize` brings an image, and then keeps it."""
    across, down = (max(1, round(side / patch)) for side in size)
    least = fewest * patch**2
    most = max(max_pixels, 2 * least)
    if not least <= (pixels := across * down * patch**2) <= most:
        area, whole = (least, math.ceil) if pixels < least else (most, math.floor)
        scale = math.sqrt(area / (size[0] * size[1]))
        across, down = (max(1, whole(side * scale / patch)) for side in size)
    return across * patch, down * patch
