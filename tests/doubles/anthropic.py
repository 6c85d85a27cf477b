"""A double of Anthropic's Messages API. Like the newest models, it always thinks first, and ties
each thinking block to all that came before it.
"""

import base64
import json
import os
import re

from aiohttp import web

from tests.doubles.gemini import Raw
from tests.doubles.scripted import KEY, ScriptedDouble, fragments, named_event, sign

MODELS = ("claude-opus-4-6", "claude-haiku-4-5", "claude-sonnet-5-5")
USAGE = {"input_tokens": 20, "cache_read_input_tokens": 50, "cache_creation_input_tokens": 30}
_OPTIONS = {"model", "messages", "max_tokens", "stream", "system", "tools", "cache_control"}
_STARTS = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8", "application/pdf": b"%PDF"}


def fault(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


def error(status, kind, message):
    return Raw([json.dumps(fault(kind, message)).encode()], status)


class AnthropicDouble(ScriptedDouble):
    closing = 2
    models = MODELS
    stop_reason = None

    @property
    def environment(self):
        return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

    def routes(self):
        return [web.post("/v1/messages", self.complete), web.get("/v1/models", self._list)]

    async def _list(self, request):
        return web.json_response({"data": [{"id": name} for name in MODELS], "has_more": False})

    def refusal(self, request, body):
        # Its SDK sends the newer of the two forms of each header.
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if KEY not in (request.headers.get("x-api-key"), bearer):
            return error(401, "authentication_error", "invalid x-api-key")
        if request.headers.get("anthropic-version") not in ("2023-06-01", "2026-10-21"):
            return self.invalid("anthropic-version: header is required")
        if body.get("model") not in MODELS:
            return error(404, "not_found_error", f"model: {body.get('model')}")
        return None

    def invalid(self, message):
        return error(400, "invalid_request_error", message)

    def overflow(self):
        return self.invalid("prompt is too long: 5012 tokens > 4096 maximum")

    def check(self, body):
        assert body.keys() <= _OPTIONS, "Extra inputs are not permitted"
        assert 0 < body["max_tokens"] <= 64_000 and body["stream"] is True
        assert json.dumps(body).count('"cache_control"') <= 4, "At most 4 blocks may be cached"
        for tool in body.get("tools", ()):
            assert re.fullmatch(r"[\w-]{1,128}", tool["name"], re.ASCII), "invalid tool name"
            assert tool["input_schema"]["type"] == "object"
            assert not tool["input_schema"].keys() & {"anyOf", "oneOf", "allOf"}
        for block in _blocks(body.get("system", [])):
            _check_content(block)
        messages, open_calls, seen = body["messages"], [], set()
        assert messages[0]["role"] == messages[-1]["role"] == "user", "prefill is not supported"
        for at, message in enumerate(messages):
            blocks = _blocks(message["content"])
            assert blocks, "all messages must have non-empty content"
            answered = [block.get("tool_use_id") for block in blocks[: len(open_calls)]]
            assert answered == open_calls, "`tool_use` ids were found without `tool_result` blocks"
            assert sum(b["type"] == "tool_result" for b in blocks) == len(open_calls), (
                "a stray result"
            )
            open_calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
            for each in open_calls:
                assert re.fullmatch(r"[\w-]+", each, re.ASCII), "id should match pattern"
                assert each not in seen, "`tool_use` ids must be unique"
                seen.add(each)
            for block in blocks:
                _check_content(block)
                if block["type"] == "thinking":
                    assert block["signature"] == _signature(block["thinking"], body, at), (
                        f"messages.{at}.content.0: Invalid `signature` in `thinking` block. "
                        "The block is bound to a different conversation."
                    )

    def pieces(self, parts, body):
        thought, has_calls = "Let me see.", any(isinstance(part, dict) for part in parts)
        signature = _signature(thought, body, len(body["messages"]))
        thinking = [{"type": "thinking_delta", "thinking": piece} for piece in fragments(thought)]
        blocks = [
            (
                {"type": "thinking", "thinking": "", "signature": ""},
                [*thinking, {"type": "signature_delta", "signature": signature}],
            ),
            *map(self._block, parts),
        ]
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        message |= {"model": body["model"], "usage": USAGE | {"output_tokens": 1}}
        events = [{"type": "message_start", "message": message}, {"type": "ping"}]
        for index, (start, deltas) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": start})
            events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
            events.append({"type": "content_block_stop", "index": index})
        ending = {"stop_reason": self.stop_reason or ("tool_use" if has_calls else "end_turn")}
        events.append({"type": "message_delta", "delta": ending, "usage": {"output_tokens": 10}})
        return [*map(named_event, events), named_event({"type": "message_stop"})]

    def _block(self, part):
        if isinstance(part, str):
            deltas = [{"type": "text_delta", "text": piece} for piece in fragments(part)]
            return {"type": "text", "text": ""}, deltas
        start = {"type": "tool_use", "id": f"toolu_{os.urandom(8).hex()}", "input": {}}
        pieces = ["", *fragments(part["arguments"].removeprefix("{}"))]
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        return start | {"name": part["name"]}, deltas


def _signature(thought, body, at):
    return sign(
        thought, body["model"], body.get("system"), body.get("tools"), body["messages"][:at]
    )


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _check_content(block):
    match block["type"]:
        case "text":
            assert block["text"].strip(), "text content blocks must contain non-whitespace text"
        case "tool_use":
            assert block.keys() <= {"type", "id", "name", "input", "caller"}
            assert isinstance(block["input"], dict), "input should be an object"
        case "tool_result":
            assert block.get("content") or not block.get("is_error"), "content cannot be empty"
            for each in _blocks(block.get("content", [])):
                _check_content(each)
        case "image" | "document":
            kind, data = block["source"]["media_type"], base64.b64decode(block["source"]["data"])
            assert (block["type"] == "document") == (kind == "application/pdf")
            assert data.startswith(_STARTS[kind]) and b"damaged" not in data, (
                "Could not process image"
            )
        case kind:
            assert kind in ("thinking", "redacted_thinking"), f"unknown block {kind}"
