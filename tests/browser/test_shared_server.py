"""A server that is already running belongs to one game at a time."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.suite.evaluate import evaluate
from tests.suite.fixtures import press, results_in, write_agent, write_game, write_suite

PAGE = """<body><script>
const ask = (path) => {
  const request = new XMLHttpRequest();
  request.open("GET", "/api/" + path, false);
  request.send();
  return request.responseText === "True";
};
let won = ask("reset");
onkeydown = ({key}) => { won = ask(key === "w" ? "win" : "look"); };
</script>"""


def test_an_idle_agent_gets_no_credit_for_anothers_win(tmp_path):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path.removeprefix("/api/"))
            time.sleep(0.1)
            won = "win" in "".join(asked).rpartition("reset")[2]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(str(won).encode())

        def log_message(self, *_):
            pass

    write_game(game := tmp_path / "game")
    (game / "index.html").write_text(PAGE)
    write_agent(tmp_path / "winner.py", press("w"))
    looks = "for game in games():\n for _ in range(3): game.call('press', key='a')"
    (tmp_path / "idle.py").write_text(f"from sandbox.sdk import games\n{looks}")
    suite = write_suite(tmp_path, games=["game"], agents=["idle.py", "winner.py"])
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with (game / "game.yaml").open("a") as spec:
            spec.write(f"server: {{port: {server.server_port}, paths: [/api/]}}\n")
        options = {"workers": 4, "processes": 2, "backend": "bubblewrap", "audit": False}
        evaluate(suite, tmp_path / "out", **options)
        server.shutdown()
    won = [(each.cell.entrant.name, each.success) for each in results_in(tmp_path / "out")]
    assert sorted(won) == [("idle", 0), ("idle", 0), ("winner", 1), ("winner", 1)]
    assert sorted("".join(asked).split("reset")) == ["", *["looklooklook"] * 2, "win", "win"]
