"""What the user may set with `--model-setting`."""

from typing import Literal

from pydantic import Field

from harness.base.declared import StrictModel

COMMON = frozenset({"max_tokens", "timeout", "retry_seconds"})
# These steer the stock model agent, and are all of the settings that enter its sandbox.
OF_THE_AGENT = frozenset({"actions", "computer_version", "images", "image_pixels", "history"})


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

    timeout: float = Field(300.0, gt=0, le=86_400)
    retry_seconds: float = Field(120.0, ge=0, le=86_400)

    actions: Literal["auto", "tools", "text", "computer"] | None = None
    computer_version: str | None = None
    images: int | None = Field(None, ge=0, le=100)
    image_pixels: int | None = Field(None, ge=1024)
    history: int | None = Field(None, ge=0, le=3_000_000)
