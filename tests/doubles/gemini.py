"""A Gemini double: it refuses what the service refuses, and otherwise follows a script.

A scripted response is an answer's text, a `call(…)`, a list of parts, or a `Raw` response.
"""

import asyncio
import inspect
import json
from collections import deque
from dataclasses import dataclass

from aiohttp import web

from tests.doubles.gemini_rules import Refused, check_request, sign
from tests.doubles.loopback import LoopbackServer

KEY = "AQ.double-key-0123456789"
MODELS = ("gemini-3.8-flash", "gemini-3.5-flash-lite", "gemini-3.1-pro-preview", "gemini-unpriced")
NEST_NO_MEDIA = ("gemini-2.5-pro", "gemma-4-31b-it", "gemini-pro-latest")
USAGE = {"promptTokenCount": 100, "candidatesTokenCount": 10, "thoughtsTokenCount": 5}


@dataclass
class Raw:
    """Bytes are sent as they are, a number is seconds of silence, and None drops the connection."""

    pieces: list
    status: int = 200


def call(name, /, **args):
    return {"functionCall": {"name": name, "args": args}}


def chunk(*parts, finish=None, usage=None, **candidate):
    if parts:
        candidate["content"] = {"role": "model", "parts": list(parts)}
    if finish:
        candidate["finishReason"] = finish
    return {"candidates": [candidate]} | ({"usageMetadata": usage} if usage else {})


def event(payload):
    return b"data: " + json.dumps(payload, ensure_ascii=False).encode() + b"\r\n\r\n"


def stream(*payloads):
    return Raw([event(payload) for payload in payloads])


def fault(code, message, status="", details=()):
    return {"error": {"code": code, "message": message, "status": status, "details": [*details]}}


def error(code, message, status="", details=()):
    return Raw([json.dumps(fault(code, message, status, details), indent=2).encode()], code)


def over_quota(period, delay):
    quota = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [quota]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    ]
    return error(429, "You exceeded your current quota.", "RESOURCE_EXHAUSTED", details)


def steps_so_far(body):
    """For a `respond` function that must give the same reply when a request is repeated."""
    return sum(content.get("role") == "model" for content in body["contents"])


class GeminiDouble(LoopbackServer):
    """Replies with `respond(body)` if that is set (it may be async), else from `script`."""

    def __init__(self, respond=None, *, record=True):
        self.respond = respond
        self.usage = USAGE
        self.requests = []
        self.refusals = []
        self.urls = []
        self._record = record
        self._script = deque()

    def script(self, *responses):
        self._script.extend(responses)

    @property
    def environment(self):
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": self.url}

    def routes(self):
        return [
            web.post("/v1beta/models/{model}:{method}", self._generate),
            web.get("/v1beta/models", self._list),
        ]

    async def _list(self, request):
        start = int(request.query.get("pageToken", 0))
        methods = {"supportedGenerationMethods": ["generateContent"]}
        page = {"models": [{"name": f"models/{name}", **methods} for name in MODELS[start:][:2]]}
        return web.json_response(page | ({} if start else {"nextPageToken": "2"}))

    async def _generate(self, request):
        model, body = request.match_info["model"], await request.json()
        if self._record:
            self.requests.append(body)
            self.urls.append(str(request.rel_url))
        response = self._refusal(request, model, body) or await self._next(body)
        if isinstance(response, web.Response):
            return response
        if isinstance(response, Raw):
            return await _send(request, response)
        chunks = _chunks(response, model, self.usage, steps_so_far(body))
        if request.match_info["method"] == "generateContent":
            parts = [part for each in chunks for part in each["candidates"][0]["content"]["parts"]]
            return web.json_response(chunks[-1] | chunk(*parts, finish="STOP"))
        if request.query.get("alt") != "sse":
            return web.json_response(chunks)
        return web.Response(body=b"".join(map(event, chunks)), content_type="text/event-stream")

    def _refusal(self, request, model, body):
        if request.headers.get("x-goog-api-key") != KEY:
            reason = [{"reason": "API_KEY_INVALID"}]
            return error(400, "API key not valid.", "INVALID_ARGUMENT", reason)
        if model not in MODELS + NEST_NO_MEDIA:
            return error(404, f"models/{model} is not found for API version v1beta", "NOT_FOUND")
        try:
            check_request(body, nests_media=model not in NEST_NO_MEDIA)
        except Refused as refused:
            self.refusals.append(str(refused))
            return error(400, str(refused), "INVALID_ARGUMENT")
        return None

    async def _next(self, body):
        if self.respond:
            response = self.respond(body)
            return await response if inspect.isawaitable(response) else response
        return self._script.popleft() if self._script else error(400, "The script has ended.")


def _chunks(response, model, usage, step):
    """As Gemini 3 streams: the first call is signed, or else a last, empty text part."""
    if isinstance(response, str):
        half = len(response) // 2
        parts = [{"text": text} for text in (response[:half], response[half:]) if text]
    else:
        parts = json.loads(json.dumps(response if isinstance(response, list) else [response]))
    calls = [part for part in parts if "functionCall" in part]
    for index, part in enumerate(calls):
        part["functionCall"].setdefault("id", f"id{step}x{index}")
    parts.append({"text": ""})
    signed = calls[0] if calls else parts[-1]
    signed["thoughtSignature"] = sign(signed)
    chunks = [*map(chunk, parts[:-1]), chunk(parts[-1], finish="STOP", usage=usage)]
    return [each | {"modelVersion": model} for each in chunks]


async def _send(request, raw):
    kind = "text/event-stream" if raw.status == 200 else "application/json"
    response = web.StreamResponse(status=raw.status, headers={"Content-Type": kind})
    await response.prepare(request)
    for piece in raw.pieces:
        if piece is None:
            request.transport.close()
        elif isinstance(piece, bytes):
            await response.write(piece)
        else:
            await asyncio.sleep(piece)
    return response
