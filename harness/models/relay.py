"""The `model` tool: the host holds the key, fixes the model and counts the tokens."""

import asyncio
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import structlog

from harness.base.errors import InfraError, ProviderError, SettingsError
from harness.broker.calls import Call, action_id
from harness.broker.services import Requester, Served
from harness.manifest.model import Manifest
from harness.models.chat import CHARACTERS_PER_TOKEN, Chat, Completion, Json, map_strings, read_chat
from harness.models.clients import Client
from harness.models.controls import form_of, plain_control
from harness.models.cost import CostMeter, is_priced
from harness.models.failures import BadRequest, Failure, Outage, from_status
from harness.models.gate import Gate
from harness.models.inquiry import Inquiry, OwnFailure
from harness.models.keys import ApiKey
from harness.models.memory import Memory
from harness.models.providers import Model, choose_model
from harness.models.request import output_limit, with_digests, write_request
from harness.models.reuse import EarlierReplies
from harness.records.frames import Frames
from harness.records.model import AgentHeader
from harness.records.model_log import request_hash

# The bounds of the stock declaration, past which the whole output would be withheld.
MAX_CALLS = 128
MAX_NAME = 256
MAX_TEXT = 4_000_000
_NO_IMAGES = (
    "its server takes no images, which this track or these `actions` need. Choose a model that "
    "sees, or dom-assisted with tool calls. It answered a screenshot with "
)

log = structlog.get_logger()


class _Rejection(NamedTuple):
    chat: Chat
    limit: int
    cause: str
    steps: int
    is_first: bool


class Relay:
    """Serves one run. Make it inside the event loop: the SDK loads while the game opens.

    A `client` stands in for the provider, and then no key or SDK is needed. `earlier` is the model
    log of the run's earlier attempts.
    """

    tools = frozenset({"model"})

    def __init__(
        self,
        model: Model,
        frames: Frames,
        client: Client | None = None,
        earlier: Sequence[Json] = (),
    ) -> None:
        self.reused_tokens = 0
        self.meter = CostMeter(model)
        self._model = model
        self._frames = frames
        self._key = ApiKey("") if client else model.key()
        self._memory = Memory()
        self._earlier = EarlierReplies(earlier)
        self._last_entry = earlier[-1] if earlier else {}
        self._good_limit = next((e.get("limit") for e in reversed(earlier) if "usage" in e), None)
        self._has_answered = False
        self._turned_down: dict[str, str] = {}
        self._last_rejection: _Rejection | None = None
        self._client = asyncio.create_task(asyncio.to_thread(lambda: client or self._connect()))

    @classmethod
    def for_agent(cls, agent: AgentHeader, frames: Frames, earlier: Sequence[Json] = ()) -> Self:
        return cls(choose_model(agent.model or "", agent.model_settings), frames, earlier=earlier)

    async def serve(self, call: Call, seat: Requester) -> Served:
        left = seat.broker.manifest.budgets.tokens - seat.broker.spent.tokens
        try:
            asked = read_chat(call.args)
            request = write_request(self._memory.restore(asked), self._model, left)
            recorded = with_digests(request, asked, self._frames.put)
        except BadRequest as error:
            return Served(refused=f"model: {error}"[:1000])
        entry: Json = {
            "actionId": action_id(call.number),
            "model": str(self._model),
            "request": recorded,
            "limit": (limit := output_limit(asked, self._model, left)),
        }
        try:
            reply = self._recall(asked, entry) or await self._ask(request, asked, entry, seat)
            entry |= {"usage": reply.usage.as_json(), "cost": self.meter.note_reply(reply.usage)}
        except OwnFailure as error:
            cause = self._key.scrub_error(str(error))
            entry |= {"error": cause, "fault": "agent"}
            self._last_rejection = _Rejection(
                asked, limit, cause, seat.broker.spent.steps, not self._has_answered
            )
            return Served(refused=f"{self._model} rejected the request: {cause}")
        finally:
            seat.log("model", entry)
        self._good_limit, self._has_answered = limit, True
        reply, tokens = self._memory.keep(asked, reply), reply.usage.input + reply.usage.output
        self.reused_tokens += tokens if entry.get("reused") else 0
        return Served(output=_output(reply), tokens=tokens)

    async def await_provider(self, manifest: Manifest) -> None:
        """Where the provider stopped the last attempt, begin no game until it answers again.

        An agent that asked its model only when it was losing would otherwise play until it won.
        """
        if self._last_entry.get("fault") in ("provider", "settings"):
            with self._explaining({}):
                await self._inquiry({}, self._last_entry["limit"], manifest).await_provider()

    async def check_form(self, seat: Requester) -> None:
        """Raise if a stock agent that has left gave up over what its settings make it send."""
        rejection = self._last_rejection
        if not rejection or rejection.steps != seat.broker.spent.steps:
            return
        inquiry = self._inquiry({}, rejection.limit, seat.broker.manifest)
        with self._explaining({}):
            # Until a model has answered, all that was sent follows from the settings and the game.
            if rejection.is_first:
                # It leaves after an answer only if it had to drop the images to get one.
                is_blind = self._has_answered and any(each.images for each in rejection.chat.turns)
                raise SettingsError(_NO_IMAGES * is_blind + rejection.cause)
            try:
                await inquiry.ask(partial(self._control, form_of(rejection.chat), rejection.limit))
            except OwnFailure as error:
                raise SettingsError(str(error)) from None

    async def close(self) -> None:
        await (await self._client).close()

    def _connect(self) -> Client:
        # Loads the prices here, off the event loop.
        is_priced(self._model)
        try:
            return self._model.connect(self._key)
        except Exception as error:
            cause = self._key.scrub_error(f"{type(error).__name__}: {error}")
            raise InfraError(f"The SDK for {self._model} did not start: {cause}") from None

    def _recall(self, chat: Chat, entry: Json) -> Completion | None:
        """What the same request has come to before. Raises `OwnFailure` if it was turned down."""
        if earlier := self._earlier.take(entry):
            entry["reused"] = True
            if "usage" not in earlier:
                raise OwnFailure(Failure(earlier["error"]))
            entry["response"] = earlier["response"]
            return self._read(earlier["response"], chat)
        if cause := self._turned_down and self._turned_down.get(request_hash(entry)):
            raise OwnFailure(Failure(cause))
        return None

    async def _ask(self, request: Json, chat: Chat, entry: Json, seat: Requester) -> Completion:
        await asyncio.shield(self._client)
        manifest = seat.broker.manifest
        inquiry = self._inquiry(entry, entry["limit"], manifest, manifest.time.mode == "realtime")
        try:
            with self._explaining(entry):
                entry["response"], reply = await inquiry.ask(partial(self._send, request, chat))
        except OwnFailure as error:
            # A plain outage may be chance, and costs little to look into again.
            if type(error.failure) is not Outage:
                self._turned_down[request_hash(entry)] = str(error)
            raise
        finally:
            if inquiry.controls:
                entry["controls"] = list(map(self._key.scrub_error, inquiry.controls))
        return reply

    def _inquiry(
        self, entry: Json, limit: int, manifest: Manifest, is_urgent: bool = False
    ) -> Inquiry[tuple[Json, Completion]]:
        def on_wait(failure: Failure, delay: float) -> None:
            cause = self._key.scrub_error(str(failure))
            entry.setdefault("retried", []).append(cause)
            facts = {"model": str(self._model), "seconds": round(delay, 1), "cause": cause[:200]}
            log.warning("waiting to ask the model again", **facts)

        # An agent can lower the limit on the output, so a control may pass with any of these.
        chat = plain_control()
        limits = limit, self._good_limit, output_limit(chat, self._model, manifest.budgets.tokens)
        controls = [partial(self._control, chat, each) for each in dict.fromkeys(limits) if each]
        return Inquiry(controls, self._gate, self._model.settings, on_wait, is_urgent=is_urgent)

    @cached_property
    def _gate(self) -> Gate:
        return Gate(self._model.endpoint or self._model.provider_name, self._model.name)

    @contextmanager
    def _explaining(self, entry: Json) -> Iterator[None]:
        try:
            yield
        except ProviderError as error:
            cause, is_settings = self._key.scrub_error(str(error)), type(error) is SettingsError
            entry |= {"error": cause, "fault": "settings" if is_settings else "provider"}
            raise type(error)(f"The model {self._model} cannot be used: {cause}") from None

    async def _control(self, chat: Chat, limit: int) -> tuple[Json, Completion]:
        model = self._model
        request = model.provider.api.write_request(chat, model.name, model.settings, limit)
        return await self._send(request, chat)

    async def _send(self, request: Json, chat: Chat) -> tuple[Json, Completion]:
        body = await (await asyncio.shield(self._client)).send(request)
        try:
            response = map_strings(json.loads(body), self._clean)
            _raise_reported_error(response)
            reply = self._read(response, chat)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Outage(f"the reply is not a model's answer: {body!r}") from None
        self.meter.note_sent(reply.usage)
        return response, reply

    def _read(self, response: Json, chat: Chat) -> Completion:
        return _completed(self._model.provider.api.read_reply(response, chat), chat)

    def _clean(self, text: str) -> str:
        # With a lone surrogate in it, the agent could not send the message back.
        return self._key.scrub_reply(text).encode(errors="replace").decode()


def _raise_reported_error(response: Json) -> None:
    """Gateways that have already sent a 200 report a failure in the body."""
    if error := response.get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        if not isinstance(code, int):
            # The words choose only how the request is tried again, never whose fault it is.
            kind = f"{code} {error.get('type')}" if isinstance(error, dict) else str(error)
            code = (
                429
                if re.search("(?i)rate.?limit|overload", kind)
                else 400
                if "invalid" in kind
                else 500
            )
        raise from_status(code, json.dumps(error), {})


def _completed(reply: Completion, chat: Chat) -> Completion:
    """The reply with what a provider may leave undone: stop sequences, bounds and counting."""
    text = reply.text[:MAX_TEXT]
    for stop in chat.stop:
        text = text.partition(stop)[0]
    calls = tuple(
        replace(call, name=call.name[:MAX_NAME], arguments=call.arguments[:MAX_TEXT])
        for call in reply.calls[:MAX_CALLS]
    )
    written = len(reply.text) + sum(len(call.arguments) for call in reply.calls)
    # A server that reports no usage must not make the budget endless.
    usage = replace(
        reply.usage,
        input=reply.usage.input or max(1, chat.estimated_tokens()),
        output=reply.usage.output or -(-written // CHARACTERS_PER_TOKEN),
    )
    finish = "tool_calls" if calls and reply.finish == "stop" else reply.finish
    is_whole = (text, calls) == (reply.text, reply.calls)
    return Completion(text, calls, finish, usage, reply.native if is_whole else None)


def _output(reply: Completion) -> Json:
    message: Json = {"role": "assistant", "content": reply.text}
    if reply.calls:
        message["tool_calls"] = [call.as_json() for call in reply.calls]
    # Cached tokens stay on the host: they would tell whether another run had sent the same prompt.
    usage = {
        "prompt_tokens": reply.usage.input,
        "completion_tokens": reply.usage.output,
        "total_tokens": reply.usage.input + reply.usage.output,
    }
    return {"message": message, "finish_reason": reply.finish, "usage": usage}
