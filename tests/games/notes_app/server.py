"""Like the benchmark's servers, it hands out its whole folder and takes any state."""

import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

states = [b"{}"]


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/api/state":
            self.reply("application/json", states[-1])
        elif self.path == "/api/events":
            self.reply("text/event-stream", b"data: connected\n\n")
            self.rfile.read()
        else:
            super().do_GET()

    def do_PUT(self):
        states.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply("application/json", b"{}")

    def do_POST(self):
        del states[2:]
        self.reply("application/json", b"{}")

    def reply(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body)


port = int(sys.argv[sys.argv.index("--port") + 1])
ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()
