"""What the bridge refused, dropped or added, said once each in the run's record."""

import os
import sys
from contextlib import suppress
from pathlib import Path

MAX_NOTES = 200
_said: set[str] = set()


def note(text: str) -> None:
    text = "".join(each if each.isprintable() else "?" for each in text[:300])
    if text in _said or len(_said) >= MAX_NOTES:
        return
    _said.add(text)
    sys.stderr.write(f"fogbox bridge: {text}\n")
    # Here too, since a framework's own output may fill agent.log.
    if folder := os.environ.get("FOGBOX_KEEP"):
        with suppress(OSError), Path(folder, "bridge.log").open("a", encoding="utf-8") as log:
            log.write(f"{text}\n")
