"""The `model` tool: the host holds the key, fixes the model and counts the tokens."""

import asyncio
import json
from dataclasses import asdict, replace
from typing import Self

import structlog

from harness.base.errors import InfraError
from harness.broker.calls import Call, action_id
from harness.broker.services import Requester, Served
from harness.models.chat import CHARACTERS_PER_TOKEN, Chat, Completion, Json, map_strings, read_chat
from harness.models.clients import Client
from harness.models.failures import BadRequest, Failure, Outage, from_status, with_retries
from harness.models.keys import ApiKey
from harness.models.memory import Memory
from harness.models.providers import Model, choose_model
from harness.models.request import with_digests, write_request
from harness.records.frames import Frames
from harness.records.model import AgentHeader

# The bounds of the stock declaration, past which the whole output would be withheld.
MAX_CALLS = 128
MAX_NAME = 256
MAX_TEXT = 4_000_000

log = structlog.get_logger()


class Relay:
    """Serves one run. Make it inside the event loop: the SDK loads while the game opens.

    A `client` stands in for the provider, and then no key or SDK is needed.
    """

    tools = frozenset({"model"})

    def __init__(self, model: Model, frames: Frames, client: Client | None = None) -> None:
        self._model = model
        self._frames = frames
        self._key = ApiKey("") if client else model.key()
        self._memory = Memory()
        self._client = asyncio.create_task(asyncio.to_thread(lambda: client or self._connect()))

    @classmethod
    def for_agent(cls, agent: AgentHeader, frames: Frames) -> Self:
        return cls(choose_model(agent.model or "", agent.model_settings), frames)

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
        }
        try:
            reply = await self._ask(request, asked, entry)
            entry["usage"] = asdict(reply.usage)
        except Failure as error:
            entry["error"] = cause = self._key.scrub_error(str(error))
            if isinstance(error, BadRequest):
                return Served(refused=f"{self._model} rejected the request: {cause}")
            raise InfraError(f"The model {self._model} cannot be used: {cause}") from None
        finally:
            seat.log("model", entry)
        reply = self._memory.keep(asked, reply)
        return Served(output=_output(reply), tokens=reply.usage.input + reply.usage.output)

    async def close(self) -> None:
        await (await self._client).close()

    def _connect(self) -> Client:
        try:
            return self._model.connect(self._key)
        except Exception as error:
            cause = self._key.scrub_error(f"{type(error).__name__}: {error}")
            raise InfraError(f"The SDK for {self._model} did not start: {cause}") from None

    async def _ask(self, request: Json, chat: Chat, entry: Json) -> Completion:
        client, settings = await asyncio.shield(self._client), self._model.settings

        async def attempt() -> Completion:
            body = await client.send(request)
            try:
                entry["response"] = response = map_strings(json.loads(body), self._clean)
                _raise_reported_error(response)
                return _completed(self._model.provider.api.read_reply(response, chat), chat)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                entry.pop("response", None)
                raise Outage(f"the reply is not a model's answer: {body!r}") from None
            except Failure:
                del entry["response"]
                raise

        def on_retry(outage: Outage, delay: float) -> None:
            cause = self._key.scrub_error(str(outage))
            entry.setdefault("retried", []).append(cause)
            log.warning("asking the model again", after_seconds=round(delay, 1), cause=cause[:200])

        return await with_retries(
            attempt,
            timeout=settings.timeout,
            retry_seconds=settings.retry_seconds,
            on_retry=on_retry,
        )

    def _clean(self, text: str) -> str:
        # With a lone surrogate in it, the agent could not send the message back.
        return self._key.scrub_reply(text).encode(errors="replace").decode()


def _raise_reported_error(response: Json) -> None:
    """Gateways that have already sent a 200 report a failure in the body."""
    if error := response.get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        if not isinstance(code, int):
            is_about_input = any(word in str(code) for word in ("invalid", "image", "policy"))
            code = 400 if is_about_input else 429 if "rate_limit" in str(code) else 500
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
