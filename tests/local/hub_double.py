"""A hub on loopback that, like the real one, redirects to a store and serves ranges."""

import asyncio
import hashlib

from aiohttp import web

SIGNED = "disposition=inline%3B%20name%2A%3D%27a%27&key=a%2Fb%7E"
"""A store refuses its signed query if anything in it is quoted in another way."""


class HubDouble:
    """`files` is keyed by `REPOSITORY/NAME`. `faults` apply to the next downloads, in order."""

    def __init__(self):
        self.files = {}
        self.faults = []
        self.downloads = []
        self.revisions = set()
        self.store = ""
        self.tokens = {}
        self.app = web.Application()
        self.app.router.add_get("/{owner}/{model}/resolve/{revision}/{name}", self._resolve)
        self.app.router.add_get("/store/{key:.+}", self._serve)

    async def _resolve(self, request):
        key = "{owner}/{model}/{name}".format(**request.match_info)
        self.revisions.add(request.match_info["revision"])
        self.tokens["hub"] = request.headers.get("Authorization")
        if key not in self.files:
            raise web.HTTPForbidden
        digest = hashlib.sha256(self.files[key]).hexdigest()
        headers = {"Location": f"{self.store}/store/{key}?{SIGNED}", "X-Linked-ETag": f'"{digest}"'}
        return web.Response(status=302, headers=headers)

    async def _serve(self, request):
        key = request.match_info["key"]
        data = self.files[key]
        self.tokens["store"] = request.headers.get("Authorization")
        if not request.raw_path.endswith(SIGNED):
            raise web.HTTPForbidden
        if request.method == "HEAD":
            return web.Response(body=data, headers={"ETag": '"0123"'})
        fault = self.faults.pop(0) if self.faults else None
        start = 0 if fault == "no ranges" else request.http_range.start or 0
        self.downloads.append((key.rpartition("/")[2], start))
        if isinstance(fault, int):
            return web.Response(status=fault)
        body = bytes(len(data) - start) if fault == "garble" else data[start:]
        response = web.StreamResponse(status=206 if start else 200)
        response.content_length = len(body)
        await response.prepare(request)
        await response.write(body[:1000] if fault in ("cut", "stall") else body)
        if fault in ("cut", "stall"):
            await asyncio.sleep(0.1 if fault == "cut" else 60)
            request.transport.close()
        return response
