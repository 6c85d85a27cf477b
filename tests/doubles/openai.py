"""An OpenAI-compatible double: it refuses what any of the real servers refuses, and otherwise
follows a script.
"""

import json
import re

from aiohttp import web

from tests.doubles.gemini import Raw
from tests.doubles.scripted import KEY, ScriptedDouble, call, error, fragments

__all__ = ["KEY", "OpenAIDouble", "call", "call_delta", "delta", "error", "event", "stream"]

MODELS = ("qwen3:8b", "other")
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
DONE = b"data: [DONE]\n\n"

_FIELDS = {
    "system": {"role", "content"},
    "user": {"role", "content"},
    "assistant": {"role", "content", "tool_calls"},
    "tool": {"role", "content", "tool_call_id"},
}


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def call_delta(index=0, id=None, **function):
    fields = {"index": index, "id": id, "function": function}
    return delta(tool_calls=[{key: value for key, value in fields.items() if value is not None}])


def event(payload):
    return b"data: " + json.dumps(payload, ensure_ascii=False).encode() + b"\n\n"


def stream(*payloads):
    return Raw([*map(event, payloads), DONE])


class OpenAIDouble(ScriptedDouble):
    root = "/v1"
    closing = 3
    id_prefix = "c"
    models = MODELS
    options = frozenset({"stream_options"})
    reasoning_fields = frozenset({"reasoning_content"})

    def __init__(self):
        super().__init__()
        self.usage = USAGE

    @property
    def environment(self):
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{self.url}/v1"}

    def routes(self):
        return [
            web.post(f"{self.root}/chat/completions", self.complete),
            web.get(f"{self.root}/models", self.list_models),
        ]

    async def list_models(self, request):
        return web.json_response({"object": "list", "data": [{"id": each} for each in self.models]})

    def refusal(self, request, body):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return error(401, "Incorrect API key provided.", code="invalid_api_key")
        if body.get("model") not in self.models:
            return error(404, f"model {body.get('model')!r} not found")
        return None

    def overflow(self):
        """In vLLM's words."""
        return error(
            400, "The decoder prompt (length 5012) is longer than the maximum model length of 4096."
        )

    def check(self, body):
        assert body.keys() <= {"model", "messages", "tools", "stream", *self.options}, "unknown key"
        _check(body, self.reasoning_fields)

    def reasoning(self, parts):
        """The chunks that come before the reply itself."""
        return []

    def ending(self, reason, body):
        counted = [{"choices": [], "usage": self.usage}] * ("stream_options" in body)
        return [delta(reason), *counted]

    def head(self, body):
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion.chunk",
            "created": 1,
            "model": body["model"],
        }

    def pieces(self, parts, body):
        """Text and arguments come in fragments, and the usage last, with no choices."""
        chunks, calls = [delta(role="assistant", content=None), *self.reasoning(parts)], 0
        for part in parts:
            if isinstance(part, str):
                chunks += [delta(content=piece) for piece in fragments(part)]
            else:
                id_ = f"{self.id_prefix}{len(self.requests)}x{calls}"
                chunks.append(call_delta(calls, id_, name=part["name"], arguments=""))
                chunks[-1]["choices"][0]["delta"]["tool_calls"][0]["type"] = "function"
                chunks += [call_delta(calls, arguments=p) for p in fragments(part["arguments"])]
                calls += 1
        chunks += self.ending("tool_calls" if calls else "stop", body)
        return stream(*(self.head(body) | chunk for chunk in chunks)).pieces


def _check(body, reasoning_fields):
    assert body["stream"] is True, "only streams are served"
    assert body.get("tools") != [], "tools is too short"
    for tool in body.get("tools", ()):
        function = tool["function"]
        assert tool["type"] == "function", "unknown kind of tool"
        assert re.fullmatch(r"[\w-]{1,64}", function["name"], re.ASCII), "invalid function name"
        parameters = function["parameters"]
        assert parameters["type"] == "object" and "properties" in parameters, "not an object"
        assert not parameters.keys() & {"anyOf", "oneOf", "allOf", "not"}, "a compound root"
    roles = [message["role"] for message in body["messages"]]
    assert "system" not in roles[1:], "the system message must come first"
    assert roles[-1] in ("user", "tool"), "the last message must be the user's or a tool's"
    unanswered, before = [], None
    for message in body["messages"]:
        role, calls = message["role"], message.get("tool_calls")
        for key in message.keys() - _FIELDS[role]:
            assert role == "assistant" and key in reasoning_fields, (
                f"property '{key}' is unsupported"
            )
        assert role == "tool" or role != before, "roles must alternate"
        assert calls != [], "tool_calls is too short"
        assert isinstance(message["content"], str) or calls, "content must be a string"
        assert message["content"] or calls or role == "tool", "an empty message"
        if role == "tool":
            assert unanswered and message["tool_call_id"] == unanswered.pop(0), "a stray result"
        else:
            assert not unanswered, "each tool call needs a result"
        for each in calls or ():
            assert each["id"] and each["id"] not in unanswered, "a missing or repeated id"
            assert isinstance(json.loads(each["function"]["arguments"]), dict), "bad arguments"
            unanswered.append(each["id"])
        before = role
    assert not unanswered, "each tool call needs a result"
