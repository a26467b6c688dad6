"""Writes a run's frames as an animation."""

import io
from itertools import groupby
from pathlib import Path

from PIL import Image

from harness.base.errors import InputError
from harness.records.reader import Run
from harness.records.transcript import Sent

STEP_MS = 150
LONGEST_MS = 1500
# Pillow holds every frame until it writes, so a longer run is thinned evenly.
MAX_PIXELS = 400_000_000


def write_gif(run: Run, path: Path) -> None:
    names = (e.frame for e in run.transcript() if isinstance(e, Sent) and e.party != "opponent")
    stills = [(name, sum(1 for _ in repeats)) for name, repeats in groupby(names) if name]
    if not stills:
        raise InputError(f"{run.folder} has no frames to make a GIF from")

    def image(name: str) -> Image.Image:
        opened = Image.open(io.BytesIO(run.frames.get(name))).convert("RGB")
        return opened.quantize(method=Image.Quantize.FASTOCTREE)

    first = image(stills[0][0])
    stride = 1 + len(stills) * first.width * first.height // MAX_PIXELS
    stills = stills[:-1:stride] + stills[-1:]
    durations = [min(repeats * STEP_MS, LONGEST_MS) for _, repeats in stills[:-1]] + [LONGEST_MS]
    rest = (image(name) for name, _ in stills[1:])
    try:
        first.save(path, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
