"""Doubles of the services that speak chat completions, each with its own demands and wording."""

import json

from aiohttp import web

from tests.doubles.openai import OpenAIDouble, delta
from tests.doubles.scripted import KEY, error, fragments, sign

THOUGHT = "Let me think it over."


def _assistants(body):
    return [message for message in body["messages"] if message["role"] == "assistant"]


class DeepSeekDouble(OpenAIDouble):
    root = ""
    models = ("deepseek-v4-flash",)

    @property
    def environment(self):
        return {"DEEPSEEK_API_KEY": KEY, "DEEPSEEK_BASE_URL": self.url}

    def overflow(self):
        return error(
            400,
            "This model's maximum context length is 4096 tokens.",
        )

    def check(self, body):
        super().check(body)
        for message in _assistants(body) if "tools" in body else ():
            assert "reasoning_content" in message, (
                "The `reasoning_content` in the thinking mode must be passed back to the API."
            )

    def reasoning(self, parts):
        return [delta(reasoning_content=piece) for piece in fragments(THOUGHT)]


class GroqDouble(OpenAIDouble):
    root = "/openai/v1"
    models = ("openai/gpt-oss-120b",)
    reasoning_fields = frozenset({"reasoning"})
    closing = 2

    @property
    def environment(self):
        return {"GROQ_API_KEY": KEY, "GROQ_BASE_URL": self.url}

    def overflow(self):
        return error(
            400, "Please reduce the length of the messages or completion.", param="messages"
        )

    def reasoning(self, parts):
        return [delta(reasoning=piece) for piece in fragments(THOUGHT)]

    def ending(self, reason, body):
        return [delta(reason) | {"x_groq": {"id": "req_1", "usage": self.usage}}]


class OpenRouterDouble(OpenAIDouble):
    """With Gemini behind it, which signs its calls."""

    root = "/api/v1"
    id_prefix = "tool_"
    models = ("google/gemini-3.8-flash", "anthropic/claude-sonnet-4.6")
    options = OpenAIDouble.options | {"cache_control"}
    reasoning_fields = frozenset({"reasoning", "reasoning_details"})

    @property
    def environment(self):
        return {"OPENROUTER_API_KEY": KEY, "OPENROUTER_BASE_URL": self.url + self.root}

    def invalid(self, message):
        raw = json.dumps({"error": {"code": 400, "message": message}}, indent=2)
        return error(400, "Provider returned error", code=400, metadata={"raw": raw})

    def overflow(self):
        return self.invalid("prompt is too long: 5012 tokens > 4096 maximum")

    def check(self, body):
        super().check(body)
        for message in _assistants(body):
            if (calls := message.get("tool_calls")) and calls[0]["id"].startswith(self.id_prefix):
                assert message.get("reasoning_details") == _details(calls[0]["function"]["name"]), (
                    "Function call is missing a thought_signature in functionCall parts."
                )

    def reasoning(self, parts):
        name = next((part["name"] for part in parts if isinstance(part, dict)), "")
        text, signature = _details(name)
        pieces = [
            delta(reasoning=p, reasoning_details=[text | {"text": p}]) for p in fragments(THOUGHT)
        ]
        return [*pieces, delta(reasoning_details=[signature])]

    def ending(self, reason, body):
        return [delta(reason), {"choices": [], "usage": self.usage | {"cost": 0.25}}]

    def pieces(self, parts, body):
        return [b": OPENROUTER PROCESSING\n\n", *super().pieces(parts, body)]


def _details(name):
    shared = {"format": "google-gemini-v1", "index": 0}
    return [
        {"type": "reasoning.text", "text": THOUGHT, **shared},
        {"type": "reasoning.encrypted", "data": sign(name), **shared},
    ]


class OllamaChatDouble(OpenAIDouble):
    """Ollama behind `openai:`. It counts only the newest messages that fit its window."""

    reasoning_fields = frozenset({"reasoning"})
    window = 4096

    def routes(self):
        return [*super().routes(), web.get("/api/ps", self._running)]

    async def _running(self, request):
        return web.json_response({"models": [{"name": "qwen3:8b", "context_length": self.window}]})

    def head(self, body):
        return super().head(body) | {"system_fingerprint": "fp_ollama"}

    def reasoning(self, parts):
        return [delta(reasoning=THOUGHT)]

    def ending(self, reason, body):
        system, *sizes = (len(message["content"] or "") // 4 for message in body["messages"])
        while system + sum(sizes) > self.window and len(sizes) > 1:
            del sizes[0]
        counted = min(self.window, system + sum(sizes))
        usage = {"prompt_tokens": counted, "completion_tokens": 10, "total_tokens": counted + 10}
        return [delta(reason), {"choices": [], "usage": usage}]
