"""Checks a request's body against the types in its vendor's SDK."""

from functools import cache

from anthropic.types.beta.message_create_params import MessageCreateParamsNonStreaming
from google.genai import types
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

SDK_TYPES = {
    "openai": ResponseCreateParamsNonStreaming,
    "anthropic": MessageCreateParamsNonStreaming,
    "openai-compatible": CompletionCreateParamsNonStreaming,
}


adapter_for = cache(TypeAdapter)


def check_against_sdk(provider, body):
    if provider != "gemini":
        exhaust(adapter_for(SDK_TYPES[provider]).validate_python(body))
        return
    fields = dict(body)
    for content in fields.pop("contents"):
        types.Content.model_validate(content)
    generation = fields.pop("generationConfig")
    types.GenerateContentConfig.model_validate(fields | generation)


def exhaust(value):
    """Pydantic checks an `Iterable` only as it is read."""
    if not isinstance(value, str) and hasattr(value, "__iter__"):
        for each in value.values() if isinstance(value, dict) else value:
            exhaust(each)
