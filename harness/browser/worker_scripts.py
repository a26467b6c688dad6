"""Answers the addresses at which page/workers.js starts a worker under Fogbox's own script."""

import json
import re

from aiohttp import web

from harness.browser.script import worker_script

_MARKED = re.compile(r"(/.*)[?&]fogbox-worker=(classic|module|runtime)")
_RUNTIME = "/?fogbox-worker=runtime"


def worker_reply(request: web.BaseRequest) -> web.Response | None:
    """Fogbox's script, or one that loads it and then the game's. None for any other request."""
    if not (marked := _MARKED.fullmatch(request.raw_path)):
        return None
    if request.headers.get("Sec-Fetch-Dest") not in ("worker", "script"):
        return web.Response(status=404)
    address, kind = marked.groups()
    loading = "import {};" if kind == "module" else "importScripts({});"
    loader = "".join(loading.format(json.dumps(each)) for each in (_RUNTIME, address))
    return web.Response(
        text=worker_script() if kind == "runtime" else loader,
        content_type="text/javascript",
        headers={"Cache-Control": "max-age=86400"},
    )
