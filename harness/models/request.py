"""From a checked `model` call to the request that is sent. Nothing here does I/O."""

import binascii
from base64 import b64decode
from collections.abc import Callable, Mapping
from typing import Any

from harness.models.chat import Chat, Json
from harness.models.failures import BadRequest
from harness.models.providers import Model

# A request is sent unless its input seems to pass what is left of the budget by more than this.
OVERSHOOT_TOKENS = 16_384


def write_request(chat: Chat, model: Model, tokens_left: int) -> Json:
    provider = model.provider
    if chat.computer and chat.computer.version not in provider.api.COMPUTER_VERSIONS:
        raise BadRequest(f"{model.provider_name} has no computer tool {chat.computer.version!r}")
    if not any(turn.parts for turn in chat.turns if turn.role != "system"):
        raise BadRequest("the request has no message to answer")
    if (estimate := chat.estimated_tokens()) > tokens_left + OVERSHOOT_TOKENS:
        raise BadRequest(f"about {estimate} tokens of input, with {tokens_left} left in the budget")
    limit = output_limit(chat, model, tokens_left)
    return provider.api.write_request(chat, model.name, model.settings, limit)


def output_limit(chat: Chat, model: Model, tokens_left: int) -> int:
    limit = min(model.settings.max_tokens or model.provider.max_tokens, tokens_left)
    return min(limit, chat.max_tokens or limit)


def with_digests(request: Json, chat: Chat, store: Callable[[bytes], str]) -> Json:
    """The request with the name that `store` gives each image in place of its base64."""
    names: dict[str, str] = {}
    for image in (image for turn in chat.turns for image in turn.images):
        if image.url not in names:
            try:
                name = store(b64decode(image.data, validate=True))
            except (binascii.Error, ValueError):
                raise BadRequest("an image is not valid base64") from None
            names[image.data] = name
            names[image.url] = image.url.removesuffix(image.data) + name
    recorded: Json = _renamed(request, names) if names else request
    return recorded


def _renamed(value: Any, names: Mapping[str, str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _renamed(each, names, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each, names) for each in value]
    # Only where images stand: a word such as `user` is valid base64 too.
    return names.get(value, value) if key in ("data", "url", "image_url") else value
