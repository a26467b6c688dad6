"""Keeps what a reviewer needs to see a leak: both raw transcripts, and a picture for pixels."""

import io
import json
from base64 import b64decode
from functools import reduce
from pathlib import Path
from typing import Any

from harness.audit.compare import layer_of, locate
from harness.audit.report import Leak
from harness.audit.timing import TimingLeak
from harness.audit.trace import Moment, Script, Trace
from harness.manifest.model import Manifest

_GAP = 8


def keep_transcripts(folder: Path, name: str, twins: list[Trace]) -> tuple[str, str]:
    names = f"{name}-a.jsonl", f"{name}-b.jsonl"
    for file_name, trace in zip(names, twins, strict=True):
        (folder / file_name).write_bytes(b"".join(trace.sent()))
    return names


def byte_leak(
    folder: Path,
    name: str,
    script: Script,
    twins: list[Trace],
    moments: tuple[Moment, Moment],
    manifest: Manifest,
) -> Leak:
    found = locate(*moments)
    values, picture = (found.left, found.right), None
    if found.keys == ("observation", "screenshot") and all(
        b'"screenshot"' in m.data for m in moments
    ):
        picture = f"{name}.png"
        values = _draw(moments, folder / picture), "the other twin's frame"
    return Leak(
        kind="bytes",
        step=moments[0].step,
        party=moments[0].party,
        path=found.path,
        layer=layer_of(*moments, found.keys, manifest),
        values=values,
        picture=picture,
        **_setting(folder, name, script, twins),
    )


def timing_leak(folder: Path, name: str, found: TimingLeak) -> Leak:
    moment = found.twins[0].moments[found.moment]
    slow, fast = (f"{ms:.1f} ms, the median of {found.rounds} plays" for ms in found.milliseconds)
    return Leak(
        kind="timing",
        step=moment.step,
        party=moment.party,
        path="(reply time)",
        layer="game",
        values=(slow, fast),
        **_setting(folder, name, found.script, found.twins),
    )


def _setting(folder: Path, name: str, script: Script, twins: list[Trace]) -> dict[str, Any]:
    lines = [
        "(silence until the timeout)" if step.line is None else step.line.decode(errors="replace")
        for step in script.steps
    ]
    return {
        "script": lines,
        "seed": twins[0].seeds.seed,
        "secrets": tuple(trace.seeds.secret for trace in twins),
        "redrawn": "; ".join(dict.fromkeys(filter(None, map(_redrawn, twins)))) or None,
        "transcripts": keep_transcripts(folder, name, twins),
    }


def _redrawn(twin: Trace) -> str | None:
    if not (redraw := twin.seeds.redraw):
        return None
    which = f"draw {redraw.first + 1}"
    if redraw.last > redraw.first + 1:
        which = f"the draws from number {redraw.first + 1}"
    return f"{which} of the random numbers that follow the {redraw.stream}"


def _draw(moments: tuple[Moment, Moment], path: Path) -> str:
    """Both frames, and a third with the pixels that differ in red. Returns where they are."""
    from PIL import Image, ImageChops, ImageDraw

    encoded = (json.loads(moment.data)["observation"]["screenshot"] for moment in moments)
    left, right = (Image.open(io.BytesIO(b64decode(each))).convert("RGBA") for each in encoded)
    bands = ImageChops.difference(left, right.crop((0, 0, *left.size))).split()
    mask = reduce(ImageChops.lighter, bands).point(lambda level: 255 if level else 0)
    marked = Image.blend(left, Image.new("RGBA", left.size, "white"), 0.75)
    marked.paste("red", mask=mask)
    if box := mask.getbbox():
        ImageDraw.Draw(marked).rectangle(
            (box[0] - 5, box[1] - 5, box[2] + 4, box[3] + 4), None, "red"
        )
    sheet = Image.new("RGB", (3 * left.width + 2 * _GAP, left.height), "gray")
    for place, image in enumerate((left, right, marked)):
        sheet.paste(image, (place * (left.width + _GAP), 0))
    sheet.save(path)
    if not box:
        return "the same pixels in another encoding"
    return f"{mask.histogram()[255]} pixels differ, from ({box[0]}, {box[1]})"
