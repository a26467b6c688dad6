"""`python -m sandbox.bridge.stdio`: the bridge's MCP server, for clients that launch a command."""

import os
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

from sandbox.bridge import PORT


def main() -> None:
    port = urlsplit(os.environ.get("FOGBOX_MCP_URL", "")).port or PORT
    connection = HTTPConnection("127.0.0.1", port)
    for line in filter(bytes.strip, sys.stdin.buffer):
        connection.request("POST", "/mcp", line, {"Content-Type": "application/json"})
        if reply := connection.getresponse().read():
            sys.stdout.buffer.write(reply + b"\n")
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
