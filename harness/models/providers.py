"""The providers, and the check of a model's name and settings before a run starts."""

import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, Protocol

from pydantic import ValidationError

from harness.base.declared import did_you_mean
from harness.base.errors import InputError
from harness.base.extras import missing_extra
from harness.models import clients
from harness.models.apis import chat_completions, gemini, messages, responses
from harness.models.chat import Chat, Completion, Json
from harness.models.keys import ApiKey, read_key
from harness.models.settings import COMMON, OF_THE_AGENT, ModelSettings

# The time that Anthropic's SDK expects a reply to take.
SECONDS_PER_TOKEN = 3600 / 128_000


class Api(Protocol):
    """A module of `apis`: pure translation to and from one wire format."""

    SETTINGS: frozenset[str]
    # Each version of the computer tool, with the models that take it; the first match holds.
    COMPUTER_VERSIONS: dict[str, str]

    def write_request(
        self, chat: Chat, model: str, settings: ModelSettings, limit: int
    ) -> Json: ...

    def read_reply(self, response: Json, chat: Chat) -> Completion: ...


@dataclass(frozen=True)
class Provider:
    api: Api
    connect: Callable[[clients.Endpoint], clients.Client]
    sdk: str
    extra: str
    key_variables: tuple[str, ...]
    url_variable: str
    max_tokens: int = 16_384
    # The price library's name for the company that runs it; None where anybody may.
    vendor: str | None = None
    # What the stock agent does for this provider unless it is told otherwise.
    agent_defaults: Mapping[str, Any] = field(default_factory=dict)


_OPENAI = ("openai", "openai", ("OPENAI_API_KEY",), "OPENAI_BASE_URL")
PROVIDERS = {
    "openai": Provider(responses, clients.openai_responses, *_OPENAI, vendor="openai"),
    "anthropic": Provider(
        messages,
        clients.anthropic_messages,
        "anthropic",
        "anthropic",
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        vendor="anthropic",
        # These models read smaller images badly, and their thinking is bound to what preceded it.
        agent_defaults={"min_side": 200, "new_turn_after_cut": True},
    ),
    "gemini": Provider(
        gemini,
        clients.gemini_content,
        "google.genai",
        "gemini",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        vendor="google",
    ),
    "openai-compatible": Provider(
        chat_completions,
        clients.openai_chat,
        *_OPENAI,
        max_tokens=4096,
        agent_defaults={"constrain": True},
    ),
}


@dataclass(frozen=True)
class Model:
    provider_name: str
    name: str
    settings: ModelSettings

    def __str__(self) -> str:
        return f"{self.provider_name}/{self.name}"

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.provider_name]

    @property
    def endpoint(self) -> str:
        """The address that the user chose; empty where it is the vendor's own."""
        return self.settings.base_url or os.environ.get(self.provider.url_variable, "")

    def agent_settings(self) -> Json:
        chosen = self.settings.model_dump(include=set(OF_THE_AGENT), exclude_none=True)
        if chosen.get("actions") == "computer":
            versions = self.provider.api.COMPUTER_VERSIONS.items()
            usual = next(version for version, models in versions if re.match(models, self.name))
            chosen.setdefault("computer_version", usual)
        return chosen

    def key(self) -> ApiKey:
        """The provider's key. Raises `InputError` if this machine lacks what a request needs."""
        provider = self.provider
        key = self._read_key()
        url = self.settings.base_url or os.environ.get(provider.url_variable)
        if (url is not None or not provider.vendor) and not re.match(r"(?i)https?://\S", url or ""):
            raise InputError(
                f"For the model {self}, {provider.url_variable} or the setting base_url must be "
                "the server's address, such as http://127.0.0.1:8000/v1"
            )
        if not all(map(find_spec, (provider.sdk.partition(".")[0], provider.sdk))):
            raise missing_extra(provider.extra)
        return key

    def connect(self, key: ApiKey) -> clients.Client:
        return self.provider.connect(clients.Endpoint(key.value, self.settings.base_url))

    def _read_key(self) -> ApiKey:
        named, usual = self.settings.api_key_env, self.provider.key_variables
        if self.settings.base_url and not named:
            return ApiKey("")
        key = read_key([named] if named else usual)
        if not key.value and (named or self.provider.vendor):
            # What is not spelled like a variable may be the key itself.
            shown = named if named and named.isupper() else "the variable that api_key_env names"
            raise InputError(f"The model {self} needs a key: set {shown if named else usual[-1]}")
        return key


def choose_model(text: str, settings: Mapping[str, Any]) -> Model:
    """Reads `PROVIDER/NAME` and its settings. It needs no key, SDK or network."""
    provider, _, name = text.strip().partition("/")
    provider = provider.lower()
    if not re.fullmatch(r"\S+", name):
        raise InputError(f"The model {text!r}: expected PROVIDER/NAME")
    if provider not in PROVIDERS:
        raise InputError(
            f"Unknown provider {provider!r}. The providers are {', '.join(PROVIDERS)}"
            + did_you_mean(provider, list(PROVIDERS))
        )
    return Model(provider, name, _read_settings(provider, settings))


def _read_settings(provider: str, given: Mapping[str, Any]) -> ModelSettings:
    api = PROVIDERS[provider].api
    known = sorted(api.SETTINGS | COMMON | OF_THE_AGENT)
    for name in given:
        if name not in known:
            raise InputError(
                f"The provider {provider} has no setting {name!r}. It has {', '.join(known)}"
                + did_you_mean(name, known)
            )
    try:
        settings = ModelSettings.model_validate(dict(given))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(
            f"The model setting {place}: {first['msg'].removeprefix('Value error, ')}"
        ) from None
    if settings.actions == "computer" and not api.COMPUTER_VERSIONS:
        raise InputError(f"The provider {provider} has no computer-use tool")
    if settings.actions == "computer" and settings.coordinates:
        raise InputError("With actions=computer, the vendor's tool fixes the coordinates")
    if settings.actions in ("computer", "ui-tars", "qwen") and settings.images == 0:
        raise InputError(f"actions={settings.actions} needs screenshots, so images cannot be 0")
    if provider == "anthropic" and 0 < (settings.thinking_budget or 0) < messages.MIN_THINKING:
        raise InputError(
            f"For anthropic, thinking_budget is 0, or at least {messages.MIN_THINKING}"
        )
    if settings.computer_version and (
        settings.actions != "computer" or settings.computer_version not in api.COMPUTER_VERSIONS
    ):
        versions = ", ".join(api.COMPUTER_VERSIONS)
        raise InputError(f"computer_version goes with actions=computer, and is one of: {versions}")
    if "timeout" not in given:
        most = max(
            settings.max_tokens or PROVIDERS[provider].max_tokens, settings.thinking_budget or 0
        )
        seconds = max(settings.timeout, math.ceil(most * SECONDS_PER_TOKEN))
        return settings.model_copy(update={"timeout": seconds})
    return settings
