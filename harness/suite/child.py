"""A worker process of the local pool. Its stdin is a socket to the command that started it."""

import asyncio
import socket

from harness.base.errors import FogboxError
from harness.suite.local import receive, send
from harness.suite.work import Job, Worker


async def serve() -> None:
    reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=0))
    if not (greeting := await receive(reader)):
        return
    packed, backend = greeting
    try:
        worker = Worker(packed.unpack(), backend)
        await worker.start()
    except FogboxError as error:
        send(writer, error)
        await writer.drain()
        return
    send(writer, "ready")

    async def answer(number: int, job: Job) -> None:
        send(writer, (number, await worker.perform(job)))

    running: set[asyncio.Task[None]] = set()
    try:
        async with asyncio.TaskGroup() as group:
            while message := await receive(reader):
                running.add(task := group.create_task(answer(*message)))
                task.add_done_callback(running.discard)
            for task in running:
                task.cancel()
    finally:
        await worker.close()


if __name__ == "__main__":
    asyncio.run(serve())
