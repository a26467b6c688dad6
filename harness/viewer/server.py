"""The web server that `view` and `play` share."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from harness.viewer.address import Address
from harness.viewer.guard import add_headers, admit_only

_STATIC = Path(__file__).with_name("static")
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_SHUTDOWN_SECONDS = 0.5


@asynccontextmanager
async def serving(address: Address, routes: Iterable[web.RouteDef]) -> AsyncIterator[None]:
    """Serves the routes directly under the token, so that all links can be relative."""

    async def add_slash(_: web.Request) -> web.Response:
        raise web.HTTPFound(f"/{address.token}/")

    app = web.Application(middlewares=[admit_only(address.token)])
    app.on_response_prepare.append(add_headers)
    app.router.add_get(f"/{address.token}", add_slash)
    files = [web.get(f"/static/{path.name}", _static(path)) for path in _STATIC.iterdir()]
    for route in [*routes, *files]:
        app.router.add_route(route.method, f"/{address.token}{route.path}", route.handler)
    # An access log would hold the token.
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS)
    await runner.setup()
    try:
        await web.SockSite(runner, address.listener).start()
        yield
    finally:
        await runner.cleanup()


def _static(path: Path) -> Handler:
    async def send(_: web.Request) -> web.Response:
        return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix])

    return send
