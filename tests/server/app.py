"""A server with one of each kind of reply. It runs in a game's sandbox."""

import base64
import hashlib
import os
import queue
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HTML = {"Content-Type": "text/html"}
REPLIES = {
    "/export": (200, "a,b", {"Content-Type": "text/csv", "Content-Disposition": "attachment"}),
    "/report": (200, "%PDF-", {"Content-Type": "application/pdf"}),
    "/code": (200, "let a", {"Content-Type": "text/javascript"}),
    "/empty": (204, "", {}),
    "/away": (302, "", {"Location": "http://outside.invalid/"}),
    "/sneak": (302, "", {"Location": "/admin/"}),
    "/loop": (302, "", {"Location": "/loop"}),
    "/plain": (200, "just text", {"Content-Type": "text/plain"}),
    "/missing": (404, "", {}),
}
notes, news = [], queue.Queue()


class App(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/socket":
            self.echo()
        elif self.path == "/news":
            self.reply(200, None, {"Content-Type": "text/event-stream"})
            while True:
                self.wfile.write(f"data: {news.get()}\n\n".encode())
        elif self.path == "/login":
            tomorrow = self.date_time_string(time.time() + 86_400)
            home = f"http://localhost:{os.environ['PORT']}/"
            self.reply(302, "", {"Set-Cookie": f"user=kim; Expires={tomorrow}", "Location": home})
        elif self.path == "/poll":
            self.reply(200, str(news.get()), HTML)
        elif self.path == "/time":
            self.reply(200, f"{time.time() % 3600:.1f}", HTML)
        elif self.path == "/slow":
            time.sleep(2.2)
            self.reply(200, "late", HTML)
        else:
            page = f"{Path('index.html').read_text()}<p id=out>{self.headers['Cookie']} {notes}"
            self.reply(*REPLIES.get(self.path, (200, page, HTML)))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        time.sleep(0.2 * (body == "slow"))
        notes.append(f"{self.headers['Content-Type']} {body}")
        news.put(len(notes))
        self.reply(303, "", {"Location": "/"})

    def reply(self, status, text, headers):
        self.send_response(status)
        length = {} if text is None else {"Content-Length": len(text)}
        for name, value in (headers | length).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((text or "").encode())

    def echo(self):
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
        self.protocol_version = "HTTP/1.1"
        self.reply(101, None, upgrade)
        while head := self.rfile.read(6):
            masked = self.rfile.read(head[1] & 127)
            text = bytes(byte ^ head[2 + at % 4] for at, byte in enumerate(masked))
            sum(range(2_000_000))
            self.wfile.write(bytes([129, len(text)]) + text.upper())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), App).serve_forever()
