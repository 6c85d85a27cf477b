"""The providers of models, and making the model that a name stands for.

Each provider's code is imported only when one of its models is made.
"""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from urllib.parse import urlsplit

from tallystick.core.errors import UsageError
from tallystick.core.model import Confirm, Model
from tallystick.core.redaction import Redactor
from tallystick.models.prices import PricedModel
from tallystick.models.responses_fallback import ResponsesFallback
from tallystick.models.retry import RetryingModel
from tallystick.models.service import ANTHROPIC, OLLAMA, OPENAI, Service
from tallystick.settings import Settings, checked_url


@dataclass(frozen=True, slots=True)
class Provider:
    """A model's name starts with one of `prefixes`, or is one without its colon."""

    prefixes: tuple[str, ...]
    usage: str
    make: Callable[[str, Settings, Confirm | None], Model]


@dataclass(frozen=True, slots=True)
class Preset:
    """A service with a usual address. `client` is its class, as `module:name` in `models`.

    `complete_url` reads the address as the service's own SDK does.
    """

    service: Service
    client: str
    url: str
    example: str
    needs_key: bool = True
    complete_url: Callable[[str], str] = str

    def __call__(self, name: str, settings: Settings, _: Confirm | None) -> Model:
        service, model_id = self.service, _model_id(name, self.example)
        key = settings.key(service.key_variable)
        if self.needs_key and not key:
            raise UsageError(f"{name} needs a key: set {service.key_variable}")
        url = self.complete_url(settings.presets.get(service.url_variable, self.url))
        model = _client(
            self.client, service, model_id, checked_url(service.url_variable, url), key, settings
        )
        return _priced(model, service.prefix.rstrip(":"), model_id, settings)


def make_model(name: str, settings: Settings, confirm: Confirm | None = None) -> Model:
    """Cheap: nothing is connected to, downloaded or loaded until the first request."""
    for provider in PROVIDERS:
        if f"{name}:".startswith(provider.prefixes):
            return RetryingModel(provider.make(name, settings, confirm))
    *others, last = (provider.usage for provider in PROVIDERS)
    raise UsageError(f"unknown model {name!r}: use {', '.join(others)}, {last}")


def unused_keys(settings: Settings) -> list[str]:
    """How to choose each service that has a key. A key alone never sends files to a service."""
    keyed = [(p.service, p.example) for p in PRESETS if p.service.key_variable in settings.presets]
    keyed += [(OPENAI, _OPENAI_EXAMPLE)] * bool(settings.openai_api_key)
    return [
        f"{service.key_variable} is set, and is used only if you choose so: "
        f"-m {service.prefix}{example}, or the same in TALLY_MODEL"
        for service, example in keyed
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


def _gemini(name: str, settings: Settings, _: Confirm | None) -> Model:
    model_id, key = name.removeprefix("models/"), settings.gemini_api_key
    if not key:
        raise UsageError(
            f"{model_id} needs a key: set GEMINI_API_KEY, or use the embedded model with -m local"
        )
    model = _client("gemini:GeminiModel", None, model_id, settings.gemini_base_url, key, settings)
    return _priced(model, "google", model_id, settings)


def _openai(name: str, settings: Settings, _: Confirm | None) -> Model:
    """OpenAI's own models refuse tools in chat completions, which is all that most servers have."""
    model_id = _model_id(name, _OPENAI_EXAMPLE)
    url, key = settings.openai_base_url, settings.openai_api_key
    address = urlsplit(url)
    is_openai = f".{address.hostname}".endswith(".api.openai.com")
    if is_openai and not key:
        raise UsageError(
            f"openai:{model_id} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your "
            "own, such as http://localhost:8080/v1"
        )
    chat, responses = (
        _client(client, None, model_id, url, key, settings)
        for client in ("openai:OpenAIModel", "responses:ResponsesModel")
    )
    usual = responses if is_openai else ResponsesFallback(chat, responses)
    if not (model := {None: usual, "chat": chat, "responses": responses}.get(settings.openai_api)):
        raise UsageError(f"TALLY_OPENAI_API must be chat or responses, not {settings.openai_api!r}")
    # The provider is written to the price cache, so it must not hold a password.
    provider = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
    return _priced(model, "openai" if model is responses else provider, model_id, settings)


def _model_id(name: str, example: str) -> str:
    provider, _, model_id = name.partition(":")
    if not model_id.strip():
        raise UsageError(f"name the model after the colon, as in {provider}:{example}")
    return model_id


def _client(
    client: str,
    service: Service | None,
    model_id: str,
    url: str,
    key: str | None,
    settings: Settings,
) -> Model:
    make: Callable[..., Model] = resolve_name(f"tallystick.models.{client}")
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


def _without_version(url: str) -> str:
    return url.rstrip("/").removesuffix("/v1")


def _groq_url(url: str) -> str:
    return f"{_without_version(url).removesuffix('/openai')}/openai/v1"


def _ollama_url(host: str) -> str:
    """The server reads this variable too, so it is often just `0.0.0.0` or `:11434`."""
    if "://" not in host:
        host = f"http://{host}" if re.search(r":\d+(/|$)", host) else f"http://{host}:11434"
    return re.sub(r"//(0\.0\.0\.0)?(?=:|$)", "//127.0.0.1", _without_version(host))


_OPENAI_EXAMPLE = "gpt-6.1-sol"

PRESETS = (
    Preset(
        ANTHROPIC,
        "anthropic:AnthropicModel",
        "https://api.anthropic.com",
        "claude-sonnet-5-5",
        complete_url=_without_version,
    ),
    Preset(
        OLLAMA,
        "ollama:OllamaModel",
        "127.0.0.1:11434",
        "qwen3:8b",
        needs_key=False,
        complete_url=_ollama_url,
    ),
    Preset(
        Service("openrouter:", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"),
        "openai:OpenRouterModel",
        "https://openrouter.ai/api/v1",
        "google/gemini-3.8-flash",
    ),
    Preset(
        Service("groq:", "GROQ_API_KEY", "GROQ_BASE_URL"),
        "openai:OpenAIModel",
        "https://api.groq.com",
        "openai/gpt-oss-120b",
        complete_url=_groq_url,
    ),
    Preset(
        Service("deepseek:", "DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL"),
        "openai:DeepSeekModel",
        "https://api.deepseek.com",
        "deepseek-v4-flash",
    ),
)

PROVIDERS = (
    Provider(("gemini-", "gemma-", "models/gemini-", "models/gemma-"), "gemini-…", _gemini),
    Provider(("openai:",), "openai:NAME", _openai),
    *(Provider((p.service.prefix,), f"{p.service.prefix}NAME", p) for p in PRESETS),
    Provider(("local:",), "local or local:FILE.gguf", _local),
)
