"""How a request to a provider can fail. None of these says whose fault it is; `inquiry` does."""

import json
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

_OF_LOAD = (408, 429, 503, 504, 524, 529)
_LONGEST_WAIT = 86_400


class Failure(Exception):
    """A failed request. Its text may quote the provider, so it is scrubbed and never crosses."""

    retry_after: float = 0


class BadRequest(Failure):
    """The request was rejected."""


class Outage(Failure):
    """The request got no answer that can be used."""


class Overload(Outage):
    """The request was turned away or timed out, which other requests may have caused."""


class Timeout(Overload):
    """No reply came in time."""


def from_status(status: int, text: str, headers: Mapping[str, str]) -> Failure:
    cause = f"HTTP {status}: {text}"
    if status < 500 and status not in (*_OF_LOAD, 409):
        return BadRequest(cause)
    failure = Overload(cause) if status in _OF_LOAD else Outage(cause)
    seconds = _retry_after(text, headers)
    failure.retry_after = min(seconds, _LONGEST_WAIT) if math.isfinite(seconds) else 0
    return failure


def _retry_after(text: str, headers: Mapping[str, str]) -> float:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if milliseconds := headers.get("retry-after-ms"):
            return float(milliseconds) / 1000
        if after := headers.get("retry-after"):
            is_date = ":" in after
            return (
                parsedate_to_datetime(after).timestamp() - time.time() if is_date else float(after)
            )
        # Gemini's field. The message beside it may quote the agent, so the text is not searched.
        body = json.loads(text)
        for detail in body.get("error", body)["details"]:
            if "retryDelay" in detail:
                return float(detail["retryDelay"].removesuffix("s"))
    return 0
