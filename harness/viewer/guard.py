"""Keeps other web pages and other users of the machine out of the viewer."""

import re
from hmac import compare_digest

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

# Any port, so that a tunnel may forward from another. A rebound DNS name never matches.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def admit_only(token: str) -> Middleware:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not _LOOPBACK.fullmatch(host) or not _is_own_request(request, host):
            raise web.HTTPForbidden(text="This viewer answers only its own pages, on loopback.")
        given = request.path.removeprefix("/").partition("/")[0]
        if not compare_digest(given.encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that fogbox printed.")
        return await handler(request)

    return guard


def _is_own_request(request: web.Request, host: str) -> bool:
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        return False
    # The address may be followed as a link from elsewhere, such as a notebook, but not embedded.
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    return is_link or not is_foreign


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
