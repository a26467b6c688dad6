"""Unpacks a game's folder, and then does what the host asks, one line at a time.

A line, either way, is a word, a number and Base64. The number names a connection to the server, or
a question that gets a `reply`.
"""

from __future__ import annotations

import json
import os
import socket
import sys
import threading
from binascii import a2b_base64, b2a_base64
from contextlib import suppress
from queue import SimpleQueue

from sandbox.backstage.stage import GameFolder

_CHUNK = 65_536
_writing = threading.Lock()


def send(word: str, number: int, data: bytes = b"") -> None:
    with _writing:
        sys.stdout.buffer.write(f"{word} {number} ".encode() + b2a_base64(data))
        sys.stdout.buffer.flush()


def in_background(work: object, *args: object) -> None:
    threading.Thread(target=work, args=args, daemon=True).start()  # type: ignore[arg-type]


def carry_in(stage: GameFolder, number: int, chunks: SimpleQueue[bytes]) -> None:
    try:
        connection = stage.connect()
    except OSError:
        send("close", number)
        return
    in_background(carry_out, connection, number)
    with connection, suppress(OSError):
        try:
            for chunk in iter(chunks.get, b""):
                connection.sendall(chunk)
        except OSError:
            # A server may answer before it has read all, and its answer still counts.
            while chunks.get():
                pass
        connection.shutdown(socket.SHUT_RDWR)


def carry_out(connection: socket.socket, number: int) -> None:
    with suppress(OSError):
        while chunk := connection.recv(_CHUNK):
            send("data", number, chunk)
    send("close", number)


def answer(stage: GameFolder, word: str, number: int, data: bytes) -> None:
    try:
        reply = {"value": getattr(stage, word)(**json.loads(data))}
    except Exception as error:
        reply = {"error": str(error)}
    send("reply", number, json.dumps(reply).encode())


def main() -> None:
    threading.stack_size(512 * 1024)
    stage = GameFolder(on_exit=lambda cause: send("exit", 0, cause.encode()))
    connections: dict[int, SimpleQueue[bytes]] = {}
    for line in sys.stdin.buffer:
        word, digits, text = line.decode().split(" ")
        number, data = int(digits), a2b_base64(text)
        if word == "open":
            connections[number] = SimpleQueue()
            in_background(carry_in, stage, number, connections[number])
        elif word == "data":
            connections[number].put(data)
        elif word == "close":
            connections.pop(number).put(b"")
        elif word == "clock":
            stage.set_clock(data.decode())
        else:
            in_background(answer, stage, word, number, data)
    os._exit(0)


main()
