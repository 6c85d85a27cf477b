import json
import sys

import pytest
from aiohttp import web

from tests.doubles.loopback import LoopbackServer
from tests.mcp_client import small_server

STDIO = {"command": sys.executable, "args": [small_server.__file__]}
TOKEN = "token-0123456789"


class HttpServer(LoopbackServer):
    """The small server over streamable HTTP. Changing `session` makes it forget its clients."""

    def __init__(self):
        self.session = "first"
        self.calls = []

    def routes(self):
        return [web.post("/mcp", self._post)]

    async def _post(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.Response(status=401)
        if request.headers.get("Mcp-Session-Id", self.session) != self.session:
            return web.Response(status=404)
        message = await request.json()
        if message.get("method") == "tools/call":
            self.calls.append(message["params"]["name"])
            if self.calls[-1] == "die":
                request.transport.close()
                return web.Response()
        if (response := small_server.answer(message)) is None:
            return web.Response(status=202)
        return web.json_response(response, headers={"Mcp-Session-Id": self.session})


@pytest.fixture
def http():
    with HttpServer() as server:
        server.entry = {"url": f"{server.url}/mcp", "headers": {"Authorization": f"Bearer {TOKEN}"}}
        yield server


@pytest.fixture
def config(tmp_path):
    """Writes a config of the servers given, and gives its path."""

    def write(**servers):
        path = tmp_path / "mcp.json"
        path.write_text(json.dumps({"mcpServers": servers}))
        return str(path)

    return write
