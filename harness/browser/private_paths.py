"""Recognises the paths of a server that only the judge may ask for, however they are spelt."""

import re
import unicodedata
from collections.abc import Iterable
from urllib.parse import unquote

from aiohttp import web

_METHOD_HEADERS = ("X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override")


class PrivatePaths:
    """The entries of `server.private`: each a prefix, with or without a method before it."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._rules = []
        for entry in entries:
            method, _, rest = entry.partition("/")
            prefix = re.escape(_plain(rest))
            # Servers take `/admin` and `/admin.json` for `/admin/`, but `/administer` is another.
            end = r"(?![\w-])" if entry.endswith("/") and prefix else ""
            self._rules.append((method.strip().upper(), re.compile(prefix + end)))

    def bars(self, request: web.BaseRequest) -> bool:
        if not self._rules:
            return False
        raw = request.rel_url.raw_path
        claimed = [request.headers.get(name, "") for name in _METHOD_HEADERS]
        claimed += [request.method, *request.query.getall("_method", ())]
        methods = {"", *(name.strip().upper().replace("HEAD", "GET") for name in claimed)}
        # Some servers read `//host/path` as an address.
        readings = {_plain(raw), _plain(re.sub(r"^//+[^/]*", "", raw))}
        return any(
            path.startswith("..") or "/.." in path or (method in methods and rule.match(path))
            for method, rule in self._rules
            for path in readings
        )


def _plain(path: str) -> str:
    """The path as the most lenient server would read it, without its outer slashes."""
    for _ in range(len(path)):
        wide = re.sub(r"%[uU]([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), path)
        if (decoded := unicodedata.normalize("NFKC", unquote(wide))) == path:
            break
        path = decoded
    parts = (re.sub(r";.*|[\s\x00-\x1f]", "", part) for part in re.split(r"[/\\]", path))
    return "/".join(part for part in parts if part not in ("", ".")).casefold()
