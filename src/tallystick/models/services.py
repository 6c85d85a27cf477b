"""The table of model services: the names by which a user chooses each, and how it is reached."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Service:
    """`prefix` starts its models' names. The variables hold its key and its address.

    `client` is its class, as `module:name` in this package. `url` is its usual address, and
    `complete_url` reads an address as the service's own SDK does.
    """

    prefix: str
    key_variable: str
    url_variable: str
    client: str
    url: str
    example: str
    needs_key: bool = True
    complete_url: Callable[[str], str] = str


def _without_version(url: str) -> str:
    return url.rstrip("/").removesuffix("/v1")


def _groq_url(url: str) -> str:
    return f"{_without_version(url).removesuffix('/openai')}/openai/v1"


def _ollama_url(host: str) -> str:
    """Ollama's server reads OLLAMA_HOST too, so it is often just `0.0.0.0` or `:11434`."""
    if "://" not in host:
        host = f"http://{host}" if re.search(r":\d+(/|$)", host) else f"http://{host}:11434"
    return re.sub(r"//(0\.0\.0\.0)?(?=:|$)", "//127.0.0.1", _without_version(host))


GEMINI = Service(
    "",
    "GEMINI_API_KEY",
    "GOOGLE_GEMINI_BASE_URL",
    "gemini:GeminiModel",
    "https://generativelanguage.googleapis.com",
    "gemini-3.8-flash",
)
OPENAI = Service(
    "openai:",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "openai:OpenAIModel",
    "https://api.openai.com/v1",
    "gpt-6.1-sol",
)
OPENAI_RESPONSES = replace(OPENAI, client="responses:ResponsesModel")
ANTHROPIC = Service(
    "anthropic:",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    "anthropic:AnthropicModel",
    "https://api.anthropic.com",
    "claude-sonnet-5-5",
    complete_url=_without_version,
)
OLLAMA = Service(
    "ollama:",
    "OLLAMA_API_KEY",
    "OLLAMA_HOST",
    "ollama:OllamaModel",
    "127.0.0.1:11434",
    "qwen3:8b",
    needs_key=False,
    complete_url=_ollama_url,
)
PRESETS = (
    ANTHROPIC,
    OLLAMA,
    Service(
        "openrouter:",
        "OPENROUTER_API_KEY",
        "OPENROUTER_BASE_URL",
        "openai:OpenRouterModel",
        "https://openrouter.ai/api/v1",
        "google/gemini-3.8-flash",
    ),
    Service(
        "groq:",
        "GROQ_API_KEY",
        "GROQ_BASE_URL",
        "openai:OpenAIModel",
        "https://api.groq.com",
        "openai/gpt-oss-120b",
        complete_url=_groq_url,
    ),
    Service(
        "deepseek:",
        "DEEPSEEK_API_KEY",
        "DEEPSEEK_BASE_URL",
        "openai:DeepSeekModel",
        "https://api.deepseek.com",
        "deepseek-v4-flash",
    ),
)
"""The services that need only an entry here, which both the settings and `-m` read."""

PREFIXES = tuple(each.prefix.removesuffix(":") for each in (OPENAI, *PRESETS))
