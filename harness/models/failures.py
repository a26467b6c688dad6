"""Whose fault a failed request is, and when to send it again."""

import asyncio
import random
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import TypeVar

Value = TypeVar("Value")
FIRST_DELAY_SECONDS = 0.5
MAX_DELAY_SECONDS = 30.0
OUTAGE_ATTEMPTS = 5
# Enough for the delays to outlast a limit per minute.
RATE_LIMIT_ATTEMPTS = 8

# Faults of the account that providers report with the status of a bad or a hasty request.
_ACCOUNT = re.compile(
    r"API_KEY_INVALID|API key (not valid|expired)|(incorrect|invalid)[ _]api[ _]key"
    r"|FAILED_PRECONDITION|credit balance is too low|API usage limits|insufficient_quota"
    r"|model_not_found|not a valid model ID",
    re.IGNORECASE,
)
_RETRY_DELAY = re.compile(r"""retryDelay['"]: ?['"](\d+(?:\.\d+)?)s""")


class Failure(Exception):
    """A failed request. Its text may quote the provider, so it is scrubbed and never crosses."""


class BadRequest(Failure):
    """The request is at fault: a refused call."""


class Unusable(Failure):
    """The key, the account or the model's name is at fault, and waiting will not help."""


class Outage(Failure):
    def __init__(self, cause: str, retry_after: float = 0, rate_limit: bool = False) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        self.attempts = RATE_LIMIT_ATTEMPTS if rate_limit else OUTAGE_ATTEMPTS


def from_status(status: int, text: str, headers: Mapping[str, str]) -> Failure:
    cause = f"HTTP {status}: {text}"
    if status < 500 and _ACCOUNT.search(text):
        return Unusable(cause)
    if status in (400, 413, 422):
        return BadRequest(cause)
    if status in (408, 409, 429) or status >= 500:
        return Outage(cause, _retry_after(text, headers), rate_limit=status in (429, 529))
    return Unusable(cause)


def _retry_after(text: str, headers: Mapping[str, str]) -> float:
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return float(milliseconds) / 1000
        if (after := headers.get("retry-after")) and ":" in after:
            return parsedate_to_datetime(after).timestamp() - time.time()
        return float(after or next(iter(_RETRY_DELAY.findall(text)), 0))
    except ValueError:
        return 0


async def with_retries(
    attempt: Callable[[], Awaitable[Value]],
    *,
    timeout: float,
    retry_seconds: float,
    on_retry: Callable[[Outage, float], None],
) -> Value:
    """Retries outages. No attempt begins after `retry_seconds`, and none outlasts `timeout`."""
    deadline, attempts = time.monotonic() + retry_seconds, 0
    while True:
        try:
            async with asyncio.timeout(timeout):
                return await attempt()
        except TimeoutError:
            outage = Outage(f"no reply within {timeout:g} s")
        except Outage as error:
            outage = error
        backoff = min(FIRST_DELAY_SECONDS * 2**attempts, MAX_DELAY_SECONDS)
        # The jitter keeps the runs of a suite from coming back all at once.
        delay = max(backoff, outage.retry_after) + random.uniform(0, backoff / 4)
        attempts += 1
        if attempts >= outage.attempts or time.monotonic() + delay > deadline:
            asked = f", asked to wait {outage.retry_after:g} s" if outage.retry_after > 0 else ""
            raise Outage(f"gave up at attempt {attempts}{asked}: {outage}")
        on_retry(outage, delay)
        await asyncio.sleep(delay)
