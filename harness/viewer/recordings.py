"""Checks a recording that the page sends, in memory. Nothing of it is kept."""

import asyncio
from typing import Any

from aiohttp import web

from harness.recording.check import Accepted, Verdict, check_bytes, check_example
from harness.recording.rules import MAX_FILE_BYTES


async def check_upload(request: web.Request) -> web.Response:
    try:
        data = await request.content.readexactly(MAX_FILE_BYTES + 1)
    except asyncio.IncompleteReadError as short:
        data = short.partial
    name = request.query.get("name", "")
    return web.json_response(await asyncio.to_thread(lambda: _shown(check_bytes(name, data))))


async def check_built_in(_: web.Request) -> web.Response:
    return web.json_response(await asyncio.to_thread(lambda: _shown(check_example())))


def _shown(verdict: Verdict) -> dict[str, Any]:
    report = verdict.report()
    accepted = isinstance(verdict, Accepted)
    return {"accepted": accepted, "error": report.error, "sections": report.sections}
