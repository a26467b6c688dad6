"""A model on loopback that answers at once, with a new thought and a key to press."""

import json
import random
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORDS = "the wall is ahead so I turn left right up down and look for a door key chest".split()  # noqa: SIM905


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        arguments = json.dumps({"key": random.choice(["ArrowUp", "ArrowLeft", "ArrowDown"])})
        call = {
            "id": "a",
            "type": "function",
            "function": {"name": "press", "arguments": arguments},
        }
        message = {"content": " ".join(random.choices(WORDS, k=40)), "tool_calls": [call]}
        usage = {"prompt_tokens": 100, "completion_tokens": 50}
        body = json.dumps({"choices": [{"message": message}], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def provider():
    """Gives its `base_url`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
