"""An OpenAI-compatible double: it refuses what any of the real servers refuses, and otherwise
follows a script.

A scripted response is an answer's text, a `call(…)`, a list of those, or a `Raw` response.
"""

import json
import re
from collections import deque

from aiohttp import web

from tests.doubles.gemini import Raw, _send
from tests.doubles.loopback import LoopbackServer

KEY = "sk-double-key-0123456789"
MODELS = ("qwen3:8b", "other")
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
DONE = b"data: [DONE]\n\n"

_FIELDS = {
    "system": {"role", "content"},
    "user": {"role", "content"},
    "assistant": {"role", "content", "tool_calls", "reasoning_content"},
    "tool": {"role", "content", "tool_call_id"},
}


def call(name, /, **args):
    return {"name": name, "arguments": json.dumps(args)}


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def call_delta(index=0, id=None, **function):
    fields = {"index": index, "id": id, "function": function}
    return delta(tool_calls=[{key: value for key, value in fields.items() if value is not None}])


def event(payload):
    return b"data: " + json.dumps(payload, ensure_ascii=False).encode() + b"\n\n"


def stream(*payloads):
    return Raw([*map(event, payloads), DONE])


def error(status, message, **fields):
    return Raw([json.dumps({"error": {"message": message, **fields}}).encode()], status)


class OpenAIDouble(LoopbackServer):
    def __init__(self):
        self.usage = USAGE
        self.requests = []
        self.refusals = []
        self._script = deque()

    def script(self, *responses):
        self._script.extend(responses)

    @property
    def environment(self):
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{self.url}/v1"}

    def routes(self):
        return [web.post("/v1/chat/completions", self._complete), web.get("/v1/models", self._list)]

    async def _list(self, request):
        return web.json_response({"object": "list", "data": [{"id": name} for name in MODELS]})

    async def _complete(self, request):
        body = await request.json()
        self.requests.append(body)
        response = self._refusal(request, body) or (
            self._script.popleft() if self._script else error(400, "The script has ended.")
        )
        if isinstance(response, web.Response):
            return response
        return await _send(request, response if isinstance(response, Raw) else self._as(response))

    def _refusal(self, request, body):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return error(401, "Incorrect API key provided.", code="invalid_api_key")
        if body.get("model") not in MODELS:
            return error(404, f"model {body.get('model')!r} not found")
        try:
            _check(body)
        except (AssertionError, KeyError, ValueError) as refused:
            self.refusals.append(repr(refused))
            return error(400, repr(refused), type="invalid_request_error")
        return None

    def _as(self, response):
        """Text and arguments come in fragments, and the usage last, with no choices."""
        chunks, calls = [delta(role="assistant", content=None)], 0
        for part in response if isinstance(response, list) else [response]:
            if isinstance(part, str):
                chunks += [delta(content=piece) for piece in _fragments(part)]
            else:
                id_ = f"c{len(self.requests)}x{calls}"
                chunks.append(call_delta(calls, id_, name=part["name"], arguments=""))
                chunks += [call_delta(calls, arguments=p) for p in _fragments(part["arguments"])]
                calls += 1
        chunks.append(delta("tool_calls" if calls else "stop"))
        if self.requests[-1].get("stream_options") == {"include_usage": True}:
            chunks.append({"choices": [], "usage": self.usage})
        return stream(*chunks)


def _fragments(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def _check(body):
    assert body.keys() <= {"model", "messages", "tools", "stream", "stream_options"}, "unknown key"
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
        assert message.keys() <= _FIELDS[role], "unknown key in a message"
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
