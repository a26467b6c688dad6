"""Decides what a window gets where the reply itself would leave it blank, or show source code."""

from collections.abc import Callable, Mapping
from http.client import responses
from urllib.parse import urljoin

from aiohttp import web

from harness.browser.site import ORIGIN, is_own, is_viewable

_WINDOWS = {"document", "iframe", "frame", "embed", "object"}
_REDIRECTS = {301, 302, 303, 307, 308}
_SOURCE_CODE = ("javascript", "ecmascript", "json", "css", "python", "yaml")


def fills_window(request: web.BaseRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest") in _WINDOWS


def stay(what: str, note_blocked: Callable[[str], None]) -> web.Response:
    """The reply on which a window keeps the page that it has."""
    note_blocked(what)
    return web.Response(status=204)


def screened(
    request: web.BaseRequest,
    note_blocked: Callable[[str], None],
    status: int,
    headers: Mapping[str, str],
) -> web.Response | None:
    """What stands in for a server's reply, or None if the reply may go on as it is."""
    if not fills_window(request) or status in (204, 205, 304):
        return None
    if status in _REDIRECTS and "Location" in headers:
        try:
            target = urljoin(ORIGIN + request.raw_path, headers["Location"])
        except ValueError:
            target = headers["Location"]
        return None if is_own(target) or is_own(f"{target}/") else stay(target, note_blocked)
    kind = headers.get("Content-Type", "").lower()
    is_shown = is_viewable(kind) or kind.startswith("text/plain")
    if status >= 400 and (not is_shown or headers.get("Content-Length") == "0"):
        return web.Response(status=status, text=f"{status} {responses.get(status, 'Error')}")
    if headers.get("Content-Disposition", "").lower().lstrip().startswith("attachment"):
        return stay("download", note_blocked)
    # Without a type, the browser goes by the content.
    if is_shown or not kind:
        return None
    is_source = any(word in kind for word in _SOURCE_CODE)
    return stay("navigation" if is_source else "download", note_blocked)
