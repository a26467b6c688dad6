"""Small games, agents and suites, written where a test wants them."""

import json
import time

from harness.board.results import read_results

TEXT_GAME = "text/guess-the-number"
_AGENT = """import sys, time
for line in sys.stdin:
    if '"type":"end"' not in line:
        time.sleep({pause})
        print({call!r}, flush=True)
"""
_PAGE = """<body><script>
let won = false;
onkeydown = (event) => { if (event.key === "h") for (;;); won = event.key === "w"; };
</script>"""


def write_agent(path, call=None, pause=0.0):
    path.parent.mkdir(exist_ok=True)
    line = json.dumps(call or {"tool": "stop", "args": {}})
    path.write_text(_AGENT.format(call=line, pause=pause))


def press(key):
    return {"tool": "press", "args": {"key": key}}


def write_game(folder):
    """`w` wins it and `h` hangs it."""
    folder.mkdir()
    (folder / "index.html").write_text(_PAGE)
    (folder / "adapter.js").write_text(
        "({truth: () => won, status: () => ({done: won, success: won, score: +won})})"
    )
    (folder / "game.yaml").write_text(
        "name: tiny\nversion: 1\nviewport: [64, 64]\ngoal: Press w.\nscore_range: [0, 1]\n"
    )


def write_suite(folder, **keys):
    suite = {"games": [TEXT_GAME], "tracks": ["pure-vision"], "agents": ["a.py"], "seeds": 2}
    if not (folder / "a.py").exists():
        write_agent(folder / "a.py")
    (folder / "suite.yaml").write_text(json.dumps(suite | keys))
    return folder / "suite.yaml"


def results_in(out):
    return [each for each in read_results(out).attempts if each.success is not None]


def finished(out):
    return [
        path for path in out.glob("runs/*/[0-9]*/run.json") if '"completed"' in path.read_text()
    ]


def wait_until(holds, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        if time.monotonic() > deadline:
            raise TimeoutError("it never happened")
        time.sleep(0.05)
    return found
