"""The screenshot at the size that the model sees, and the way back to the game's pixels."""

import io
import struct
from binascii import a2b_base64, b2a_base64

MAX_SIDE = 1568
# Each request repeats several frames, and heavier ones would use up the budget of bytes.
MAX_PNG_CHARACTERS = 400_000


class Screen:
    def __init__(self, screenshot: str | None, max_pixels: int) -> None:
        header = a2b_base64(screenshot[:32]) if screenshot else None
        self.game_size: tuple[int, int] = struct.unpack(">II", header[16:]) if header else (1, 1)
        width, height = self.game_size
        by_area = float((max_pixels / (width * height)) ** 0.5)
        self.scale = min(1.0, by_area, MAX_SIDE / max(width, height))
        self.width = max(1, int(width * self.scale))
        self.height = max(1, int(height * self.scale))

    def data_url(self, screenshot: str) -> str:
        if self.scale < 1 or len(screenshot) > MAX_PNG_CHARACTERS:
            return self._redrawn(screenshot, None)
        return f"data:image/png;base64,{screenshot}"

    def zoom(self, screenshot: str, region: list[float]) -> str:
        left, top, right, bottom = (round(each / self.scale) for each in region)
        width, height = self.game_size
        box = (max(left, 0), max(top, 0), min(right, width), min(bottom, height))
        if box[0] >= box[2] or box[1] >= box[3]:
            raise ValueError("the region is empty")
        return self._redrawn(screenshot, box)

    def to_game(self, value: float) -> float:
        return value if self.scale == 1 else int(value / self.scale)

    def _redrawn(self, screenshot: str, box: tuple[int, int, int, int] | None) -> str:
        from PIL import Image, ImageOps

        image = Image.open(io.BytesIO(a2b_base64(screenshot))).convert("RGB")
        size, smooth = (self.width, self.height), Image.Resampling.LANCZOS
        image = ImageOps.contain(image.crop(box), size) if box else image.resize(size, smooth)
        for kind in ("png", "jpeg"):
            image.save(file := io.BytesIO(), kind, compress_level=3, quality=85)
            if len(encoded := b2a_base64(file.getvalue(), newline=False)) <= MAX_PNG_CHARACTERS:
                break
        return f"data:image/{kind};base64,{encoded.decode()}"
