"""Copies a game's outside assets into its folder, once, so that runs need no network."""

from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from harness.base.errors import InfraError, InputError
from harness.browser.folder import read_spec
from harness.browser.vendor import vendored_path

MAX_BYTES = 256 * 1024 * 1024
TIMEOUT_SECONDS = 30


def vendor_assets(folder: Path) -> Iterator[tuple[str, Path]]:
    """Download each `vendor` address of game.yaml that has no copy yet, and yield it."""
    for url in read_spec(folder).vendor:
        path = vendored_path(folder, url)
        if path.exists():
            continue
        content = _download(url)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)
        yield url, path


def _download(url: str) -> bytes:
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(f"Cannot vendor {url}: it is not an http or https address")
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read(MAX_BYTES + 1)
            unread = response.length
    except (OSError, HTTPException, ValueError) as error:
        raise InfraError(f"Cannot download {url}: {error}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"Cannot vendor {url}: it is larger than {MAX_BYTES} bytes")
    if unread:
        raise InfraError(f"Cannot download {url}: the connection closed early")
    return content
