"""What the user may set with `--model-setting`."""

import re
from typing import Literal

import yaml
from pydantic import Field, field_validator
from yarl import URL

from harness.base.declared import StrictModel

COMMON = frozenset({"max_tokens", "timeout", "retry_seconds", "base_url", "api_key_env", "price"})
# These steer the stock model agent, and are all of the settings that enter its sandbox.
OF_THE_AGENT = frozenset(
    {"actions", "computer_version", "coordinates", "constrain", "system"}
    | {"images", "image_pixels", "history"}
)


class Price(StrictModel):
    """US dollars for a million tokens. Without `cached`, cached input costs as much as input."""

    input: float = Field(ge=0, le=1e9)
    cached: float | None = Field(None, ge=0, le=1e9)
    output: float = Field(ge=0, le=1e9)


class ModelSettings(StrictModel):
    """A model's settings. What is unset is left to the provider, or to the stock agent."""

    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=-1)
    min_p: float | None = Field(None, ge=0, le=1)
    seed: int | None = Field(None, ge=0, lt=2**31)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    repetition_penalty: float | None = Field(None, gt=0, le=10)
    reasoning_effort: str | None = Field(None, pattern=r"^[a-z]{1,16}$")
    thinking_budget: int | None = Field(None, ge=0, le=1_000_000)
    max_tokens: int | None = Field(None, ge=1, le=1_000_000)

    base_url: str | None = Field(None, max_length=2000)
    api_key_env: str | None = None
    price: Price | None = None
    timeout: float = Field(300.0, gt=0, le=86_400)
    retry_seconds: float = Field(900.0, ge=0, le=86_400)

    actions: Literal["auto", "tools", "text", "computer", "ui-tars", "qwen"] | None = None
    computer_version: str | None = None
    coordinates: Literal["pixels", "thousandths"] | None = None
    constrain: bool | None = None
    system: str | None = Field(None, max_length=20_000)
    images: int | None = Field(None, ge=0, le=100)
    image_pixels: int | None = Field(None, ge=1024)
    history: int | None = Field(None, ge=0, le=3_000_000)

    @field_validator("price", mode="before")
    @classmethod
    def _from_the_command_line(cls, value: object) -> object:
        try:
            price = (
                yaml.safe_load(value[:200].replace(":", ": ")) if isinstance(value, str) else value
            )
        except yaml.YAMLError:
            price = value
        if not isinstance(price, dict | None):
            raise ValueError("expected dollars for a million tokens, as {input: 3, output: 15}")
        return price

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, text: str | None) -> str | None:
        if text is None:
            return None
        url = URL(text := text.strip())
        if url.scheme not in ("http", "https") or not url.host or re.search(r"[\s\x00-\x1f]", text):
            raise ValueError("expected an address such as http://127.0.0.1:8000/v1")
        if url.user or url.password or url.query_string or url.fragment:
            raise ValueError("it is recorded, so it holds no login or query; use api_key_env")
        return text

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, text: str | None) -> str | None:
        if text is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,99}", text):
            raise ValueError("expected the name of an environment variable, not the key")
        return text
