"""A small real game, and agents written inline."""

import textwrap

from harness.records.transcript import Sent
from harness.runner.plan import Request, prepare
from tests.manifest.edit import write_manifest

PAGE = """<!doctype html><body style="margin:0"><h1 id=score>0</h1><script>
let score = 0, events = [], hidden;
addEventListener("keydown", ({key}) => {
  if (key === "h") for (;;);
  if (key !== "a") return;
  document.getElementById("score").textContent = ++score;
  events.push({kind: "score_changed", score}, {kind: "hint", public: true, hidden});
});
</script>"""
ADAPTER = """({
  reset({secret}) { hidden = secret; },
  truth: () => ({hidden}),
  status: () => ({done: score >= 3, success: score >= 3, score}),
  shown: () => ({score}),
  events: () => events.splice(0),
})"""
SDK = "from sandbox.sdk import games\n"


def write_game(folder):
    """Three presses of `a` win it; `h` hangs the page."""
    folder.mkdir()
    (folder / "index.html").write_text(PAGE)
    (folder / "adapter.js").write_text(ADAPTER)
    (folder / "game.yaml").write_text(
        "name: counter\nversion: 1\nentry: index.html\nviewport: [160, 120]\n"
        "goal: Press a.\nadapter: adapter.js\n"
    )
    return folder


def write_agent(folder, source):
    path = folder / "my_agent.py"
    path.write_text(textwrap.dedent(source))
    return path


async def play(host, folder, source, track="pure-vision", games=1, on_progress=None, **changes):
    request = Request(
        game=write_game(folder / "game"),
        track=write_manifest(folder, track, **changes),
        agent=write_agent(folder, source),
        games=games,
    )
    return await host.run(prepare(request), folder / "runs", 7, on_progress=on_progress)


def messages(run, party="agent"):
    return [e.message for e in run.transcript() if isinstance(e, Sent) and e.party == party]
