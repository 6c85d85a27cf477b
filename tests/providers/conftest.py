"""Each provider with its double, behind one way of scripting it."""

import json
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from aiohttp import web

from tallystick.models import retry
from tests.doubles import gemini
from tests.doubles.anthropic import AnthropicDouble
from tests.doubles.chat_services import DeepSeekDouble, GroqDouble, OpenRouterDouble
from tests.doubles.ollama import OllamaDouble
from tests.doubles.openai import OpenAIDouble
from tests.doubles.responses import ResponsesDouble
from tests.doubles.scripted import Cut

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


class _Gemini(gemini.GeminiDouble):
    models = gemini.MODELS

    def script(self, *responses):
        super().script(*map(self._as_gemini, responses))

    def overflow(self):
        return gemini.error(
            400, "The input token count exceeds the maximum number of tokens allowed."
        )

    def _as_gemini(self, response):
        match response:
            case Cut(text):
                return gemini.stream(gemini.chunk({"text": text}))
            case {"name": name, "arguments": arguments}:
                return gemini.call(name, **json.loads(arguments))
            case list():
                return [{"text": p} if isinstance(p, str) else self._as_gemini(p) for p in response]
        return response


PROVIDERS = {
    "gemini": ("", _Gemini),
    "openai": ("openai:", ResponsesDouble),
    "compatible": ("openai:", OpenAIDouble),
    "anthropic": ("anthropic:", AnthropicDouble),
    "ollama": ("ollama:", OllamaDouble),
    "openrouter": ("openrouter:", OpenRouterDouble),
    "groq": ("groq:", GroqDouble),
    "deepseek": ("deepseek:", DeepSeekDouble),
}


@dataclass
class Provider:
    name: str
    model: str
    double: object


def rate_limit(seconds):
    body = {"error": {"code": 429, "type": "rate_limit_error", "message": "Slow down."}}
    return web.json_response(body, status=429, headers={"Retry-After": seconds})


@pytest.fixture
def start(monkeypatch):
    """Starts a provider's double, and points the environment at it."""
    monkeypatch.setattr(retry.RetryingModel.__init__, "__kwdefaults__", {"first_delay": 0.001})
    with ExitStack() as running:

        def started(name, kind=None):
            prefix, usual = PROVIDERS[name]
            double = running.enter_context((kind or usual)())
            for variable, value in double.environment.items():
                monkeypatch.setenv(variable, value)
            return Provider(name, prefix + double.models[0], double)

        yield started


@pytest.fixture(params=PROVIDERS)
def provider(request, start):
    return start(request.param)
