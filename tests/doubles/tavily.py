"""A Tavily double: search and extract over a handful of pages, by key or keyless."""

from collections import deque

from aiohttp import web

from tests.doubles.loopback import LoopbackServer

KEY = "tvly-double-key-0123456789"

_FIELDS = {
    "/search": {"query", "max_results", "search_depth", "topic", "time_range", "include_answer"},
    "/extract": {"urls", "extract_depth", "format", "query", "chunks_per_source", "timeout"},
}


class TavilyDouble(LoopbackServer):
    """`pages` maps a URL to its title and text. `failures`, as (status, body), are sent first."""

    def __init__(self, pages=None):
        self.pages = pages or {}
        self.failures = deque()
        self.requests = []

    @property
    def environment(self):
        return {"TAVILY_API_KEY": KEY, "TAVILY_BASE_URL": self.url}

    def routes(self):
        return [web.post(path, self._handle) for path in _FIELDS]

    async def _handle(self, request):
        body, headers = await request.json(), request.headers
        self.requests.append((request.path, body))
        keyless = headers.get("X-Tavily-Access-Mode") == "keyless"
        if headers.get("Authorization") != (None if keyless else f"Bearer {KEY}"):
            return _refuse(401, "Unauthorized: missing or invalid API key.")
        if self.failures:
            status, failure = self.failures.popleft()
            return web.json_response(failure, status=status)
        if body.keys() - _FIELDS[request.path] or len(body.get("query", "")) > 400:
            return _refuse(400, "Bad request.")
        return web.json_response(self._search(body) if "urls" not in body else self._extract(body))

    def _search(self, body):
        words = body["query"].lower().split()
        results = [
            {"title": title, "url": url, "content": text, "score": 0.9, "raw_content": None}
            for url, (title, text) in self.pages.items()
            if any(word in f"{title} {text}".lower() for word in words)
        ]
        return {"results": results[: body.get("max_results", 5)], "answer": None}

    def _extract(self, body):
        found = [url for url in body["urls"] if url in self.pages]
        return {
            "results": [{"url": url, "raw_content": self.pages[url][1]} for url in found],
            "failed_results": [
                {"url": url, "error": "Failed to fetch url"}
                for url in body["urls"]
                if url not in found
            ],
        }


def _refuse(status, message):
    return web.json_response({"detail": {"error": message}}, status=status)
