"""HTTP on the sandbox's own loopback."""

import json
import sys
from collections.abc import Iterable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from sandbox.bridge import chat_completions, mcp, messages, responses
from sandbox.bridge.notes import note
from sandbox.bridge.shared_run import SharedRun
from sandbox.bridge.wire import MODEL, Declined
from sandbox.describe import Json

MAX_BODY_BYTES = 64 * 2**20
_APIS: dict[str, Any] = {
    "/chat/completions": chat_completions,
    "/responses": responses,
    "/messages": messages,
}
_MODEL = {"id": MODEL, "object": "model", "type": "model", "created": 0, "owned_by": MODEL}


class Server(ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 128

    def __init__(self, port: int, shared_run: SharedRun) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.shared_run = shared_run

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that leaves with its connection open is no error."""
        if not isinstance(sys.exc_info()[1], ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    @property
    def route(self) -> str:
        return self.path.partition("?")[0].rstrip("/").removeprefix("/v1")

    def do_GET(self) -> None:
        if self.route == "/models":
            self._send_json({"object": "list", "data": [_MODEL], "has_more": False})
        elif self.route == "/mcp":
            self._send_error(Declined("This server only replies.", HTTPStatus.METHOD_NOT_ALLOWED))
        else:
            self._send_error(Declined("No such endpoint.", HTTPStatus.NOT_FOUND))

    def do_POST(self) -> None:
        try:
            self._answer(self._read_body())
        except Declined as error:
            self._send_error(error)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            self._send_error(Declined(f"Malformed request ({type(error).__name__}: {error})"))

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: the transcript has every call, and the log is the agent's."""

    def _answer(self, body: bytes) -> None:
        if self.route == "/mcp":
            if (answer := mcp.answer(body, self.server.shared_run)) is None:
                self._send(HTTPStatus.ACCEPTED, "application/json", "")
            else:
                self._send_json(answer)
        elif self.route == "/messages/count_tokens":
            self._send_json(messages.count_tokens(json.loads(body)))
        elif api := _APIS.get(self.route):
            request = json.loads(body)
            reply = api.write_reply(self.server.shared_run.ask(api.read_request(request)), request)
            if request.get("stream"):
                self._send_events(api.stream(reply, request))
            else:
                self._send_json(reply)
        else:
            raise Declined("No such endpoint.", HTTPStatus.NOT_FOUND)

    def _read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self._read(int(self.headers.get("Content-Length", 0)), 0)
        body = bytearray()
        while size := int(self.rfile.readline(100).partition(b";")[0], 16):
            body += self._read(size, len(body))
            self.rfile.readline(2)
        self.rfile.readline(2)
        return bytes(body)

    def _read(self, size: int, so_far: int) -> bytes:
        if not 0 <= size <= MAX_BODY_BYTES - so_far:
            raise Declined("The request is too large.", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        return self.rfile.read(size)

    def _send_events(self, events: Iterable[Json | str]) -> None:
        lines = (
            f"data: {event}\n\n"
            if isinstance(event, str)
            else f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"
            for event in events
        )
        self._send(HTTPStatus.OK, "text/event-stream", "".join(lines))

    def _send_error(self, error: Declined) -> None:
        # MCP clients ask for a stream of events and for a way to log in, and do well without.
        if error.status != HTTPStatus.METHOD_NOT_ALLOWED and "/.well-known/" not in self.path:
            note(f"refused {self.command} {self.path.partition('?')[0]}: {error}")
        self.close_connection = True
        detail = {"type": "invalid_request_error", "message": str(error)}
        self._send_json({"type": "error", "error": detail}, error.status)

    def _send_json(self, value: Any, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(status, "application/json", json.dumps(value))

    def _send(self, status: HTTPStatus, media_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)
