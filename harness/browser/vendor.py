"""Where a game keeps its copies of outside assets, and how they stand in for their URLs."""

import asyncio
import base64
import contextlib
import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urldefrag, urlsplit

from harness.base.errors import InfraError
from harness.browser.site import content_type

if TYPE_CHECKING:
    from harness.browser.tab import Tab

# For addresses without a file extension, such as a font service's style sheet.
_TYPE_BY_USE = {"Script": "text/javascript", "Stylesheet": "text/css", "Document": "text/html"}


def vendored_path(folder: Path, url: str) -> Path:
    parts = urlsplit(url)
    digest = hashlib.sha256(url.encode()).hexdigest()[:12]
    name = _safe(parts.path.rpartition("/")[2])[-80:]
    return folder / "vendor" / _safe(parts.hostname or "").lstrip(".") / f"{digest}-{name}"


async def serve_vendored(tab: "Tab", copies: Mapping[str, Path]) -> None:
    if not copies:
        return
    files = {spelling: path for url, path in copies.items() for spelling in _spellings(url)}
    tab.traffic.vendored = frozenset(files)

    async def answer(event: dict[str, Any]) -> None:
        path = files[event["request"]["url"]]
        kind = _TYPE_BY_USE.get(event["resourceType"]) or content_type(path.name)
        headers = {"Content-Type": kind, "Access-Control-Allow-Origin": "*"}
        reply = {
            "requestId": event["requestId"],
            "responseCode": 200,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode(await asyncio.to_thread(path.read_bytes)).decode(),
        }
        with contextlib.suppress(InfraError):  # The page may have stopped waiting.
            await tab.send("Fetch.fulfillRequest", reply)

    tab.on("Fetch.requestPaused", answer)
    patterns = [{"urlPattern": re.sub(r"[*?\\]", r"\\\g<0>", url)} for url in files]
    await tab.send("Fetch.enable", {"patterns": patterns})


def _spellings(url: str) -> list[str]:
    """The ways a browser may ask for the address. `//cdn.example/lib.js` takes http."""
    parts = urlsplit(quote(urldefrag(url).url, safe="%/:?#[]@!$&'()*+,;=|^"))
    parts = parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/")
    return [parts._replace(scheme=scheme).geturl() for scheme in ("http", "https")]


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]", "_", name)
