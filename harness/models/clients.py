"""Sends a finished request through a vendor's SDK, with the SDK's own retries off.

Each SDK is imported when it is needed, as they are extras and slow to load.
"""

import json
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from harness.models.apis.message_stream import whole_message
from harness.models.chat import Json
from harness.models.failures import Outage, from_status

# An SDK wants a key even where the server does not, and would take one from the environment.
NO_KEY = "none"


@dataclass(frozen=True)
class Client:
    """A connection to a provider. `send` returns the reply's body, or raises a `Failure`."""

    send: Callable[[Json], Awaitable[str | bytes]]
    close: Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Endpoint:
    """Where requests go. Without a `url`, the SDK reads its own environment variables."""

    key: str = field(repr=False)
    url: str | None = None


def openai_responses(endpoint: Endpoint) -> Client:
    import openai

    return _posting(openai, openai.AsyncOpenAI, endpoint, "/responses")


def openai_chat(endpoint: Endpoint) -> Client:
    import openai

    return _posting(openai, openai.AsyncOpenAI, endpoint, "/chat/completions")


def anthropic_messages(endpoint: Endpoint) -> Client:
    import anthropic

    return _posting(anthropic, anthropic.AsyncAnthropic, endpoint, "/v1/messages")


def _posting(sdk: ModuleType, client_class: Any, endpoint: Endpoint, path: str) -> Client:
    client = client_class(
        api_key=endpoint.key or NO_KEY,
        base_url=endpoint.url,
        default_headers=dict.fromkeys(_account_headers(sdk), sdk.Omit()) if endpoint.url else None,
        max_retries=0,
        timeout=sdk.Timeout(None, connect=10),
    )

    async def send(request: Json) -> bytes:
        body = dict(request)
        # As in Anthropic's SDK, `betas` stands for a header.
        headers = {"anthropic-beta": ",".join(body.pop("betas"))} if "betas" in body else {}
        try:
            # `post` sends the body as it is recorded, and skips the typed methods' slow rewrite.
            reply: bytes = await client.post(
                path, cast_to=bytes, body=body, options={"headers": headers}
            )
        except sdk.APIStatusError as error:
            response = error.response
            raise from_status(response.status_code, response.text, response.headers) from None
        except Exception as error:
            raise _lost(error) from None
        return whole_message(reply) if body.get("stream") else reply

    return Client(send, client.close)


def _account_headers(sdk: ModuleType) -> list[str]:
    """The headers that an SDK fills from the environment, which are for the vendor alone."""
    custom = os.environ.get(f"{sdk.__name__.upper()}_CUSTOM_HEADERS", "").split("\n")
    names = [line.partition(":")[0].strip() for line in custom if ":" in line]
    return [*names, "OpenAI-Organization", "OpenAI-Project"]


def gemini_content(endpoint: Endpoint) -> Client:
    from google import genai
    from google.genai import errors, types

    options = types.HttpOptions(
        base_url=endpoint.url, retry_options=types.HttpRetryOptions(attempts=1)
    )
    client = genai.Client(api_key=endpoint.key or NO_KEY, vertexai=False, http_options=options)

    async def send(request: Json) -> str:
        body = dict(request)
        model = body.pop("model")
        config = types.GenerateContentConfig(
            # `extra_body` replaces the placeholder below, so the body is sent as it is recorded.
            http_options=types.HttpOptions(extra_body=body),
            # One request, and its reply as it came: the SDK is to make no further ones of its own.
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            automatic_continuation=False,
            should_return_http_response=True,
        )
        try:
            reply = await client.aio.models.generate_content(
                model=model, contents="-", config=config
            )
        except errors.APIError as error:
            headers = getattr(error.response, "headers", {})
            raise from_status(error.code, json.dumps(error.details), headers) from None
        except Exception as error:
            raise _lost(error) from None
        return (reply.sdk_http_response and reply.sdk_http_response.body) or ""

    async def close() -> None:
        await client.aio.aclose()
        client.close()

    return Client(send, close)


def _lost(error: BaseException) -> Outage:
    """An outage, from an error of whichever HTTP library the SDK found."""
    cause = error.__cause__ or error
    return Outage(f"the connection failed ({type(cause).__name__}: {cause})")
