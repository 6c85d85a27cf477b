"""Creating a model from its name. A provider's code is imported only then."""

import os
from collections.abc import Callable
from pkgutil import resolve_name
from urllib.parse import urlsplit

from tallystick.core.errors import UsageError
from tallystick.core.model import Confirm, Model
from tallystick.core.redaction import Redactor
from tallystick.models.prices import PricedModel
from tallystick.models.responses_fallback import ResponsesFallback
from tallystick.models.retry import RetryingModel
from tallystick.models.services import GEMINI, OPENAI, OPENAI_RESPONSES, PREFIXES, PRESETS, Service
from tallystick.settings import Settings, checked_url


def make_model(name: str, settings: Settings, confirm: Confirm | None = None) -> Model:
    """Cheap: nothing is connected to, downloaded or loaded until the first request."""
    prefix = name.partition(":")[0] + ":"
    if name.removeprefix("models/").startswith(("gemini-", "gemma-")):
        model = _gemini(name.removeprefix("models/"), settings)
    elif prefix == "local:":
        model = _local(name, settings, confirm)
    elif prefix == OPENAI.prefix:
        model = _openai(name, settings)
    elif service := next((each for each in PRESETS if each.prefix == prefix), None):
        model = _preset(service, name, settings)
    else:
        known = ", ".join(f"{each}:NAME" for each in PREFIXES)
        raise UsageError(f"unknown model {name!r}: use gemini-…, {known}, local or local:FILE.gguf")
    return RetryingModel(model)


def unused_keys(settings: Settings) -> list[str]:
    """A hint for each unused service that has a key. A key alone never sends files to a service."""
    keyed = [service for service in PRESETS if service.key_variable in settings.presets]
    if settings.openai_api_key:
        keyed.append(OPENAI)
    return [
        f"{service.key_variable} is set, and is used only if you choose so: "
        f"-m {service.prefix}{service.example}, or the same in TALLY_MODEL"
        for service in keyed
        if not settings.model.startswith(service.prefix)
    ]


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


def _gemini(model_id: str, settings: Settings) -> Model:
    key = settings.gemini_api_key
    if not key:
        raise UsageError(
            f"{model_id} needs a key: set GEMINI_API_KEY, or use the embedded model with -m local"
        )
    model = _client(GEMINI, model_id, settings.gemini_base_url, key, settings)
    return _priced(model, "google", model_id, settings)


def _preset(service: Service, name: str, settings: Settings) -> Model:
    model_id, key = _model_id(name, service), settings.key(service.key_variable)
    if service.needs_key and not key:
        raise UsageError(f"{name} needs a key: set {service.key_variable}")
    url = service.complete_url(settings.presets.get(service.url_variable, service.url))
    model = _client(service, model_id, checked_url(service.url_variable, url), key, settings)
    return _priced(model, service.prefix.rstrip(":"), model_id, settings)


def _openai(name: str, settings: Settings) -> Model:
    """OpenAI's own models refuse tools in chat completions, which is all that most servers have."""
    model_id = _model_id(name, OPENAI)
    url, key = settings.openai_base_url, settings.openai_api_key
    address = urlsplit(url)
    is_openai = f".{address.hostname}".endswith(".api.openai.com")
    if is_openai and not key:
        raise UsageError(
            f"openai:{model_id} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your "
            "own, such as http://localhost:8080/v1"
        )
    chat = _client(OPENAI, model_id, url, key, settings)
    responses = _client(OPENAI_RESPONSES, model_id, url, key, settings)
    usual = responses if is_openai else ResponsesFallback(chat, responses)
    if not (model := {None: usual, "chat": chat, "responses": responses}.get(settings.openai_api)):
        raise UsageError(f"TALLY_OPENAI_API must be chat or responses, not {settings.openai_api!r}")
    # The provider is written to the price cache, so it must not hold a password.
    provider = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
    return _priced(model, "openai" if model is responses else provider, model_id, settings)


def _model_id(name: str, service: Service) -> str:
    model_id = name.partition(":")[2]
    if not model_id.strip():
        raise UsageError(f"name the model after the colon, as in {service.prefix}{service.example}")
    return model_id


def _client(
    service: Service, model_id: str, url: str, key: str | None, settings: Settings
) -> Model:
    make: Callable[..., Model] = resolve_name(f"tallystick.models.{service.client}")
    return make(
        model_id,
        base_url=url,
        api_key=key,
        window=settings.context_tokens,
        silence_seconds=settings.silence_seconds,
        service=service,
    )


def _priced(model: Model, provider: str, model_id: str, settings: Settings) -> Model:
    return PricedModel(model, provider=provider, model_id=model_id, cache=settings.cache)
