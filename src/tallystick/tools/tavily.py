"""Tavily's search and extract API."""

import asyncio
from typing import Any, TypeVar

import msgspec

from tallystick.core.errors import ModelError, ToolError
from tallystick.core.messages import Json
from tallystick.models.http import Endpoint, read_body

MAX_HITS = 5
TRIES = 3
MAX_WAIT_SECONDS = 10

_ADVICE = {
    401: "Tavily refused the key in TAVILY_API_KEY.",
    432: "The Tavily plan's limit is reached.",
    433: "The Tavily pay-as-you-go limit is reached.",
}

_Reply = TypeVar("_Reply")


class Hit(msgspec.Struct):
    url: str
    title: str | None = None
    content: str | None = None


class _Searched(msgspec.Struct):
    results: list[Hit]


class _Page(msgspec.Struct):
    raw_content: str | None = None
    error: str | None = None


class _Extracted(msgspec.Struct):
    results: tuple[_Page, ...] = ()
    failed_results: tuple[_Page, ...] = ()


class _Refusal(msgspec.Struct):
    detail: Any = None
    error: Json | None = None


class Tavily:
    def __init__(self, base_url: str, api_key: str | None) -> None:
        keyless = {"X-Tavily-Access-Mode": "keyless"}
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else keyless
        self._endpoint = Endpoint(base_url, headers, silence_seconds=45)

    async def search(self, query: str) -> list[Hit]:
        body = {"query": query, "max_results": MAX_HITS}
        return (await self._post("Search", "/search", body, _Searched)).results[:MAX_HITS]

    async def extract(self, url: str) -> str:
        body = {"urls": [url], "format": "markdown"}
        reply = await self._post("Fetch", "/extract", body, _Extracted)
        if not reply.results:
            reason = next((page.error for page in reply.failed_results), None)
            raise ToolError(f"Fetch failed: {reason or 'no content came back'}. Try another page.")
        return reply.results[0].raw_content or ""

    async def _post(self, action: str, path: str, body: Json, kind: type[_Reply]) -> _Reply:
        attempt = 0
        while True:
            attempt += 1
            try:
                async with self._endpoint.request(path, msgspec.json.encode(body)) as response:
                    status, data = response.status, await read_body(response)
                if status == 200:
                    return msgspec.json.decode(data, type=kind)
            except (ModelError, ValueError) as error:
                raise ToolError(f"{action} failed: {error}") from error
            reason, wait = _read_refusal(status, data)
            wait = wait or 0.5 * attempt
            if attempt == TRIES or wait > MAX_WAIT_SECONDS or not (status == 429 or status >= 500):
                raise ToolError(f"{action} failed: {reason}")
            await asyncio.sleep(wait)

    async def close(self) -> None:
        await self._endpoint.close()


def _read_refusal(status: int, data: bytes) -> tuple[str, float | None]:
    """The reason for the refusal, and how many seconds Tavily asks us to wait."""
    try:
        refusal = msgspec.json.decode(data, type=_Refusal)
    except ValueError:
        refusal = _Refusal()
    keyless = refusal.error or {}
    detail = refusal.detail.get("error") if isinstance(refusal.detail, dict) else refusal.detail
    said = keyless.get("message") or detail or "no reason given"
    advice = "The user can set TAVILY_API_KEY." if keyless else _ADVICE.get(status, "")
    wait = keyless.get("retry_after_seconds")
    reason = f"Tavily answered {status}: {str(said)[:300]} {advice}".strip()
    return reason, wait if isinstance(wait, int | float) else None
