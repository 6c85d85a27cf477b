"""Making the model that a name stands for. Only that model's code is imported."""

import os
from collections.abc import Callable
from urllib.parse import urlsplit

from tallystick.core.errors import UsageError
from tallystick.core.model import Model
from tallystick.core.redaction import Redactor
from tallystick.models.prices import PricedModel
from tallystick.models.retry import RetryingModel
from tallystick.settings import Settings

Confirm = Callable[[str], bool]
"""Asks the user a yes-or-no question. It blocks, so it is called from a thread."""


def absolute_model(name: str) -> str:
    """A run may be resumed from another folder, so a model file is stored by its full path."""
    kind, _, path = name.partition(":")
    is_file = kind == "local" and path
    return f"local:{os.path.abspath(os.path.expanduser(path))}" if is_file else name


def make_model(name: str, settings: Settings, confirm: Confirm | None = None) -> Model:
    """Cheap: nothing is connected to, downloaded or loaded until the first request."""
    if name == "local" or name.startswith("local:"):
        return RetryingModel(_local(name, settings, confirm))
    if name.startswith("openai:"):
        return RetryingModel(_openai(name.removeprefix("openai:"), settings))
    model_id = name.removeprefix("models/")
    if model_id.startswith(("gemini-", "gemma-")):
        return RetryingModel(_gemini(model_id, settings))
    raise UsageError(f"unknown model {name!r}: use gemini-…, openai:NAME, local or local:FILE.gguf")


def _local(name: str, settings: Settings, confirm: Confirm | None) -> Model:
    from tallystick.models.local import LocalModel
    from tallystick.steering.model import SteeredModel

    redact = Redactor(settings.secrets)
    return SteeredModel(LocalModel(name, confirm=confirm), settings.home, redact)


def _gemini(model_id: str, settings: Settings) -> Model:
    from tallystick.models.gemini import GeminiModel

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


def _openai(model_id: str, settings: Settings) -> Model:
    from tallystick.models.openai import OpenAIModel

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
