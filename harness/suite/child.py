"""A worker process of the local pool. Its stdin is a socket to the command that started it."""

import asyncio
import socket

from harness.base.errors import FogboxError
from harness.models.traffic import Demand
from harness.suite.local import receive, send
from harness.suite.work import LOOK_SECONDS, Job, Worker


async def serve() -> None:
    reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=0))
    if not (greeting := await receive(reader)):
        return
    packed, backend, adapts = greeting
    try:
        worker = Worker(packed.unpack(), backend, adapts=adapts)
        await worker.start()
    except FogboxError as error:
        send(writer, error)
        await writer.drain()
        return
    send(writer, "ready")

    async def answer(number: int, job: Job) -> None:
        send(writer, (number, await worker.perform(job)))

    async def report() -> None:
        told = Demand()
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if (demand := worker.demand()) != told:
                send(writer, told := demand)

    running: set[asyncio.Task[None]] = set()
    try:
        async with asyncio.TaskGroup() as group:
            running.add(group.create_task(report()))
            while message := await receive(reader):
                running.add(task := group.create_task(answer(*message)))
                task.add_done_callback(running.discard)
            for task in running:
                task.cancel()
    finally:
        await worker.close()


if __name__ == "__main__":
    asyncio.run(serve())
