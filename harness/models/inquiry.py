"""Sends a request until it is answered, or until control requests show whose fault it is.

An agent can choose the status and the words of a failure, so neither decides. They only say how
long to wait, and how often a request must fail.
"""

import asyncio
import random
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

from harness.base.errors import ProviderError, SettingsError
from harness.models.failures import BadRequest, Failure, Outage, Overload, Timeout
from harness.models.gate import Gate, time_limit
from harness.models.settings import ModelSettings

Value = TypeVar("Value")

FIRST_DELAY_SECONDS = 0.5
MAX_DELAY_SECONDS = 30.0
# While the controls work, there is no outage to wait out.
MAX_DELAY_WHILE_UP_SECONDS = 4.0
# Providers count their limits by the minute.
WINDOW_SECONDS = 60.0
# What a request that is sent alone may take, so that a short `timeout` never causes a loss.
ALONE_TIMEOUT_SECONDS = 600.0
# How often in a row a request must fail between controls that work. An overload counts only alone.
STRIKES: dict[type[Failure], int] = {BadRequest: 2, Outage: 4, Overload: 1}
# That many times as often in all, if controls fail in between, as when it brings a server down.
DOUBT = 3
OVERLOADS_BEFORE_ALONE = 2
REJECTED_CONTROLS = 3

# Looked for only in the reply to a control, in which an agent has no say.
_NO_CREDIT = re.compile(r"insufficient_quota")


class OwnFailure(Exception):
    """The request fails while the provider works. It has the text of the last failure."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure


class Inquiry(Generic[Value]):
    """One request's way to an answer. `controls` are tried in turn, for as long as they fail.

    `on_wait` hears of each failure and the pause after it. Where the game cannot stand still,
    `is_urgent`, only a rate limit is waited out.
    """

    def __init__(
        self,
        controls: Sequence[Callable[[], Awaitable[object]]],
        gate: Gate,
        settings: ModelSettings,
        on_wait: Callable[[Failure, float], None],
        *,
        is_urgent: bool = False,
    ) -> None:
        self.controls: list[str] = []
        self._controls = controls
        self._gate = gate
        self._settings = settings
        self._on_wait = on_wait
        self._is_urgent = is_urgent
        self._pauses = 0
        self._failed_controls = 0
        self._rejected_controls = 0
        self._down_since: float | None = None

    async def ask(self, request: Callable[[], Awaitable[Value]]) -> Value:
        """Raises `OwnFailure`, or `ProviderError` where the controls fail too."""
        strikes, in_a_row = Counter[type[Failure]](), Counter[type[Failure]]()
        overloads, down, is_up = 0, None, False
        while True:
            is_alone = is_up and overloads >= OVERLOADS_BEFORE_ALONE
            try:
                return await (self._send_alone(request) if is_alone else self._send(request))
            except Failure as error:
                failure = error
            kind = next(
                each for each in (BadRequest, Overload, Outage) if isinstance(failure, each)
            )
            overloads += is_up and kind is Overload
            is_strike = is_up and (is_alone or kind is not Overload)
            strikes[kind] += is_strike
            in_a_row[kind] += is_strike
            # A wait that is longer than an outage may last is only made if the provider works.
            is_long = failure.retry_after > self._settings.retry_seconds
            if not is_long and (down or kind is not BadRequest):
                await self._pause(failure)
            down = await self._control()
            is_up = not down
            if down:
                in_a_row.clear()
            elif in_a_row[kind] >= STRIKES[kind] or strikes[kind] >= STRIKES[kind] * DOUBT:
                raise OwnFailure(failure)
            if is_long:
                self._check_patience(down, failure.retry_after)
                await self._pause(failure)
            elif down and down.retry_after > 0:
                await self._pause(down)

    async def await_provider(self) -> None:
        """Send controls until one works. Raises `ProviderError`."""
        while down := await self._control():
            await self._pause(down)

    async def _send(self, request: Callable[[], Awaitable[Value]]) -> Value:
        return await self._gate.send(request, self._settings.timeout, is_urgent=self._is_urgent)

    async def _send_alone(self, request: Callable[[], Awaitable[Value]]) -> Value:
        timeout = max(self._settings.timeout, ALONE_TIMEOUT_SECONDS)
        async with self._gate.entered(alone=True):
            try:
                # After another run's window, there is often room at once.
                return await _within(self._settings.timeout, request)
            except Overload as failure:
                # A server may still be working on the requests that were given up.
                busy = self._settings.timeout if isinstance(failure, Timeout) else WINDOW_SECONDS
                window = max(min(busy, WINDOW_SECONDS), failure.retry_after)
                self._on_wait(failure, window)
                await asyncio.sleep(window)
            return await _within(timeout, request)

    async def _control(self) -> Failure | None:
        try:
            control = self._controls[self._failed_controls % len(self._controls)]
            await self._gate.send(
                control, self._settings.timeout, is_urgent=self._is_urgent, is_control=True
            )
        except Failure as failure:
            self.controls.append(str(failure))
            self._failed_controls += 1
            if not self._down_since:
                self._down_since, self._pauses = time.monotonic(), 0
            is_rejected = isinstance(failure, BadRequest) or _NO_CREDIT.search(str(failure))
            self._rejected_controls = self._rejected_controls + 1 if is_rejected else 0
            if self._rejected_controls >= REJECTED_CONTROLS:
                raise SettingsError(str(failure)) from None
            if not is_rejected:
                self._check_patience(failure, failure.retry_after)
            return failure
        self.controls.append("answered")
        self._down_since, self._rejected_controls = None, 0
        return None

    def _check_patience(self, down: Failure | None, wait: float) -> None:
        if not (down and self._down_since):
            return
        if self._is_urgent and not str(down).startswith("HTTP 429"):
            raise ProviderError(f"a game in real time cannot wait for it: {down}")
        waited = time.monotonic() - self._down_since
        if waited + max(wait, 0) >= self._settings.retry_seconds:
            asked = f", and asked to wait {wait:.0f} s more" if wait > 0 else ""
            raise ProviderError(f"it failed for {waited:.0f} s{asked} (see retry_seconds): {down}")

    async def _pause(self, failure: Failure) -> None:
        backoff = min(FIRST_DELAY_SECONDS * 2 ** min(self._pauses, 20), MAX_DELAY_SECONDS)
        backoff = backoff if self._down_since else min(backoff, MAX_DELAY_WHILE_UP_SECONDS)
        self._pauses += 1
        # The jitter keeps the runs of a suite from coming back all at once.
        delay = max(backoff, failure.retry_after) + random.uniform(0, backoff / 4)
        self._on_wait(failure, delay)
        await asyncio.sleep(delay)


async def _within(seconds: float, request: Callable[[], Awaitable[Value]]) -> Value:
    async with time_limit(seconds):
        return await request()
