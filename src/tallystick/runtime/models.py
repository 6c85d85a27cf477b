"""The providers of models, and making the model that a name stands for.

Each provider's code is imported only when one of its models is made.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from tallystick.core.errors import UsageError
from tallystick.core.model import Model
from tallystick.core.redaction import Redactor
from tallystick.models.prices import PricedModel
from tallystick.models.retry import RetryingModel
from tallystick.settings import Settings

Confirm = Callable[[str], bool]
"""Asks the user a yes-or-no question. It blocks, so it is called from a thread."""


@dataclass(frozen=True, slots=True)
class Provider:
    """A model's name starts with one of `prefixes`, or is one without its colon."""

    prefixes: tuple[str, ...]
    usage: str
    make: Callable[[str, Settings, Confirm | None], Model]


def make_model(name: str, settings: Settings, confirm: Confirm | None = None) -> Model:
    """Cheap: nothing is connected to, downloaded or loaded until the first request."""
    for provider in PROVIDERS:
        if f"{name}:".startswith(provider.prefixes):
            return RetryingModel(provider.make(name, settings, confirm))
    *others, last = (provider.usage for provider in PROVIDERS)
    raise UsageError(f"unknown model {name!r}: use {', '.join(others)}, {last}")


def absolute_model(name: str) -> str:
    """A run may be resumed from another folder, so a model file is stored by its full path."""
    kind, _, path = name.partition(":")
    is_file = kind == "local" and path
    return f"local:{os.path.abspath(os.path.expanduser(path))}" if is_file else name


def _local(name: str, settings: Settings, confirm: Confirm | None) -> Model:
    from tallystick.models.local import LocalModel
    from tallystick.steering.model import SteeredModel

    redact = Redactor(settings.secrets)
    return SteeredModel(LocalModel(name, confirm=confirm), settings.home, redact)


def _gemini(name: str, settings: Settings, _: Confirm | None) -> Model:
    from tallystick.models.gemini import GeminiModel

    model_id = name.removeprefix("models/")
    if not settings.gemini_api_key:
        raise UsageError(
            f"{model_id} needs a key: set GEMINI_API_KEY, or use the embedded model with -m local"
        )
    model = GeminiModel(
        model_id,
        api_key=settings.gemini_api_key,
        base_url=settings.gemini_base_url,
        silence_seconds=settings.silence_seconds,
    )
    return PricedModel(model, provider="google", model_id=model_id, cache=settings.cache)


def _openai(name: str, settings: Settings, _: Confirm | None) -> Model:
    from tallystick.models.openai import OpenAIModel

    model_id = name.partition(":")[2]
    if not model_id.strip():
        raise UsageError("name the model after the colon, as in openai:qwen3:8b")
    address = urlsplit(settings.openai_base_url)
    if address.hostname == "api.openai.com" and not settings.openai_api_key:
        raise UsageError(
            f"openai:{model_id} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your "
            "own, such as http://localhost:11434/v1"
        )
    model = OpenAIModel(
        model_id,
        base_url=settings.openai_base_url,
        api_key=settings.openai_api_key,
        window=settings.openai_context_tokens,
        silence_seconds=settings.silence_seconds,
    )
    # The provider is written to the price cache, so it must not hold a password.
    provider = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
    return PricedModel(model, provider=provider, model_id=model_id, cache=settings.cache)


PROVIDERS = (
    Provider(("gemini-", "gemma-", "models/gemini-", "models/gemma-"), "gemini-…", _gemini),
    Provider(("openai:",), "openai:NAME", _openai),
    Provider(("local:",), "local or local:FILE.gguf", _local),
)
