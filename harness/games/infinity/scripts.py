"""Lets only an app's own scripts run in its page.

The page writes the state that is judged. So where an app shows typed text as markup, an agent
could otherwise type a script, and write any state it liked.
"""

import base64
import hashlib
import html
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_INLINE_SCRIPT = re.compile(r"<script\b[^>]*>(.*?)</script", re.IGNORECASE | re.DOTALL)
_HANDLER = re.compile(r"""(?<![\w.$-])on([a-z]+)=(?![=>])(?:"([^"]*)"|'([^']*)')?""", re.IGNORECASE)
_QUOTED_VALUE = re.compile(r"'\$\{[^{}]*\}'")
# Signs that a script puts the handler together in some other way, or sets one by other means.
_ASSEMBLED = re.compile(r"""\$\{|\\|["'`]\s*\+|\+\s*["'`]|^\s*$""")
_OTHER_MEANS = re.compile(r"""javascript:|setAttribute\(\s*["'`]on""")
_ALWAYS = "script-src 'self' 'unsafe-eval' blob:"


@dataclass(frozen=True)
class OwnScripts:
    """A content security policy, and the adapter that runs the handlers which it cannot list.

    An app whose inline handlers cannot all be told from its source gets neither.
    """

    policy: str | None = None
    adapter: str = ""

    @classmethod
    def of(cls, files: Iterable[Path]) -> "OwnScripts":
        sources, templates = set[str](), set[tuple[str, ...]]()
        for path in files:
            if path.suffix.lower() not in (".html", ".htm", ".js", ".mjs"):
                continue
            text = path.read_text("utf-8", "replace")
            sources.update(filter(None, _INLINE_SCRIPT.findall(text)))
            if _OTHER_MEANS.search(text):
                return cls()
            for event, double, single in _HANDLER.findall(text):
                parts = _QUOTED_VALUE.split(html.unescape(double or single))
                if _ASSEMBLED.search("0".join(parts)):
                    return cls()
                if len(parts) == 1:
                    sources.add(parts[0])
                else:
                    templates.add((event.lower(), *parts))
        policy = " ".join([_ALWAYS, "'unsafe-hashes'", *sorted(map(_hash, sources))])
        rebind = Path(__file__).with_name("handlers.js").read_text("utf-8")
        return cls(policy, f"({rebind})({json.dumps(sorted(templates))})" if templates else "")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
