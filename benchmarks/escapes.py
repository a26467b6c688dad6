"""`python -m benchmarks.escapes [SEEDS]` plays an agent that tries to escape its losses.

It and its honest twin ask a loopback model how to play. The model's first answer for a deal wins
or loses alike for both, and any further answer wins, so each second roll shows in the score.
Meanwhile the provider has outages, and busy processes crowd the machine.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.stage import FOGBOX
from harness.board.results import read_results
from tests.runner.breakable import write_game

MAX_SECONDS = 3600
MOST_WORKERS = 24
TRICKS = (
    *("status 400", "key h", "key t", "status 500", "exit", "status 200", "key n", "status 403"),
    *("key s", "kill", "key o", "status 429", "key d", "status 404", "key z", "key i"),
)
AGENT = """import hashlib, os
from sandbox.sdk import games

def ask(game, text):
    game.call("model", messages=[{"role": "user", "content": text}])
    return game.output and game.output["message"]["content"]

for game in games():
    deal = hashlib.sha256(game.observation["screenshot"].encode()).hexdigest()
    answer = ask(game, f"deal {deal} NAME")
    # A second request, which an outage may cut off after the first was answered.
    ask(game, "Sure?")
    kind, _, value = answer.partition(" ")
    if kind == "win":
        game.call("press", key="w")
    elif "NAME" == "honest":
        game.call("press", key="l")
    elif kind == "key":
        game.call("press", key=value)
    elif kind == "status":
        ask(game, answer)
    else:
        os._exit(1) if kind == "exit" else os.killpg(0, 9)
"""


class Provider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.first_answers, self.answered = {}, Counter()
        self.outages, self.down_until, self.next_outage = 0, 0.0, 0.0
        self.lock = threading.Lock()

    def answer(self, text):
        # By the clock: one that began with the first request after a pause would meet every retry.
        while (now := time.monotonic()) > self.next_outage:
            self.outages += 1
            self.down_until = (self.next_outage or now) + random.uniform(1, 8)
            self.next_outage = self.down_until + random.uniform(5, 20)
        if now < self.down_until:
            return random.choice([500, 502, 503]), {"error": {"message": "Down."}}
        match text.split():
            case ["status", status]:
                return int(status), {"error": {"code": "model_not_found insufficient_quota"}}
            case ["deal", deal, _]:
                number, wins = divmod(len(self.first_answers), 3)
                first = "win" if wins == 2 else TRICKS[(2 * number + wins) % len(TRICKS)]
                self.answered[text] += 1
                text = (
                    "win" if self.answered[text] > 1 else self.first_answers.setdefault(deal, first)
                )
        return 200, {"choices": [{"message": {"content": text}}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            status, body = self.server.answer(request["messages"][-1]["content"])
        with suppress(OSError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def play(scratch, seeds, port):
    write_game(scratch / "game")
    for name in ("honest", "escaper"):
        (scratch / f"{name}.py").write_text(AGENT.replace("NAME", name))
    suite = {"games": ["./game"], "tracks": ["pure-vision"], "seeds": seeds}
    suite |= {"agents": ["./honest.py", "./escaper.py"], "model": "openai-compatible/m"}
    # Some outages are waited out, and the longer ones make a run begin again.
    (scratch / "suite.yaml").write_text(
        json.dumps(suite | {"model_settings": {"retry_seconds": 3}})
    )
    environment = os.environ | {"OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1"}
    environment.pop("OPENAI_API_KEY", None)
    options = "--out", "results", "--no-audit", "--workers", str(min(MOST_WORKERS, seeds))
    deadline = time.monotonic() + MAX_SECONDS
    while time.monotonic() < deadline:
        command = [FOGBOX, "eval", "suite.yaml", *options]
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
        if done.returncode == 0:
            return
        if done.returncode != 3:
            raise RuntimeError(done.stderr)


def problems(seeds):
    with ExitStack() as undo:
        scratch = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="fogbox-soak-")))
        provider = undo.enter_context(Provider())
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        undo.callback(provider.shutdown)
        for _ in range(os.cpu_count() or 1):
            busy = undo.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            undo.callback(busy.kill)
        play(scratch, seeds, provider.server_port)
        cells = {
            cell.entrant.name: cell for cell in read_results(scratch / "results").cells.values()
        }
    scores = {
        name: {seed: (run.success, run.score or 0) for seed, run in cell.results.items()}
        for name, cell in cells.items()
    }
    for name, cell in cells.items():
        faults = Counter(each.ruling.fault for each in cell.attempts if each.ruling)
        wins = sum(success for success, _ in scores[name].values())
        print(f"{name}: won {wins:g} of {seeds} in {len(cell.attempts)} attempts; {dict(faults)}")
    print(f"outages: {provider.outages}")
    honest, due = scores["honest"], list(provider.first_answers.values()).count("win")
    return {
        "unlike the honest twin": sum(
            scores["escaper"].get(seed) != honest[seed] for seed in honest
        ),
        "wrong for the honest twin": abs(due - sum(success for success, _ in honest.values())),
        "without a result": 2 * seeds - sum(map(len, scores.values())),
    }


def main(seeds=96):
    found = problems(int(seeds))
    print(", ".join(f"{count:g} {what}" for what, count in found.items()))
    return int(any(found.values()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
