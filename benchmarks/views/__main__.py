"""`python -m benchmarks.views APPS` holds both DOM views against Chromium's accessibility tree.

APPS is the `apps` folder of a WebArena-Infinity checkout. Trac comes from examples/trac.
It needs `pip install "tokenizers<0.23"`.
"""

import argparse
import asyncio
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tokenizers import Tokenizer

from benchmarks.views.pages import static_game, walk
from benchmarks.views.reference import controls_of
from harness.browser.dom.view import DomView
from harness.runner.host import Host
from sandbox.describe import describe_view

TRAC = Path(__file__).parents[2] / "examples/trac"
# The view's rules were worked out on these. All other apps were kept aside.
TUNED_ON = {
    *("gmail", "gitlab-plan-and-track", "linear-account-settings", "xero-invoicing"),
    *("elation-patient-communication", "trac"),
}
TOGGLES = ("checkbox", "radio", "switch")
# Pixels show these two of a placeholder and of a highlighted row, of which markup says nothing.
SEEN_IN_PIXELS = {"dim", "selected"}
HEAD = (
    "Apps",
    "Pages",
    "Controls",
    "`dom-labelled`: role, name and state",
    "`dom-assisted`: clickable",
    "`dom-assisted`: checked state",
    "Tokens against `aria_snapshot`: assisted, labelled",
)


def is_labelled_right(node, control):
    marks = set(node.get("marks", ()))
    is_same = (node["role"], node.get("name", "")) == (control.role, control.name)
    return is_same and control.marks <= marks <= control.marks | SEEN_IN_PIXELS


def is_ticked_right(node, control):
    states = {"checked", "mixed"}
    return node["role"] in TOGGLES and states & {*node.get("marks", ())} == states & control.marks


async def measure(chromium, folder, options, tokens):
    counts, views = Counter(), None
    async for tab, screenshot in walk(chromium, folder, options.pages):
        views = views or [DomView(tab.send, labelled=labelled) for labelled in (False, True)]
        assisted, labelled = [[n.as_json() for n in await view.take(screenshot)] for view in views]
        counts["pages"] += 1
        for control in await controls_of(tab.send):
            hits = [node for node in assisted if control.is_hit_by(node)]
            named = [node for node in labelled if control.is_hit_by(node)]
            results = {"labelled": any(is_labelled_right(node, control) for node in named)}
            results["clickable"] = bool(hits)
            if control.role in TOGGLES:
                results["checked"] = any(is_ticked_right(node, control) for node in hits)
            for name, is_right in results.items():
                counts.update({name: is_right, f"all {name}": 1})
                if options.misses and not is_right:
                    print(f"{folder.name}, page {counts['pages']}, not {name}: {control}")
        counts["aria"] += tokens(await tab._context.pages[0].locator("body").aria_snapshot())
        counts["assisted tokens"] += tokens(describe_view({"dom": assisted}))
        counts["labelled tokens"] += tokens(describe_view({"dom": labelled}))
    return counts


def row(name, counts):
    shares = (
        f"{counts[key] / total:.1%} of {total}" if (total := counts[f"all {key}"]) else "none"
        for key in ("labelled", "clickable", "checked")
    )
    sizes = (f"{counts[f'{key} tokens'] / counts['aria']:.2f}" for key in ("assisted", "labelled"))
    cells = name, counts["pages"], counts["all clickable"], *shares, ", ".join(sizes)
    return f"| {' | '.join(map(str, cells))} |"


async def main(options, scratch):
    tokenizer = Tokenizer.from_file(str(options.tokenizer))
    apps = sorted(path.parent for path in options.apps.glob("*/real-tasks.json"))
    chosen = [app for app in (*apps, TRAC) if not options.only or app.name in options.only]
    print(f"| {' | '.join(HEAD)} |\n{'|---' * len(HEAD)}|")
    totals = defaultdict(Counter)
    async with Host() as host:
        for app in chosen:
            folder = app if app == TRAC else static_game(app, scratch)
            counts = await measure(
                host.chromium, folder, options, lambda t: len(tokenizer.encode(t))
            )
            totals["Tuned on" if app.name in TUNED_ON else "Kept aside"].update(counts)
            print(row(app.name, counts), flush=True)
    for name, counts in totals.items():
        print(row(f"**{name}**", counts))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("apps", type=Path)
parser.add_argument("--tokenizer", type=Path, required=True, help="a model's tokenizer.json")
parser.add_argument("--pages", type=int, default=8, help="for each app")
parser.add_argument("--only", nargs="*", help="the apps to measure")
parser.add_argument("--misses", action="store_true", help="print each control that is wrong")
with tempfile.TemporaryDirectory(prefix="fogbox-bench-") as scratch:
    asyncio.run(main(parser.parse_args(), Path(scratch)))
