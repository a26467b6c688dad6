"""Measures the review on a folder of tool lists: `python scripts/measure_review.py FOLDER`.

Each `NAME.json` has a `NAME.labels.json` beside it, which maps each tool's name to its classes.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from harness.review.review import review

MEASURED = ("code-exec", "page-eval", "file-read", "file-write", "navigate", "dom-read")
ON_HOST = {"code-exec", "file-read", "file-write"}


def measure(folder: Path) -> list[str]:
    counts = Counter[str]()
    lines = []
    for path in sorted(folder.glob("*.labels.json")):
        listed = path.with_name(path.name.replace(".labels", ""))
        labels = json.loads(path.read_bytes())
        for name, classes in review(listed).capabilities.items():
            wanted, given = (set(each) & set(MEASURED) for each in (labels[name], classes))
            counts.update(["tools", *wanted, *(f"found {kind}" for kind in wanted & given)])
            counts.update(f"false {kind}" for kind in given - wanted)
            counts["false"] += bool((given - wanted) & ON_HOST)
            counts["unknown"] += "unknown" in classes
            if wanted != given:
                missed, false = sorted(wanted - given), sorted(given - wanted)
                lines.append(f"{listed.stem} {name}: missed {missed}, falsely gave {false}")
    if not counts:
        sys.exit(f"{folder} has no NAME.labels.json")
    lines += [
        f"{kind}: found {counts[f'found {kind}']} of {counts[kind]}, "
        f"falsely gave {counts[f'false {kind}']}"
        for kind in MEASURED
    ]
    return [
        *lines,
        f"falsely given a class that touches the host: {counts['false']} of {counts['tools']}",
        f"unknown: {counts['unknown']} of {counts['tools']}",
    ]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.write("\n".join(measure(Path(sys.argv[1]))) + "\n")
